#include "semantics/isa/alu_operation.h"

namespace wavecheck {
namespace {

void executeScalar(Wave& wave, const Instruction& instruction, const AluOperation& operation) {
  bool compares = operation.result == OperandType::Mask;
  size_t listed = operation.sources.size() - size_t(operation.has(Accumulates));
  expectOperands(wave, instruction, listed + size_t(!compares));
  allowModifiers(instruction, {});
  for (const Operand& operand : instruction.operands)
    if (operand.kind == Operand::Kind::Register && isVector(operand.reg))
      wave.malformed("a scalar instruction cannot use a vector register");

  llvm::SmallVector<Term, 3> sources;
  for (size_t i = 0; i < operation.sources.size(); ++i)
    sources.push_back(
        wave.read(instruction.operands[i < listed ? i + size_t(!compares) : 0], operation.sources[i]));
  Alu alu(wave, operation);
  alu.flagIn = wave.scc();
  Term result = operation.compute(alu, sources);
  if (compares)
    return wave.setScc(result);
  wave.write(instruction.operands[0], result.width() < 32 ? zext(result, 32) : result);
  if (operation.has(TestsResult | WritesFlag))
    wave.setScc(operation.has(TestsResult) ? ne(result, 0) : alu.flagOut);
}

} // namespace

std::optional<Format> formatOf(OperandType type) {
  switch (type) {
  case OperandType::F16: return Format::Half;
  case OperandType::BF16: return Format::BFloat;
  case OperandType::F32: return Format::Single;
  case OperandType::F64: return Format::Double;
  default: return std::nullopt;
  }
}

std::string suffixOf(OperandType type) { return "f" + std::to_string(widthOf(type)); }

Generation firstWith(OperandType type) { return widthOf(type) == 16 ? gfx8 : gfx6; }

void Alu::unmodelledIf(Term condition, std::string_view reason) const {
  wave_.effects().unmodelledIf(wave_.guard() & wave_.active() & condition, reason);
}

Formula roundingToIntegral(Rounding direction) {
  return {1, [direction](Alu& alu, llvm::ArrayRef<Term> sources) {
            Float a{sources[0], formatOf(alu.operation().result).value()};
            return withNaN(roundToIntegral(input(alu, a), direction), passedNaN(alu, a).bits).bits;
          }};
}

Float multiplyThenAdd(Alu& alu, Float a, Float b, Float c) {
  alu.assume("mad-unfused");
  return unfusedMultiplyAdd(alu, a, b, c);
}

Formula Formula::reversed() const {
  return {arity, [forward = compute](Alu& alu, llvm::ArrayRef<Term> values) {
            return forward(alu, {values[1], values[0]});
          }};
}

Definition& OperationAdder::operator()(std::string mnemonic, const Signature& signature, Formula formula,
                                       AluTrait traits, std::string ownModifier) const {
  auto operation = std::make_shared<AluOperation>(AluOperation{
      unit_, signature.types[0], {}, traits, std::move(formula.compute), std::move(ownModifier)});
  for (size_t i = 1; i <= formula.arity; ++i)
    operation->sources.push_back(signature.types[std::min(i, signature.types.size() - 1)]);
  Definition& definition =
      table_.add(std::move(mnemonic), [operation](Wave& wave, const Instruction& instruction) {
        (operation->unit == AluUnit::Scalar ? executeScalar : executeVector)(wave, instruction, *operation);
      });
  definition.operation = operation;
  return definition;
}

} // namespace wavecheck
