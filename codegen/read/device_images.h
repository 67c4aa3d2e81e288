#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavecheck {

/// The code of one compilation for one processor: assembly or a code object.
struct DeviceImage {
  std::string processor;             ///< As the code states it, or nothing.
  std::vector<std::string> settings; ///< Those that it needs on or off, such as `+xnack`.
  std::string bytes;

  /// As in `gfx90a:xnack+`.
  std::string targetId() const;
};

/// The AMDGPU code in a file. That is the file itself, unless it is an offload bundle, compressed or not, or
/// a host's object, archive, library or executable. Never empty. Throws InputError.
std::vector<DeviceImage> readDeviceImages(std::string_view bytes, const std::string& path);

} // namespace wavecheck
