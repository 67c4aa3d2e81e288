#pragma once

#include "codegen/mir/stand_ins.h"
#include "semantics/isa/wave.h"

namespace wavecheck {

/// A register, or a part of one.
struct MirPlace {
  llvm::Register reg;
  unsigned subregister = 0;

  MirPlace(llvm::Register reg, unsigned subregister = 0) : reg(reg), subregister(subregister) {}
  MirPlace(const llvm::MachineOperand& operand) : reg(operand.getReg()), subregister(operand.getSubReg()) {}
};

/// What a function of target instructions takes from the comparison that runs it.
struct MirInputs {
  /// A word of a virtual register, or of a spill slot, that has not been written. Slots are numbered as
  /// llvm::Register::index2StackSlot does it.
  std::function<Term(llvm::Register holder, unsigned word, Scope scope)> unwritten;
  /// New bits that the function leaves open.
  std::function<Term(unsigned width, Scope scope)> open;
  std::function<Term(int index)> frameAddress;
  /// The function is the source, and runs in which it breaks a rule do not count.
  bool isSource = false;
  /// For the source: all that it leaves undefined is `open`, and its trace notes each flag that is untrue.
  bool showsFreedoms = false;
  /// Which visit a watch of a single visit reads, counting from 0.
  Term visit;
};

/// Gives the virtual registers and spill slots of one function their slots in a wave's state.
class MirLayout {
public:
  struct Holder {
    RegisterShape shape;
    size_t slot = 0; ///< Of its first word.
  };

  /// Throws Unsupported.
  MirLayout(const llvm::MachineFunction& function, unsigned waveSize);

  const llvm::MachineFunction& function() const { return function_; }
  RegisterShape shapeOf(MirPlace place) const;
  /// The physical registers that the function names, a word at a time.
  const std::vector<Register>& physicalWords() const { return physicalWords_; }
  const std::map<unsigned, Holder>& holders() const { return holders_; }
  /// Where a PHI's value waits between the end of a predecessor and the start of its block.
  llvm::Register incomingOf(const llvm::MachineInstr& phi) const { return incoming_.lookup(&phi); }
  size_t slotCount() const { return slotCount_; }

private:
  void addHolder(llvm::Register holder, RegisterShape shape);
  void addOperand(const llvm::MachineOperand& operand);

  const llvm::MachineFunction& function_;
  unsigned waveSize_;
  std::vector<Register> physicalWords_;
  std::map<unsigned, Holder> holders_;
  llvm::DenseMap<const llvm::MachineInstr*, llvm::Register> incoming_;
  size_t slotCount_ = Wave::slotCount;
};

/// Whether it moves a register to or from a stack slot, as SI_SPILL_V32_SAVE does.
bool isSpill(const llvm::MachineInstr& instruction);

/// Reads and writes MIR's operands in a wave.
class MirValues {
public:
  MirValues(const MirLayout& layout, const MirInputs& inputs, Wave& wave)
      : layout_(layout), inputs_(inputs), wave_(wave) {}

  Wave& wave() const { return wave_; }
  RegisterShape shapeOf(MirPlace place) const { return layout_.shapeOf(place); }

  /// In every lane.
  Term get(MirPlace place) const;
  void set(MirPlace place, Term value);
  /// A register, a constant or an address, in every lane. `width` is for those that have none.
  Term get(const llvm::MachineOperand& operand, unsigned width) const;
  /// The same as the active lanes see it.
  Term read(const llvm::MachineOperand& operand, unsigned width) const;

  /// Writes as a COPY does: a vector register in `lanes`, which by default are the active ones.
  void copy(MirPlace place, Term value, Term lanes = {});
  /// The same for a result, which with `undef` gives up the rest of its register.
  void define(const llvm::MachineOperand& result, Term value);
  /// Makes a virtual register unwritten again.
  void forget(MirPlace place);

  /// Runs a real instruction on the operands that its stand-ins stand for.
  void execute(const PrintedInstruction& printed);

private:
  unsigned offsetOf(MirPlace place) const;
  Term unwritten(MirPlace place) const;
  Term getPhysical(llvm::MCRegister physical) const;
  Term addressOf(const llvm::MachineOperand& global) const;
  Term uniform(Term value);
  Term tiedValue(const llvm::MachineOperand& use, const Register& standIn) const;

  const MirLayout& layout_;
  const MirInputs& inputs_;
  Wave& wave_;
};

} // namespace wavecheck
