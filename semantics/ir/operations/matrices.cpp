#include "codegen/target/matrix_unit.h"
#include "semantics/ir/float_rules.h"
#include "semantics/ir/operation.h"
#include "semantics/state/matrix_product.h"
#include "semantics/state/wmma.h"
#include "support/errors.h"

// The intrinsics of MFMA, SMFMAC, WMMA and SWMMAC.

namespace wavecheck::ir {
namespace {

/// In the variant of the WMMA intrinsics that keep the other half of each of C's words.
constexpr unsigned tied = 1U << 16;

/// Reads an intrinsic's operands, in their order.
class MatrixCall {
public:
  explicit MatrixCall(const Operation& op)
      : op_(op), context_(op.context), operation_(matrixOperations().at(op.variant & ~tied)) {
    const bool hasSigns = operation_.isWmma() && operation_.d == ElementType::I32;
    fields_.unsignedA = hasSigns && immediate() == 0;
    a_ = next_++;
    fields_.unsignedB = hasSigns && immediate() == 0;
    b_ = next_++;
    c_ = next_++;
    if (operation_.sparse)
      indices_ = op.packed(next_++);
    if (hasSigns)
      fields_.clamp = immediate() != 0;
    else if (operation_.isWmma())
      isHigh_ = !operation_.sparse && widthOf(operation_.d) == 16 && immediate() != 0;
    else
      readMfmaFields();
  }

  Elements run() const {
    const MatrixProduct product(operation_, matrixUnitOf(context_.target), context_.graph.waveSize(),
                                fields_);
    const unsigned width = widthOf(operation_.d), spread = product.spreadsHalves() ? 2 : 1;
    if (op_.resultWidth() != spread * product.widthOfD() || (isHigh_ && spread == 1))
      throw Unsupported("matrix intrinsic whose types do not suit the wave");
    context_.requireWholeWave();
    const Elements old =
        regroup(op_.operands[c_].elements, std::vector(op_.resultWidth() / width, ScalarType{width}));
    std::vector<Term> addends;
    for (size_t index = isHigh_; index < old.size(); index += spread)
      addends.push_back(old[index].bits);
    const Element a = lowBits(a_, product.widthOfA()), b = lowBits(b_, product.widthOfB());
    const Term d = product.compute(
        {a.bits, b.bits, join(addends), indices_.bits ? zext(indices_.bits, 32) : Term(), scales_[0].bits,
         scales_[1].bits},
        operation_.a == ElementType::F32 ? floatUnitOf(context_)
                                         : FloatUnit(context_.launch, context_.target.generation),
        context_.effects);
    const std::vector<Term> poisoned =
        product.reach(a.poison | poisonOf(indices_) | poisonOf(scales_[0]), b.poison | poisonOf(scales_[1]));
    Elements results = old;
    for (unsigned index = 0; index < results.size(); ++index) {
      if (index % spread == unsigned(isHigh_))
        results[index] = {extract(d, index / spread * width, width),
                          old[index].poison | poisoned[index / spread]};
      else if ((op_.variant & tied) == 0)
        results[index] = context_.defined(context_.graph.arbitrary(width));
    }
    return regroup(results, op_.results);
  }

private:
  unsigned immediate() { return unsigned(op_.immediate(next_++)); }
  Term poisonOf(const Element& element) const {
    return element.poison ? element.poison : context_.graph.boolean(false);
  }

  Element lowBits(size_t operand, unsigned width) const {
    const Operand& value = op_.operands[operand];
    if (value.elements.size() * value.type.width < width)
      throw Unsupported("matrix intrinsic whose types do not suit the wave");
    return regroup(value.elements, ScalarType{width})[0];
  }

  void readMfmaFields() {
    fields_.cbsz = immediate();
    fields_.abid = operation_.scaled ? 0 : immediate();
    fields_.blgp = operation_.sparse ? 0 : immediate();
    if (!operation_.scaled)
      return;
    bool bothZero = true;
    for (Element& scale : scales_) {
      const unsigned byte = immediate() % 4;
      const Element& word = op_.scalar(next_++);
      bothZero &= word.bits.isZero();
      scale = {extract(word.bits, 8 * byte, 8), word.poison};
    }
    if (!bothZero)
      return;
    const Term zero = scales_[0].bits;
    scales_[0].bits = scales_[1].bits = context_.graph.doubt("zero-scales", zero.like(unitScale), zero);
  }

  const Operation& op_;
  Context& context_;
  const MatrixOperation& operation_;
  MatrixFields fields_;
  size_t next_ = 0;
  size_t a_ = 0;
  size_t b_ = 0;
  size_t c_ = 0;
  Element indices_;
  Element scales_[2];
  bool isHigh_ = false;
};

/// The same for gfx1250's. The hints that a factor will be used again are passed over.
class WmmaCall {
public:
  explicit WmmaCall(const Operation& op) : op_(op), operation_(wmmaOperations().at(op.variant)) {
    const bool isInteger = operation_.d == ElementType::I32;
    for (const size_t index : {0, 1}) {
      WmmaFactor& factor = in_.factors[index];
      if (operation_.picksTypes)
        factor.format = immediate();
      else if (isInteger)
        factor.isUnsigned = immediate() == 0;
      else if (widthOf(operation_.a) > 8 && immediate() != 0)
        throw Unsupported("a negated factor of a matrix on gfx1250");
      factors_[index] = next_++;
    }
    const unsigned sign = isInteger || operation_.sparse ? 0 : immediate();
    in_.negatesC = (sign & 1) != 0;
    in_.takesMagnitudeOfC = (sign & 2) != 0;
    c_ = next_++;
    in_.clamp = isInteger && op.immediate(op.operands.size() - 1) != 0;
  }

  Elements run() {
    Context& context = op_.context;
    const Wmma wmma(operation_, matrixUnitOf(context.target), in_);
    if (op_.resultWidth() != wmma.widthOfD() || op_.packed(c_).bits.width() != wmma.widthOfC())
      refuseTypes();
    context.requireWholeWave();
    for (const size_t index : {0, 1})
      in_.factors[index].bits = lowBits(factors_[index], wmma.widthOfFactor(index), index);
    if (operation_.sparse)
      in_.indices = lowBits(next_++, wmma.widthOfIndices(), 0);
    for (size_t index = 0; index < 2 && operation_.scaled; ++index)
      readScales(index);
    in_.c = op_.packed(c_).bits;
    const Term d = wmma.compute(in_, FloatUnit(context.launch, gfx12), context.effects);
    const std::vector<Term> poisoned = wmma.product().reach(poison_[0], poison_[1]);
    const unsigned count = wmma.widthOfC() / widthOf(operation_.d), width = d.width() / count;
    Elements results =
        regroup(op_.operands[c_].elements, std::vector(count, ScalarType{widthOf(operation_.d)}));
    for (unsigned index = 0; index < count; ++index)
      results[index] = {extract(d, index * width, width),
                        results[index].poison | poisoned[index % poisoned.size()]};
    return regroup(results, op_.results);
  }

private:
  unsigned immediate() { return unsigned(op_.immediate(next_++)); }
  [[noreturn]] static void refuseTypes() {
    throw Unsupported("matrix intrinsic whose types do not suit the wave");
  }

  /// Of an operand that belongs to A or to B.
  Term lowBits(size_t operand, unsigned width, size_t factor) {
    const Operand& value = op_.operands.at(operand);
    if (value.elements.size() * value.type.width < width)
      refuseTypes();
    const Element low = regroup(value.elements, ScalarType{width})[0];
    poison_[factor] = poison_[factor] ? poison_[factor] | low.poison : low.poison;
    return low.bits;
  }

  void readScales(size_t index) {
    WmmaFactor& factor = in_.factors[index];
    factor.scalesAreInUpperLanes = immediate() != 0;
    factor.scaleFormat = immediate();
    factor.scales = lowBits(next_++, operation_.scaleWidth, index);
    if (factor.scales.isZero())
      factor.scales =
          op_.context.graph.doubt("zero-scales", factor.scales.like(0x7f7f'7f7f'7f7f'7f7f), factor.scales);
  }

  const Operation& op_;
  const WmmaOperation& operation_;
  WmmaOperands in_;
  size_t next_ = 0;
  size_t factors_[2] = {};
  size_t c_ = 0;
  Term poison_[2];
};

} // namespace

void addMatrixOperations(OperationTable& table) {
  table.family("Matrices");
  const auto run = [](const Operation& op) { return MatrixCall(op).run(); };
  for (auto [index, operation] : llvm::enumerate(matrixOperations())) {
    if (!operation.intrinsic.empty())
      table.whole("llvm.amdgcn." + operation.intrinsic, run, index);
    if (operation.first == MatrixUnit::Rdna3 && widthOf(operation.d) == 16)
      table.whole("llvm.amdgcn." + operation.intrinsic + ".tied", run, index | tied);
  }
  for (auto [index, operation] : llvm::enumerate(wmmaOperations()))
    table.whole(
        "llvm.amdgcn." + operation.intrinsic, [](const Operation& op) { return WmmaCall(op).run(); }, index);
}

} // namespace wavecheck::ir
