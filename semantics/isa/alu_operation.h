#pragma once

#include "semantics/isa/table.h"
#include "semantics/state/float_formulas.h"

#include <llvm/ADT/SmallVector.h>

namespace wavecheck {

enum class AluUnit : uint8_t {
  Scalar,
  Vector,
  PseudoScalar, ///< GFX12's v_s_*: vector modifiers on scalar registers.
};

/// What shared code must know of an operation beyond its types. A flag is SCC on the scalar unit, and this
/// lane's bit of a mask operand on the vector unit.
enum AluTrait : uint32_t {
  Plain = 0,
  Commutes = 1 << 0,    ///< The first two sources may be swapped, NaN payloads aside.
  Symmetric = 1 << 1,   ///< So may all three.
  Accumulates = 1 << 2, ///< The destination is also the last source, and is not written out twice.
  ReadsFlag = 1 << 3,
  WritesFlag = 1 << 4,
  ReadsVcc = 1 << 5,       ///< The flag comes from VCC, which is no operand.
  WritesExec = 1 << 6,     ///< The flag also goes to EXEC.
  TestsResult = 1 << 7,    ///< The flag becomes whether the result is not zero.
  Saturates = 1 << 8,      ///< The integer meaning looks at Alu::clamp.
  TakesSign = 1 << 9,      ///< neg and abs work on its untyped sources.
  AlwaysFlushes = 1 << 10, ///< Denormals flush, and so omod works, whatever MODE says.
  Packed = 1 << 11,        ///< Applies to both halves. The types are those of one half.
  Mixed = 1 << 12,         ///< op_sel_hi says which f32 sources are given as f16.
  Dot = 1 << 13,           ///< Packed sources take op_sel, op_sel_hi, neg_lo and neg_hi.
  KeepsHalf = 1 << 14,     ///< A 16-bit result leaves the other half alone on GFX9, which mostly zeroes it.
  MayKeepHalf = 1 << 15,   ///< The same, but sources disagree.
  WritesHigh = 1 << 16,    ///< The 16-bit result goes to the high half.
  Approximate = 1 << 17,
  Disputed = 1 << 18,     ///< Some results rest on a fact in assumptions.def.
  SeesLane = 1 << 19,     ///< The result depends on the lane's index.
  MixesBFloats = 1 << 20, ///< With Mixed: they are given as bf16.
};
constexpr AluTrait operator|(AluTrait a, AluTrait b) { return AluTrait(uint32_t(a) | uint32_t(b)); }

class Alu;
using Compute = std::function<Term(Alu&, llvm::ArrayRef<Term>)>;

/// An ALU instruction as a function of values. Shared code finds its operands and applies its modifiers.
struct AluOperation {
  AluUnit unit = AluUnit::Vector;
  OperandType result = OperandType::B32; ///< Mask for a comparison, whose result is the flag.
  std::vector<OperandType> sources;
  AluTrait traits = Plain;
  Compute compute;
  std::string ownModifier; ///< One that the meaning reads itself, through Alu::ownModifier.

  bool has(AluTrait any) const { return (traits & any) != 0; }
};

/// The format of a type that is one float.
std::optional<Format> formatOf(OperandType type);

/// What a meaning can see and do, apart from its sources and its result.
class Alu : public FloatUnit {
public:
  Alu(Wave& wave, const AluOperation& operation)
      : FloatUnit(wave.mode(), wave.generation(), operation.has(AlwaysFlushes)), wave_(wave),
        operation_(operation) {}

  bool clamp = false;
  uint32_t ownModifier = 0; ///< Its number, or its list as bits.
  Term flagIn;
  Term flagOut;

  const AluOperation& operation() const { return operation_; }
  /// Says that the model does not cover the lanes where `condition` holds.
  void unmodelledIf(Term condition, std::string_view reason) const;
  /// Lists an id of assumptions.def in the verdict.
  void assume(std::string_view id) const { wave_.effects().assume(id); }

private:
  Wave& wave_;
  const AluOperation& operation_;
};

/// The result's type and the sources'. Sources that are not listed have the type before them.
struct Signature {
  Signature(OperandType all) : types{all} {}
  Signature(std::initializer_list<OperandType> resultThenSources) : types(resultThenSources) {}
  llvm::SmallVector<OperandType, 4> types;
};

/// A meaning: a function of Terms and Floats, with an `Alu&` before them if it needs one.
class Formula {
public:
  Formula(unsigned sources, Compute function) : arity(sources), compute(std::move(function)) {}
  template <class Lambda>
    requires std::is_empty_v<Lambda>
  Formula(Lambda lambda) : Formula(+lambda) {}
  template <class Result, class... Sources>
  Formula(Result (*function)(Sources...)) : arity(sizeof...(Sources)) {
    compute = [function](Alu& alu, llvm::ArrayRef<Term> values) {
      return call<Sources...>(function, alu, values, std::index_sequence_for<Sources...>());
    };
  }
  template <class Result, std::derived_from<FloatUnit> Context, class... Sources>
  Formula(Result (*function)(Context&, Sources...)) : arity(sizeof...(Sources)) {
    compute = [function](Alu& alu, llvm::ArrayRef<Term> values) {
      return call<Sources...>(function, alu, values, std::index_sequence_for<Sources...>(), alu);
    };
  }

  /// The same with its first two sources exchanged, for the `rev` opcodes.
  Formula reversed() const;

  unsigned arity;
  Compute compute;

private:
  static Term bitsOf(Term value) { return value; }
  static Term bitsOf(Float value) { return value.bits; }
  template <class Source>
  static Source sourceAs(Term value, OperandType type) {
    if constexpr (std::is_same_v<Source, Float>)
      return {value, formatOf(type).value()};
    else
      return value;
  }
  template <class... Sources, size_t... I, class Function, class... Context>
  static Term call(Function function, Alu& alu, llvm::ArrayRef<Term> values, std::index_sequence<I...>,
                   Context&... context) {
    return bitsOf(function(context..., sourceAs<Sources>(values[I], alu.operation().sources[I])...));
  }
};

Formula roundingToIntegral(Rounding direction);
/// v_mad and its kin.
Float multiplyThenAdd(Alu& alu, Float a, Float b, Float c);

/// Adds operations of one unit to the table.
class OperationAdder {
public:
  OperationAdder(InstructionTable& table, AluUnit unit) : table_(table), unit_(unit) {}
  Definition& operator()(std::string mnemonic, const Signature& signature, Formula formula,
                         AluTrait traits = Plain, std::string ownModifier = {}) const;

private:
  InstructionTable& table_;
  AluUnit unit_;
};

/// The ending that mnemonics give a float type, such as `f16`.
std::string suffixOf(OperandType type);
/// The first generation that computes with a type.
Generation firstWith(OperandType type);

/// Finds an operation's operands, applies its modifiers, and writes its results.
void executeVector(Wave& wave, const Instruction& instruction, const AluOperation& operation);

} // namespace wavecheck
