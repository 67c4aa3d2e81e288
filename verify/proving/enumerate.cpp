#include "verify/proving/enumerate.h"

#include "semantics/term/floats.h"
#include "semantics/term/scalar.h"
#include "semantics/term/simd.h"
#include "semantics/term/walk.h"
#include "verify/engine/terms.h"

#include <llvm/ADT/DenseMap.h>

#include <cmath>
#include <numeric>

namespace wavecheck {
namespace {

constexpr unsigned mostBits = 40;
/// The counter's low bits run across one batch, and stay the same from batch to batch.
constexpr unsigned batchBits = 9;
constexpr double secondsPerOperation = 1.1e-10;

bool hasErrorBound(Term term) {
  const FloatDetail detail = FloatDetail::unpack(term.detail());
  return approximationUlps(detail.function, detail.format) == 1;
}

double costOf(Term term) {
  const FloatDetail detail = FloatDetail::unpack(term.detail());
  const bool rounds =
      term.op() >= Op::FAdd && term.op() <= Op::FromUnsigned && !term.is(Op::FRoundToIntegral);
  if (term.is(Op::FRem) ||
      (rounds && detail.mode.rounding != Rounding::NearestEven && !term.is(Op::FConvert)))
    return 3000;
  if (term.is(Op::Math))
    return detail.function == MathFunction::Rcp || detail.function == MathFunction::Sqrt ? 4 : 200;
  if (term.is(Op::UDiv))
    return term.width() > 32 ? 60 : 10;
  return term.operands().empty() ? 0 : (rounds ? 3 : 1) * ((term.width() + 31) / 32);
}

} // namespace

Enumeration::Enumeration(Term condition, llvm::function_ref<bool(Term)> isLeaf)
    : cone_(coneOf(condition, [&](Term term) {
        return isLeaf(term) || (isApproximation(term) && !hasErrorBound(term));
      })) {
  llvm::DenseMap<unsigned, size_t> indices;
  for (const Term leaf : cone_.leaves) {
    indices[leaf.id()] = usedBits_.size();
    usedBits_.push_back(llvm::APInt(leaf.width(), leaf == condition));
  }
  for (const Term term : cone_.inner) {
    approximations_ += isApproximation(term) ? 1 : 0;
    for (const Term operand : term.operands())
      if (const auto found = indices.find(operand.id()); found != indices.end()) {
        const unsigned low = term.is(Op::Extract) ? term.detail() : 0;
        usedBits_[found->second].setBits(low, low + (term.is(Op::Extract) ? term.width() : operand.width()));
      }
  }
  unsigned total = 2 * approximations_;
  for (size_t i = 0; i < usedBits_.size(); ++i) {
    const Node& leaf = cone_.leaves[i].node();
    usedBits_[i] &= ~llvm::APInt(leaf.width, leaf.knownZeros | leaf.knownOnes);
    total += usedBits_[i].popcount();
  }
  if (total > mostBits)
    return;

  counter_ = concat(graph_.input("high", 32, Scope::Lane), graph_.input("low", batchBits, Scope::Lane));
  const Term exact = rebuild(condition, cone_, graph_,
                             [&](size_t index) { return leafValues_.emplace_back(leafValue(index)); });
  condition_ = Substitution(graph_, [&](Term term, llvm::ArrayRef<Term> operands) {
    if (!isApproximation(term))
      return Term();
    const FloatDetail detail = FloatDetail::unpack(term.detail());
    const Float operand{operands[0], detail.format};
    const Float nearest = exactMath(detail.function, operand);
    const Term error = nextBits(2);
    // Zeros and infinities give exact results. An error of -2 stands for none.
    const Term exactly = isZero(operand) | isInfinite(operand) | eq(error, 2);
    return ite(exactly, nearest, stepBy(nearest, error)).bits;
  })(exact);
  for (const Term term : postOrder(condition_))
    operations_ += costOf(term);
}

Term Enumeration::nextBits(unsigned count) { return extract(counter_, (bits_ += count) - count, count); }

Term Enumeration::leafValue(size_t index) {
  const llvm::APInt& used = usedBits_[index];
  Term value = graph_.constant(used.getBitWidth(), cone_.leaves[index].node().knownOnes);
  for (unsigned low = 0; low < used.getBitWidth(); ++low) {
    const unsigned run = used.lshr(low).countr_one();
    if (run > 0)
      value = insert(value, low, nextBits(run));
    low += run;
  }
  return value;
}

double Enumeration::seconds() const {
  return condition_ ? std::ldexp(operations_ + 2, int(bits_)) * secondsPerOperation : INFINITY;
}

Model Enumeration::modelAt(uint64_t count) {
  ScalarEvaluator counted([&](Term leaf, uint64_t) {
    return llvm::APInt(64, leaf.width() == batchBits ? count : count >> batchBits).trunc(leaf.width());
  });
  return modelOf(cone_, [&](size_t index) { return counted(leafValues_[index]); });
}

Answer Enumeration::run(const Deadline& deadline) {
  constexpr size_t batch = size_t{1} << batchBits;
  Tape tape(graph_, bestInstructionSet(), /*independentLanes=*/true);
  const Column high = tape.keep(counter_[0]), low = tape.keep(counter_[1]), holds = tape.keep(condition_);
  tape.finish();
  Evaluator evaluator(tape, batch);
  std::iota(evaluator.plane(low.planes[0]), evaluator.plane(low.planes[0]) + batch, 0);
  const uint32_t* results = evaluator.plane(holds.planes[0]);
  const uint64_t batches = uint64_t{1} << (std::max(bits_, batchBits) - batchBits);
  for (uint64_t step = 0; step < batches; ++step) {
    // An odd stride visits every batch, and meets a region of counterexamples early.
    const uint64_t index = step * 0x9e3779b1 & (batches - 1);
    std::fill_n(evaluator.plane(high.planes[0]), batch, uint32_t(index));
    evaluator.run();
    if (std::reduce(results, results + batch, 0U, std::bit_or()) != 0)
      return {Satisfiability::Satisfiable,
              modelAt(index << batchBits | (std::find(results, results + batch, 1U) - results))};
    if (step % 1024 == 1023 && deadline.passed())
      return {};
  }
  return {Satisfiability::Unsatisfiable};
}

} // namespace wavecheck
