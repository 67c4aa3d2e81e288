#include "semantics/isa/operation.h"

#include <llvm/Support/MathExtras.h>

namespace wavecheck {
namespace {

/// f16 shares its fields of MODE with f64.
bool usesSingleFields(Format format) { return format == Format::Single || format == Format::BFloat; }

void executeScalar(Wave& wave, const Instruction& instruction, const Operation& operation) {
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

Term Alu::modeField(unsigned low, unsigned width) const {
  const Node& mode = wave_.mode().node();
  uint64_t field = llvm::maskTrailingOnes<uint64_t>(width) << low;
  if (((mode.knownZeros | mode.knownOnes) & field) == field)
    return graph().constant(width, mode.knownOnes >> low);
  return extract(wave_.mode(), low, width);
}

Term Alu::rounding(Format format) const { return modeField(usesSingleFields(format) ? 0 : 2, 2); }

Term Alu::keepsInputs(Format format) const {
  return operation_.has(AlwaysFlushes) ? graph().boolean(false)
                                       : modeField(usesSingleFields(format) ? 4 : 6, 1);
}

Term Alu::keepsOutputs(Format format) const {
  return operation_.has(AlwaysFlushes) ? graph().boolean(false)
                                       : modeField(usesSingleFields(format) ? 5 : 7, 1);
}

Term Alu::clampsNaNs() const { return generation() >= gfx12 ? graph().boolean(true) : modeField(8, 1); }
Term Alu::quietsNaNs() const { return generation() >= gfx12 ? graph().boolean(true) : modeField(9, 1); }
Term Alu::saturatesHalves() const { return generation() < gfx9 ? graph().boolean(false) : modeField(23, 1); }

Formula Formula::reversed() const {
  return {arity, [forward = compute](Alu& alu, llvm::ArrayRef<Term> values) {
            return forward(alu, {values[1], values[0]});
          }};
}

Definition& OperationAdder::operator()(std::string mnemonic, const Signature& signature, Formula formula,
                                       Trait traits, std::string ownModifier) const {
  auto operation = std::make_shared<Operation>(
      Operation{unit_, signature.types[0], {}, traits, std::move(formula.compute), std::move(ownModifier)});
  for (size_t i = 1; i <= formula.arity; ++i)
    operation->sources.push_back(signature.types[std::min(i, signature.types.size() - 1)]);
  Definition& definition =
      table_.add(std::move(mnemonic), [operation](Wave& wave, const Instruction& instruction) {
        (operation->unit == Unit::Scalar ? executeScalar : executeVector)(wave, instruction, *operation);
      });
  definition.operation = operation;
  return definition;
}

} // namespace wavecheck
