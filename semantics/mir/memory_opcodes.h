#pragma once

#include "semantics/ir/operation.h"

namespace llvm {
class MachineInstr;
} // namespace llvm

namespace wavecheck::ir {

/// Runs an opcode that reads or writes memory, or gives nothing if it is not one.
std::optional<Elements> accessMemory(std::string_view opcode, const llvm::MachineInstr& instruction,
                                     const Operation& operation);

} // namespace wavecheck::ir
