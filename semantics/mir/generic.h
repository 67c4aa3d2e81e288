#pragma once

#include "semantics/mir/surroundings.h"

namespace wavecheck::ir {

/// A value that a MIR function hands on: a register that it writes, or one that its last instructions name.
struct MirResult {
  std::string name;
  Bytes value;
  Term undefBits; ///< A constant mask of the bits that are plainly undef.
};

enum class MirSide : uint8_t {
  Reference,
  /// The function stands for machine code: its choices are inputs, and it has junk in place of poison.
  Checked,
};

/// Runs a function of generic MIR. Throws Unsupported.
std::vector<MirResult> runGenericMir(const llvm::MachineFunction& function, MirSide side,
                                     MirSurroundings& surroundings, Effects& effects);

} // namespace wavecheck::ir
