#include "semantics/prover/magnitudes.h"

#include "semantics/term/floats.h"
#include "semantics/term/graph.h"
#include "semantics/term/operators.h"
#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"

namespace wavecheck {
namespace {

constexpr int leastNormal = -126;

/// A finite, non-zero f32 has a magnitude from 2^least to 2^greatest. Rounding never crosses a power of two.
struct Range {
  int least = -149;
  int greatest = 128;
};

Range clamped(Range range) {
  // What overflows may be rounded down to the greatest number, which lies below 2^128.
  return {std::clamp(range.least, -149, 127), std::clamp(range.greatest, -149, 128)};
}

Range rangeOf(Term term, TermMap<Range>& known) {
  const FloatDetail detail = FloatDetail::unpack(term.detail());
  if (term.width() != 32)
    return {};
  if (isNegation(term))
    return known[term[0]];
  if (!hasTrait(term, OpTraits::Float) || detail.format != Format::Single)
    return {};
  const Range a = known[term[0]], b = known[term.operands().back()];
  switch (term.op()) {
  case Op::FConvert: return detail.from == Format::Half ? Range{-24, 16} : Range();
  case Op::Flush:
  case Op::WithNaN: return a;
  case Op::FMul: return clamped({a.least + b.least, a.greatest + b.greatest});
  // A sum is one operand if the other is zero, and else keeps at least half of the larger one's last place.
  case Op::FAdd:
    return clamped({std::min({a.least, b.least, std::max(a.least, b.least) - 25}),
                    std::max(a.greatest, b.greatest) + 1});
  case Op::Math:
    return detail.function == MathFunction::Rcp ? clamped({-a.greatest - 1, -a.least + 1}) : Range();
  default: return {};
  }
}

} // namespace

Term withoutIdleFlushes(Term term) {
  TermMap<Range> known;
  return Substitution(term.graph(), [&](Term each, llvm::ArrayRef<Term> operands) {
    const Range range = rangeOf(each, known);
    known[each] = range;
    if (range.least < leastNormal || !(each.is(Op::Flush) || each.is(Op::FMul) || each.is(Op::FAdd)))
      return Term();
    FloatDetail detail = FloatDetail::unpack(each.detail());
    detail.mode.underflow = Underflow::Keep;
    return each.is(Op::Flush) ? operands[0] : each.graph().make(each.op(), 32, operands, detail.pack());
  })(term);
}

} // namespace wavecheck
