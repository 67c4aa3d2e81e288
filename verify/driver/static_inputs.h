#pragma once

#include "codegen/compile/compiler.h"
#include "verify/driver/row.h"
#include "verify/static/checks.h"

#include <functional>

namespace wavecheck {

/// One function of a file. `subject` is null if it has no code, and the row then has the verdict that says
/// why.
using StaticListener = std::function<void(const Row& row, const StaticSubject* subject)>;

/// Visits the code of IR once it is compiled, of MIR after the passes that `flags` choose, or of assembly or
/// a code object as it is. `functions` limits it to those, unless it is empty. Throws InputError.
void forEachStaticSubject(const InputFile& input, const LlcFlags& flags, const Compiler& compiler,
                          const std::vector<std::string>& functions, const StaticListener& listener);

} // namespace wavecheck
