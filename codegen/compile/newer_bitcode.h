#pragma once

#include "codegen/compile/source_module.h"
#include "process/isolate.h"

namespace wavecheck {

/// The release that wrote bitcode, if it is later than the linked one. LLVM 22 refuses some such bitcode, and
/// silently drops flags from the rest.
std::optional<unsigned> laterProducerOf(std::string_view bytes);

/// Such bitcode as text, by the llvm-dis beside `llc` or that release's own in PATH. Throws InputError.
std::string disassemble(const InputFile& bitcode, const std::string& llc, const Limits& limits);

} // namespace wavecheck
