#pragma once

#include "codegen/mir/mir.h"
#include "codegen/read/assembly.h"

namespace llvm {
class Function;
class MachineBasicBlock;
class MachineInstr;
} // namespace llvm

namespace wavecheck {

/// How far a machine function has come through the backend.
enum class MirStage {
  Generic,   ///< It has G_* instructions, or registers with a type and no class.
  Virtual,   ///< Target instructions on virtual registers.
  Allocated, ///< Target instructions on physical registers.
};

MirStage stageOf(const llvm::MachineFunction& function);
const llvm::Function& irFunctionOf(const llvm::MachineFunction& function);

/// Something in a function of target instructions that lets a pass change values, such as `undef` or `nnan`;
/// or nothing.
std::string freedomOf(const llvm::MachineFunction& function);

/// The same, but only those freedoms of which a run cannot show whether an input makes use. An instruction's
/// flags count if the passes rewrote it.
std::string hiddenFreedomOf(const llvm::MachineFunction& before, const llvm::MachineFunction& after);
/// Whether it is a plain addition or `or` of two values, whose flags a run can check.
bool isSumOrUnion(const llvm::MachineInstr& instruction);

bool isInLoop(const llvm::MachineBasicBlock& block);

/// For each flat instruction in order, whether its memory operands allow it to reach LDS.
std::vector<bool> flatAccessesOf(const llvm::MachineFunction& function);

/// What allocated MIR states and its assembly does not.
struct MirInterface {
  std::vector<Register> liveIns; ///< Both lists hold single registers.
  /// Those that its exits use implicitly, and the S_NOPs just before them.
  std::vector<Register> results;
  bool sccIsResult = false;
  uint32_t floatMode = 0xf0; ///< MODE's low byte on entry.
  bool ieeeMode = true;
  bool dx10Clamp = true;
  std::string freedom; ///< See freedomOf.
};

/// Throws Unsupported.
MirInterface describeInterface(const MirFile& file, const llvm::MachineFunction& function);

} // namespace wavecheck
