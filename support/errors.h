#pragma once

#include <stdexcept>

namespace wavecheck {

/// Bad usage or unreadable input: exit status 2. The message is one line, `FILE:LINE: cause` where known.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Something valid that has no meaning here: the verdict `unsupported`. The message names the construct
/// and nothing else, as in `instruction v_mfma_f32_4x4x1f32`, so that reasons can be counted.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace wavecheck
