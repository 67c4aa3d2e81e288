#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"

// What LLVM's assembler says of code that was read as text.
namespace wavecheck {

/// Why some instruction cannot be encoded, or nothing. A compiler that writes such an instruction straight
/// into an object cuts its fields short, or stops.
std::string findUnencodable(const MachineFunction& code, const Assembly& assembly, const Target& target);

/// For each function with an instruction that only other processors have, the first of them. This asks about
/// one instruction of each form, and lets pass what the assembler does not know at all.
std::map<const MachineFunction*, const Instruction*> findForeign(const Assembly& assembly,
                                                                 const Target& target);

} // namespace wavecheck
