// MFMA, SMFMAC, WMMA and SWMMAC. They read and write every lane, whatever EXEC says.

#include "codegen/target/matrix_unit.h"
#include "semantics/isa/constants.h"
#include "semantics/isa/description.h"
#include "semantics/isa/families.h"
#include "semantics/isa/matrix_reader.h"
#include "semantics/isa/memory.h"
#include "semantics/state/matrix_product.h"
#include "support/errors.h"

namespace wavecheck {
namespace {

class MatrixInstruction : MatrixReader {
public:
  MatrixInstruction(Wave& wave, const Instruction& instruction, const MatrixOperation& operation)
      : MatrixReader(wave, instruction), operation_(operation), unit_(matrixUnitOf(wave.target())),
        product_(operation, unit_, wave.graph().waveSize(), readFields()) {}

  void run() const {
    expectOperands(wave_, instruction_, operation_.scaled ? 6 : 4);
    const unsigned spread = product_.spreadsHalves() ? 2 : 1;
    const Register result = vector(0, spread * product_.widthOfD());
    MatrixOperands in{
        .a = factor(0, product_.widthOfA()), .b = factor(1, product_.widthOfB()), .c = addend(result)};
    if (operation_.sparse)
      in.indices = wave_.get(vector(3, 32));
    if (operation_.scaled) {
      in.scaleOfA = scale(0);
      in.scaleOfB = scale(1);
    }
    Term product = product_.compute(in, floatUnit(), wave_.effects());
    if (product_.spreadsHalves())
      product = mapElements(wave_.get(result), 32, [&](Term old, unsigned index) {
        return insert(old, halfOffset(), extract(product, 16 * index, 16));
      });
    wave_.set(result, afterOverlap(result, product));
  }

private:
  unsigned number(std::string_view name) const { return unsigned(numberOf(wave_, instruction_, name)); }
  unsigned halfOffset() const { return flag("op_sel", 2) ? 16 : 0; }

  MatrixFields readFields() const { return operation_.isWmma() ? wmmaFields() : mfmaFields(); }

  MatrixFields mfmaFields() const {
    std::vector<std::string_view> allowed{"cbsz", "abid"};
    if (!operation_.sparse)
      allowed.emplace_back("blgp");
    if (operation_.scaled)
      allowed.insert(allowed.end(), {"op_sel", "op_sel_hi"});
    if (operation_.d == ElementType::F64)
      allowed.emplace_back("neg");
    allowModifiers(instruction_, allowed);
    return {number("cbsz"), number("abid"),
            number("blgp") | unsigned(flag("neg", 0)) | unsigned(flag("neg", 1)) << 1 |
                unsigned(flag("neg", 2)) << 2};
  }

  /// RDNA 3 guide, 7.9; RDNA 4 guide, 7.12.
  MatrixFields wmmaFields() const {
    const bool isInteger = operation_.d == ElementType::I32;
    std::vector<std::string_view> allowed{"neg_lo", isInteger ? "clamp" : "neg_hi"};
    if (operation_.sparse)
      allowed.emplace_back("index_key");
    if (unit_ == MatrixUnit::Rdna3)
      allowed.insert(allowed.end(), {"op_sel", "op_sel_hi"});
    allowModifiers(instruction_, allowed);
    const auto negates = [&](size_t position) {
      return flag("neg_lo", position) || flag("neg_hi", position);
    };
    if ((!isInteger && widthOf(operation_.a) != 16 && (negates(0) || negates(1))) ||
        ((isInteger || operation_.sparse) && negates(2)) || flag("op_sel", 0) || flag("op_sel", 1) ||
        (widthOf(operation_.d) != 16 && flag("op_sel", 2)))
      throw Unsupported("reserved modifier on " + instruction_.mnemonic);
    return {.abid = number("index_key"),
            .unsignedA = isInteger && !flag("neg_lo", 0),
            .unsignedB = isInteger && !flag("neg_lo", 1),
            .clamp = instruction_.modifier("clamp") != nullptr};
  }

  /// Older releases name eight registers for any of f8f6f4's types.
  Register vector(size_t index, unsigned width, bool mayBeWider = false) const {
    const Register& reg = wave_.registerOf(operands_[index]);
    if (!isVector(reg) || reg.half != RegisterHalf::Whole ||
        (mayBeWider ? 32 * reg.count < width : 32 * reg.count != width))
      wave_.malformed(registerName(reg) + " is no vector operand of " + std::to_string(width) + " bits");
    return {reg.file, reg.index, width / 32};
  }

  /// A or B.
  Term factor(size_t source, unsigned width) const {
    const Term bits = wave_.get(vector(1 + source, width, operation_.picksTypes));
    if (widthOf(operation_.a) != 16 || (!flag("neg_lo", source) && !flag("neg_hi", source)))
      return bits;
    return mapElements(bits, 16, [&](Term element, unsigned index) {
      return flag(index % 2 == 0 ? "neg_lo" : "neg_hi", source) ? fneg({element, Format::Half}).bits
                                                                : element;
    });
  }

  /// A constant stands for every element.
  Term constantAddend() const {
    using enum OperandType;
    if (wave_.target().has("mfma-inline-literal-bug"))
      throw Unsupported("constant addend of an MFMA on gfx908, which LLVM takes to be faulty");
    const ElementType d = operation_.d;
    const OperandType type = d == ElementType::F64    ? F64
                             : d == ElementType::F16  ? F16
                             : d == ElementType::BF16 ? BF16
                                                      : F32;
    if (const auto constant = encodeConstant(operands_[3], type, wave_.generation());
        !constant || constant->literal)
      wave_.malformed("a matrix's addend is a vector operand or an inline constant");
    return join(std::vector(product_.form().itemsOfD(), wave_.get(operands_[3], type)));
  }

  Term addend(const Register& result) const {
    if (operation_.sparse)
      return wave_.get(result);
    Term bits;
    if (operands_[3].kind == Operand::Kind::Integer || operands_[3].kind == Operand::Kind::Float) {
      bits = constantAddend();
    } else {
      bits = wave_.get(vector(3, 32 * result.count));
      if (product_.spreadsHalves())
        bits = mapElements(bits, 32, [&](Term word, unsigned) { return extract(word, halfOffset(), 16); });
    }
    if (!flag("neg_lo", 2) && !flag("neg_hi", 2))
      return bits;
    return mapElements(bits, widthOf(operation_.d), [&](Term element, unsigned) {
      Float value{element, *formatOf(operation_.d)};
      value = flag("neg_hi", 2) ? fabs(value) : value;
      return (flag("neg_lo", 2) ? fneg(value) : value).bits;
    });
  }

  /// An inline constant gives its exponent as an f32 (CDNA 4 guide, 7.2.1).
  Term scale(size_t source) const {
    const Operand& operand = operands_[4 + source];
    const Term word = wave_.get(operand, OperandType::F32);
    if (operand.kind != Operand::Kind::Register)
      return exponentField({word, Format::Single});
    return extract(word, 8 * (unsigned(flag("op_sel", source)) + 2 * unsigned(flag("op_sel_hi", source))), 8);
  }

  /// The unit writes its first results before it has read its last operands.
  Term afterOverlap(const Register& result, Term product) const {
    const auto overlaps = [&](size_t index) {
      return operands_[index].kind == Operand::Kind::Register && overlap(operands_[index].reg, result);
    };
    const bool isLong = operation_.isWmma() || product_.widthOfD() > 128;
    if (isLong && !operation_.sparse && overlaps(3) && operands_[3].reg != result)
      wave_.effects().faultIf(wave_.guard(), "a matrix instruction's result overlaps a part of its addend");
    if (!isLong || (!overlaps(1) && !overlaps(2)))
      return product;
    if (unit_ == MatrixUnit::Rdna3)
      wave_.effects().faultIf(wave_.guard(), "a matrix instruction's result overlaps one of its factors");
    return wave_.graph().doubt("matrix-overlap", product, wave_.graph().junk(product.width(), Scope::Lane));
  }

  const MatrixOperation& operation_;
  MatrixUnit unit_;
  MatrixProduct product_;
};

/// Limits the latest name to the units from `first` to `last`.
void limit(Definition& definition, MatrixUnit first, MatrixUnit last) {
  if (first >= MatrixUnit::Rdna3)
    definition.since(first == MatrixUnit::Rdna3 ? gfx11 : gfx12).droppedWith("gfx1250-insts");
  else
    definition.needs(firstFeatureOf(first)).droppedWith(firstFeatureOf(MatrixUnit(int(last) + 1)));
}

} // namespace

void addMatrixInstructions(InstructionTable& table) {
  table.beginFamily("Matrices");
  for (const MatrixOperation& operation : matrixOperations()) {
    const bool hasOlderName = !operation.olderName.empty();
    Definition& definition = table.add("v_" + (hasOlderName ? operation.olderName : operation.name),
                                       [&operation](Wave& wave, const Instruction& instruction) {
                                         MatrixInstruction(wave, instruction, operation).run();
                                       });
    limit(definition, operation.first, operation.last);
    if (hasOlderName && operation.last >= MatrixUnit::Cdna3)
      limit(definition.also("v_" + operation.name), MatrixUnit::Cdna3, operation.last);
  }
}

} // namespace wavecheck
