#include "codegen/target/matrix_unit.h"
#include "semantics/ir/float_rules.h"
#include "semantics/ir/operation.h"
#include "semantics/state/matrix_product.h"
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
}

} // namespace wavecheck::ir
