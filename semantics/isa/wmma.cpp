// WMMA and SWMMAC on gfx1250. They read and write every lane.

#include "semantics/state/wmma.h"

#include "semantics/isa/constants.h"
#include "semantics/isa/description.h"
#include "semantics/isa/families.h"
#include "semantics/isa/matrix_reader.h"
#include "semantics/isa/table.h"
#include "support/errors.h"

namespace wavecheck {
namespace {

class WmmaInstruction : MatrixReader {
public:
  WmmaInstruction(Wave& wave, const Instruction& instruction, const WmmaOperation& operation)
      : MatrixReader(wave, instruction), operation_(operation) {}

  void run() const {
    expectOperands(wave_, instruction_, operation_.scaled ? 6 : 4);
    WmmaOperands in = readModifiers();
    const Wmma wmma(operation_, MatrixUnit::Cdna5, in);
    const Register result = vector(0, wmma.widthOfD());
    for (const size_t index : {0, 1}) {
      in.factors[index].bits = wave_.get(vector(1 + index, wmma.widthOfFactor(index)));
      in.factors[index].scales = operation_.scaled ? scales(operands_[4 + index]) : Term();
    }
    in.c = operation_.sparse ? wave_.get(result) : addend(wmma.widthOfC());
    in.indices = operation_.sparse ? wave_.get(vector(3, wmma.widthOfIndices())) : Term();

    wave_.effects().faultIf(wave_.guard() & ne(wave_.exec(), 0) & ne(wave_.exec(), -1),
                            "a matrix instruction with some lanes off");
    wave_.set(result, afterOverlap(result, wmma.compute(in, floatUnit(), wave_.effects())));
  }

private:
  /// The number of a modifier's value, which may be given by its place among `names`.
  unsigned choice(const std::string& name, std::initializer_list<std::string_view> names) const {
    const Modifier* modifier = instruction_.modifier(name);
    if (!modifier)
      return 0;
    const auto* found =
        llvm::find_if(names, [&](std::string_view each) { return modifier->text.ends_with(each); });
    if (found == names.end() && modifier->values.size() != 1)
      wave_.malformed("unknown " + name + " " + modifier->text);
    return found == names.end() ? modifier->values[0] : found - names.begin();
  }

  WmmaOperands readModifiers() const {
    const bool isInteger = operation_.d == ElementType::I32;
    std::vector<std::string_view> allowed{"neg_lo", isInteger ? "clamp" : "neg_hi", "matrix_a_reuse",
                                          "matrix_b_reuse"};
    if (operation_.picksTypes)
      allowed.insert(allowed.end(), {"matrix_a_fmt", "matrix_b_fmt"});
    if (operation_.scaled)
      allowed.insert(allowed.end(),
                     {"matrix_a_scale", "matrix_b_scale", "matrix_a_scale_fmt", "matrix_b_scale_fmt"});
    allowModifiers(instruction_, allowed);
    if (instruction_.modifier("matrix_a_reuse") || instruction_.modifier("matrix_b_reuse"))
      wave_.effects().assume("hints-unchecked");

    WmmaOperands in{.takesMagnitudeOfC = flag("neg_hi", 2),
                    .negatesC = flag("neg_lo", 2),
                    .clamp = instruction_.modifier("clamp") != nullptr};
    bool isReserved = (isInteger || operation_.sparse) && (in.negatesC || in.takesMagnitudeOfC);
    for (const size_t index : {0, 1}) {
      const std::string prefix = index == 0 ? "matrix_a_" : "matrix_b_";
      in.factors[index] = {.format = choice(prefix + "fmt", {"FP8", "BF8", "FP6", "BF6", "FP4"}),
                           .isUnsigned = isInteger && !flag("neg_lo", index),
                           .scalesAreInUpperLanes = choice(prefix + "scale", {"ROW0", "ROW1"}) != 0,
                           .scaleFormat = choice(prefix + "scale_fmt", {"E8", "E5M3", "E4M3"})};
      isReserved |= !isInteger && (flag("neg_lo", index) || flag("neg_hi", index));
    }
    if (isReserved)
      throw Unsupported("reserved modifier on " + instruction_.mnemonic);
    return in;
  }

  Register vector(size_t index, unsigned width) const {
    const Register& reg = wave_.registerOf(operands_[index]);
    if (!isVector(reg) || reg.half != RegisterHalf::Whole || 32 * reg.count < width)
      throw Unsupported("an operand of " + instruction_.mnemonic + " with under " + std::to_string(width) +
                        " bits");
    return {reg.file, reg.index, width / 32};
  }

  /// A constant stands for every element.
  Term addend(unsigned width) const {
    const Operand& operand = operands_[3];
    if (operand.kind != Operand::Kind::Integer && operand.kind != Operand::Kind::Float)
      return wave_.get(vector(3, width));
    const ElementType d = operation_.d;
    const OperandType type = d == ElementType::F16    ? OperandType::F16
                             : d == ElementType::BF16 ? OperandType::BF16
                                                      : OperandType::F32;
    const std::optional<EncodedConstant> constant = encodeConstant(operand, type, wave_.generation());
    if (!constant || constant->literal || operand.neg || operand.abs)
      wave_.malformed("a matrix's addend is a vector operand or an inline constant");
    if (type == OperandType::BF16 && constant->bits != 0)
      wave_.effects().assume("conversion-constants");
    return join(std::vector(width / widthOf(d), wave_.graph().constant(widthOf(d), constant->bits)));
  }

  /// A scalar gives its low byte for every block, and the constant 0 gives 0x7f (CDNA 5 guide, 7.12.6.2).
  Term scales(const Operand& operand) const {
    const Term bits = wave_.get(operand, operation_.scaleWidth == 64 ? OperandType::B64 : OperandType::B32);
    const bool isRegister = operand.kind == Operand::Kind::Register;
    if (isRegister && isVector(operand.reg))
      return bits;
    const Term byte = !isRegister && bits.isZero() ? wave_.graph().constant(8, unitScale) : trunc(bits, 8);
    return join(std::vector(operation_.scaleWidth / 8, byte));
  }

  /// The unit may write its first results before it has read its last operands.
  Term afterOverlap(const Register& result, Term product) const {
    const auto overlaps = [&](size_t index) {
      return operands_[index].kind == Operand::Kind::Register && overlap(operands_[index].reg, result);
    };
    if (!overlaps(1) && !overlaps(2) && (!overlaps(3) || operands_[3].reg.index == result.index))
      return product;
    return wave_.graph().doubt("matrix-overlap", product, wave_.graph().junk(product.width(), Scope::Lane));
  }

  const WmmaOperation& operation_;
};

} // namespace

void addWmmaInstructions(InstructionTable& table) {
  for (const WmmaOperation& operation : wmmaOperations())
    table
        .add("v_" + operation.name,
             [&operation](Wave& wave, const Instruction& instruction) {
               WmmaInstruction(wave, instruction, operation).run();
             })
        .needs("gfx1250-insts");
}

} // namespace wavecheck
