#pragma once

#include "semantics/mir/target_values.h"

namespace wavecheck {

/// Applies a pseudo-instruction. For one that branches it returns the condition on which it does.
using PseudoMeaning = Term (*)(const llvm::MachineInstr& instruction, MirValues& values);

/// Null for an instruction that has the meaning of its assembly.
PseudoMeaning meaningOfPseudo(const llvm::MachineInstr& instruction);

/// Whether it is SI_END_CF or SI_ELSE, which turn lanes back on from the start of their block if they can.
bool rejoinsLanes(const llvm::MachineInstr& instruction);
/// The mask of the lanes that such an instruction turns on.
const llvm::MachineOperand& rejoinedLanes(const llvm::MachineInstr& instruction);

} // namespace wavecheck
