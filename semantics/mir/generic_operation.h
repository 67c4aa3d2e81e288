#pragma once

#include "semantics/ir/operation.h"
#include "semantics/mir/generic.h"

namespace llvm {
class MachineInstr;
} // namespace llvm

namespace wavecheck::ir {

/// The results of one generic instruction or intrinsic, under its flags. `operation` has its operands and the
/// types of its results. Throws Unsupported.
Elements computeGeneric(std::string_view opcode, const llvm::MachineInstr& instruction, MirSide side,
                        Operation& operation);

} // namespace wavecheck::ir
