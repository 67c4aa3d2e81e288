#pragma once

#include "semantics/mir/generic.h"
#include "verify/comparisons/mir_comparison.h"
#include "verify/comparisons/mir_pairing.h"

namespace wavecheck {

/// Target instructions that were selected for generic MIR, run so as to give that MIR's results.
class SelectedMir {
public:
  /// Throws Unsupported.
  SelectedMir(const MirSubject& subject, ir::MirSurroundings& surroundings);

  /// The results are those of runGenericMir, in order. Throws Unsupported.
  std::vector<ir::MirResult> run(Effects& effects) const;
  const std::vector<CodeLine>& lines() const { return lines_.all(); }

private:
  Term asGeneric(const llvm::MachineOperand& operand, Term value) const;

  const llvm::MachineFunction& generic_;
  ir::MirSurroundings& surroundings_;
  TargetMir code_;
  MirLines lines_;
  MirPairing pairing_;
};

} // namespace wavecheck
