#include "semantics/prover/enumerate.h"

#include "semantics/prover/magnitudes.h"
#include "semantics/prover/simulate.h"
#include "semantics/term/floats.h"
#include "semantics/term/operators.h"
#include "semantics/term/scalar.h"
#include "semantics/term/sieve.h"
#include "semantics/term/simd.h"
#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"

#include <llvm/ADT/DenseMap.h>

#include <cmath>
#include <numeric>

namespace wavecheck {
namespace {

constexpr unsigned mostBits = 40;
/// The counter's low bits run across one batch, and stay the same from batch to batch.
constexpr unsigned batchBits = 9;
constexpr double secondsPerOperation = 1.1e-10;
constexpr double secondsPerSievedOperation = 1.3e-11;
constexpr double secondsToCompileSieve = 0.1;
constexpr double shareOfLostBets = 0.07;

bool hasErrorBound(Term term) {
  const FloatDetail detail = FloatDetail::unpack(term.detail());
  return approximationUlps(detail.function, detail.format) == 1;
}

double costOf(Term term) {
  const FloatDetail detail = FloatDetail::unpack(term.detail());
  const bool rounds = hasTrait(term, OpTraits::Computes) && !term.is(Op::FRoundToIntegral);
  if (term.is(Op::FRem) ||
      (rounds && detail.mode.rounding != Rounding::NearestEven && !term.is(Op::FConvert)))
    return 3000;
  if (term.is(Op::Math))
    return detail.function == MathFunction::Rcp || detail.function == MathFunction::Sqrt ? 4 : 200;
  // AVX2 converts 64-bit integers one at a time.
  if (hasTrait(term, OpTraits::FromInteger | OpTraits::ToInteger))
    return (hasTrait(term, OpTraits::ToInteger) ? term.width() : term[0].width()) > 32 ? 40 : 6;
  if (term.is(Op::UDiv))
    return term.width() > 32 ? 60 : 10;
  return term.operands().empty() ? 0 : (rounds ? 3 : 1) * ((term.width() + 31) / 32);
}

/// The leaves' indices, from the one that the fewest terms depend on. That one should change fastest.
std::vector<size_t> byInfluence(const Cone& cone) {
  std::vector<size_t> order(cone.leaves.size()), dependents(cone.leaves.size());
  std::iota(order.begin(), order.end(), 0);
  llvm::DenseMap<unsigned, uint64_t> leavesUnder;
  for (const size_t index : order)
    leavesUnder[cone.leaves[index].id()] = index < 64 ? uint64_t{1} << index : 0;
  for (const Term term : cone.inner) {
    uint64_t leaves = 0;
    for (const Term operand : term.operands())
      leaves |= leavesUnder.lookup(operand.id());
    for (leavesUnder[term.id()] = leaves; leaves != 0; leaves &= leaves - 1)
      ++dependents[std::countr_zero(leaves)];
  }
  std::ranges::sort(order, {}, [&](size_t index) { return std::pair(dependents[index], index); });
  return order;
}

// The next two give a cheaper condition that holds wherever theirs does. Each makes a bet that is rarely
// lost, and holds where it is.

/// The choice of NaNs' payloads is often most of the work.
Term bettingOnNoNaN(Term condition) {
  Substitution strip(condition.graph(), [](Term term, llvm::ArrayRef<Term> operands) {
    return term.is(Op::WithNaN) ? operands[0] : term.is(Op::IsNaN) ? term.like(0) : Term();
  });
  Term holds = strip(condition);
  for (const Term term : withoutPayloads(condition))
    if (term.is(Op::WithNaN) || term.is(Op::IsNaN))
      holds = holds | isNaN({strip(term[0]), FloatDetail::unpack(term.detail()).format});
  return holds;
}

/// Different errors mostly round to one result, so what follows a conversion need be computed only once.
Term bettingOnEqualConversions(Term condition) {
  const std::vector<Term> terms = postOrder(condition);
  const std::vector<uint64_t> signatures = signaturesOf(terms);
  std::map<uint64_t, Term> firsts;
  Substitution merge(condition.graph());
  Term lost = condition.like(0);
  for (const auto& [term, signature] : llvm::zip(terms, signatures)) {
    if (!term.is(Op::FConvert) || signature == 0)
      continue;
    const Term own = merge(term), first = firsts.try_emplace(signature, own).first->second;
    if (first.width() == own.width()) {
      lost = lost | ne(own, first);
      merge.replace(term, first);
    }
  }
  return merge(condition) | lost;
}

double costOfAll(llvm::ArrayRef<Term> terms, bool onlyPerLane) {
  double cost = 2;
  for (const Term term : terms)
    cost += term.perLane() || !onlyPerLane ? costOf(term) : 0;
  return cost;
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

  counter_ = concat(graph_.input("high", 32, Scope::Wave), graph_.input("low", batchBits, Scope::Lane));
  leafValues_.resize(cone_.leaves.size());
  for (const size_t index : byInfluence(cone_))
    leafValues_[index] = leafValue(index);
  condition_ = withAnyErrors(withoutIdleFlushes(
      rebuild(condition, cone_, graph_, [&](size_t index) { return leafValues_[index]; })));

  const std::vector<Term> terms = postOrder(condition_);
  seconds_ = std::ldexp(costOfAll(terms, false) * secondsPerOperation, int(bits_));
  if (seconds_ < 2 * secondsToCompileSieve || !Sieve::takes(condition_))
    return;
  Term coarse = bettingOnNoNaN(condition_);
  coarse = approximations_ > 0 ? bettingOnEqualConversions(coarse) : coarse;
  sieved_ = coarse == condition_ ? std::vector{coarse} : std::vector{coarse, condition_};
  const double cost = costOfAll(postOrder(coarse), true) + shareOfLostBets * costOfAll(terms, true);
  seconds_ = secondsToCompileSieve + std::ldexp(cost * secondsPerSievedOperation, int(bits_));
}

/// The first approximation's three errors are spelled out, so that they share all that comes before it.
Term Enumeration::withAnyErrors(Term condition) {
  const Term firstError = graph_.input("error", 2, Scope::Wave);
  bool isFirst = true;
  const Term erring = Substitution(graph_, [&](Term term, llvm::ArrayRef<Term> operands) {
    if (!isApproximation(term))
      return Term();
    const FloatDetail detail = FloatDetail::unpack(term.detail());
    const Float operand{operands[0], detail.format};
    const Float nearest = exactMath(detail.function, operand);
    const Term error = std::exchange(isFirst, false) ? firstError : nextBits(2);
    // Zeros and infinities give exact results. An error of -2 stands for none.
    const Term exactly = isZero(operand) | isInfinite(operand) | eq(error, 2);
    return ite(exactly, nearest, stepBy(nearest, error)).bits;
  })(condition);
  Term any = graph_.boolean(false);
  for (const int error : {-1, 0, 1}) {
    Substitution fix(graph_);
    fix.replace(firstError, firstError.like(error));
    any = any | fix(erring);
  }
  return any;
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
  std::vector<std::unique_ptr<Sieve>> sieves;
  for (const Term condition : sieved_)
    if (std::unique_ptr<Sieve> sieve = Sieve::compile(condition))
      sieves.push_back(std::move(sieve));
  for (uint64_t step = 0; step < batches; ++step) {
    if (step % 4096 == 4095 && deadline.passed())
      return {};
    // An odd stride visits every batch, and meets a region of counterexamples early.
    const uint64_t index = step * 0x9e3779b1 & (batches - 1);
    if (!std::ranges::all_of(sieves, [&](const auto& sieve) { return sieve->mayHold(index); }))
      continue;
    std::fill_n(evaluator.plane(high.planes[0]), batch, uint32_t(index));
    evaluator.run();
    if (std::reduce(results, results + batch, 0U, std::bit_or()) != 0)
      return {Satisfiability::Satisfiable,
              modelAt(index << batchBits | (std::find(results, results + batch, 1U) - results))};
  }
  return {Satisfiability::Unsatisfiable};
}

} // namespace wavecheck
