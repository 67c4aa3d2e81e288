#pragma once

#include "codegen/compile/compiler.h"
#include "verify/driver/check.h"

namespace wavecheck {

/// For a miscompile under GlobalISel, runs the witness on the generic MIR after each pass and names the first
/// whose output is wrong: `legalizer`, say, or `instruction-select or a later pass`. Gives nothing if MIR
/// that has no meaning here leaves that open. `subject` is what `input` compiled to with `flags`.
std::optional<std::string> firstWrongGlobalISelPass(const Compiler& compiler, const InputFile& input,
                                                    const LlcFlags& flags, const Subject& subject,
                                                    const Witness& witness);

} // namespace wavecheck
