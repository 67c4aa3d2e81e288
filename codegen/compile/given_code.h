#pragma once

#include "codegen/compile/program.h"

// Code that the user brings in place of the compiler's.
namespace wavecheck {

/// The processor that the file's code is for, or nothing if it names none or several. Throws InputError.
std::string processorOfCode(const InputFile& code);

/// The first release that could have written the code, if its form shows that this is a later one than 22.
std::optional<unsigned> laterReleaseOfCode(std::string_view bytes);

/// The program's own code among what the file holds: that for its processor, with its functions. Throws
/// InputError if the file is for another processor.
std::string codeFor(const Program& program, const InputFile& code);

/// Throws InputError, naming both, unless they are one processor. Either may be empty, for unknown.
void checkSameProcessor(const std::string& path, const std::string& stated, const std::string& asked);

} // namespace wavecheck
