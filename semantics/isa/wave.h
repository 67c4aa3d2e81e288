#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"
#include "semantics/state/effects.h"
#include "semantics/state/flow.h"

namespace wavecheck {

/// How an instruction reads an operand. It settles the width, and what a constant's bits are.
enum class OperandType : uint8_t {
  B16,
  F16,
  BF16,
  B32,
  F32,
  B64, ///< A literal is zero-extended.
  I64, ///< A literal is sign-extended.
  F64, ///< A literal is the high word.
  B128,
  PackedB16,
  PackedF16,
  PackedBF16,
  PackedF32,
  Mask, ///< A bit for each lane: 32 or 64 bits in scalar registers.
};

/// The width in bits. A Mask counts as 1, which is what each lane sees of it.
unsigned widthOf(OperandType type);

/// The name that assembly gives a register: `v3`, `s[4:5]`, `vcc_lo`, `v1.h`.
std::string registerName(const Register& reg);

/// One wave's registers, as terms, at one point of a function.
///
/// A slot of the state that is missing holds the register's value on entry, which is the input named after
/// it. Since walkBlocks takes missing slots to be dead, `declare` every register that code mentions before
/// walking it. SCC, VCC, EXEC, M0 and MODE are always declared.
class Wave {
public:
  /// The state has at least this many slots. Callers may keep their own values after them.
  static constexpr size_t slotCount = 1168;
  static constexpr size_t execSlot = 4;

  /// The wave on entry: EXEC and MODE come from `launch`, and every other register is unknown.
  Wave(const Target& target, const Launch& launch, Effects& effects);
  /// The waves of `guard`, further on.
  Wave(const Target& target, const Launch& launch, Effects& effects, Term guard, State state);

  const Target& target() const { return *target_; }
  Generation generation() const { return target_->generation; }
  const Launch& launch() const { return *launch_; }
  Effects& effects() const { return *effects_; }
  Graph& graph() const { return *launch_->graph; }
  /// One per-wave bit: whether this point is reached.
  Term guard() const { return guard_; }
  void setGuard(Term guard) { guard_ = guard; }
  State& state() { return state_; }
  const State& state() const { return state_; }

  /// Names the instruction that errors and trace notes speak of. `execute` calls it.
  void setInstruction(const Instruction* instruction) { instruction_ = instruction; }
  /// Throws InputError about the current instruction.
  [[noreturn]] void malformed(const std::string& cause) const;

  void declare(const Register& reg);
  bool isDeclared(const Register& reg) const;
  /// A register's bits in every lane, active or not: 32 for each register, or 16 for a half.
  Term get(const Register& reg) const;
  /// Sets a register in every lane. A scalar register takes only per-wave terms.
  void set(const Register& reg, Term value);
  /// A register as the active lanes see it.
  Term read(const Register& reg) const;
  /// Writes a vector register in the active lanes, or a scalar register.
  void write(const Register& reg, Term value);
  /// The same, but only in those active lanes where `enabled` holds.
  void write(const Register& reg, Term value, Term enabled);

  /// A register, constant or special source such as `src_scc`, as the active lanes see it. A 16-bit type
  /// reads a whole register's low half, and a Mask is as wide as the wave. neg, abs and sext are refused.
  Term read(const Operand& operand, OperandType type = OperandType::B32) const;
  /// The same in every lane, for instructions that look across lanes.
  Term get(const Operand& operand, OperandType type = OperandType::B32) const;
  /// Writes a register operand, which must be as wide as `value`.
  void write(const Operand& operand, Term value);
  /// The register that a plain operand names.
  const Register& registerOf(const Operand& operand) const;

  /// These masks are as wide as the wave.
  Term exec() const;
  void setExec(Term mask);
  Term vcc() const;
  void setVcc(Term mask);
  /// One bit: whether this lane is on in EXEC.
  Term active() const { return laneBit(exec()); }
  Term scc() const;
  void setScc(Term bit);
  Term m0() const;
  /// All 32 bits of MODE.
  Term mode() const;
  void setMode(Term value);

private:
  size_t slotOf(RegisterFile file, unsigned index) const;
  Term word(RegisterFile file, unsigned index) const;
  void setWord(RegisterFile file, unsigned index, Term value);
  Term source(const Operand& operand, OperandType type, bool everyLane) const;
  Term constantSource(const Operand& operand, OperandType type) const;
  Term specialSource(const Operand& operand, OperandType type) const;
  void note(std::string name, Term value, Term lanes) const;

  const Target* target_;
  const Launch* launch_;
  Effects* effects_;
  Term guard_;
  State state_;
  const Instruction* instruction_ = nullptr;
};

inline bool isVector(const Register& reg) {
  return reg.file == RegisterFile::Vgpr || reg.file == RegisterFile::Agpr;
}

} // namespace wavecheck
