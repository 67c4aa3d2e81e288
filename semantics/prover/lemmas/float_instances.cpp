#include "semantics/prover/lemmas/lemmas.h"

#include "semantics/prover/abstraction.h"
#include "semantics/term/operators.h"

namespace wavecheck {
namespace {

bool masksSign(Term term) {
  return hasTrait(term, OpTraits::Logic) && term.operands().back().isConstant() &&
         (term[1].value().isSignMask() || term[1].value().isMaxSignedValue());
}

/// `term` without changes of sign, flushes and payloads.
Term coreOf(Term term) {
  if (term.is(Op::WithNaN) || term.is(Op::Flush) || masksSign(term))
    return coreOf(term[0]);
  const bool mayFlush =
      term.is(Op::Ite) && !term[0].perLane() && (term[2].is(Op::Flush) || masksSign(term[2]));
  return mayFlush && coreOf(term[1]) == coreOf(term[2]) ? coreOf(term[1]) : term;
}

/// The first term of that kind that `term` selects, flushes or is.
Term selected(Term term, Op op, unsigned depth = 5) {
  term = coreOf(term);
  if (term.is(op))
    return term;
  const Term first = term.is(Op::Ite) && depth > 0 ? selected(term[1], op, depth - 1) : Term();
  return first || !term.is(Op::Ite) || depth == 0 ? first : selected(term[2], op, depth - 1);
}

/// Looks for the expansion that one approximation starts. Its operands are read off the code, which has
/// their numbers in its arithmetic, and their NaNs' payloads elsewhere.
class ExpansionSearch {
public:
  ExpansionSearch(LemmaSearch& search, Term approximation)
      : search_(search), approximation_(approximation), detail_(FloatDetail::unpack(approximation.detail())) {
  }

  /// A shared reciprocal has an expansion for each numerator.
  std::vector<Match> run(Matcher::Effort effort) {
    effort_ = effort;
    if (detail_.format == Format::BFloat)
      return {};
    if (detail_.format == Format::Half)
      findExactHalf();
    else if (detail_.function != MathFunction::Rcp)
      findRoot();
    else if (const Term scaling = selected(approximation_[0], Op::FScale))
      findScaledDivisions(scaling);
    else if (const Term half = halfIn(approximation_[0]))
      findDivisionsOfHalves(half);
    return std::move(matches_);
  }

private:
  llvm::ArrayRef<Term> terms() const { return search_.question.terms(); }

  bool attempt(const Instance& instance) {
    Match match =
        search_.matcher.match(search_.question, approximation_, instance, effort_, search_.deadline);
    return !match.equalities.empty() && (matches_.push_back(std::move(match)), true);
  }

  /// The terms that are `a` but for sign, flushing and payload, with either sign. The most detailed come
  /// first.
  std::vector<Float> relativesOf(Float a) const {
    std::vector<Term> found;
    const auto add = [&](Float each) {
      for (const Term bits : {each.bits, fneg(each).bits})
        if (!llvm::is_contained(found, bits))
          found.push_back(bits);
    };
    const Term core = coreOf(a.bits);
    for (const Term term : llvm::reverse(terms()))
      if (term.width() == core.width() && !core.isConstant() &&
          (coreOf(term) == core ||
           (core.is(Op::Ite) && coreOf(term).is(Op::Ite) && coreOf(numberOf(a.withBits(term)).bits) == core)))
        add(a.withBits(term));
    add(a);
    std::vector<Float> relatives;
    for (const bool hasPayload : {true, false})
      for (const Term bits : found)
        if ((numberOf(a.withBits(bits)).bits != bits) == hasPayload)
          relatives.push_back(a.withBits(bits));
    return relatives;
  }

  std::vector<Float> spellingsOf(Float number) const {
    std::vector<Float> spellings = relativesOf(number);
    std::erase_if(spellings, [&](Float each) { return numberOf(each).bits != number.bits; });
    return spellings;
  }

  void findExactHalf() {
    const Op exact = detail_.function == MathFunction::Rcp ? Op::FDiv : Op::FSqrt;
    const auto isExact = [&](Term term) { return term.is(exact) && term.width() == 16; };
    if (detail_.function != MathFunction::Rsq && std::ranges::any_of(terms(), isExact))
      matches_.push_back(
          {{{approximation_, exactMath(detail_.function, {approximation_[0], Format::Half}).bits,
             approximation_.graph().boolean(true)}},
           {0},
           OnExactHalves});
  }

  void findScaledDivisions(Term scaling) {
    for (const Term other : terms())
      if (other.is(Op::FScale) && other.detail() == scaling.detail() && other[1].is(Op::Ite) &&
          scaling[1].is(Op::Ite) && other[1][0] == scaling[1][0] && other != scaling &&
          findScaledDivision(other[0], scaling[0]))
        return;
    findScaledDivision(scaling[0], scaling[0]);
  }

  bool findScaledDivision(Term numerator, Term denominator) {
    for (const Float n : spellingsOf({numerator, detail_.format}))
      for (const Float d : spellingsOf({denominator, detail_.format})) {
        const auto inDoubles = [&](bool comparesWords) {
          return attempt([&](const Steps& steps) { return divisionOfDoubles(steps, comparesWords, n, d); });
        };
        const auto inSingles = [&](Term mode) {
          return attempt([&](const Steps& steps) { return divisionOfSingles(steps, bit(mode, 1), n, d); });
        };
        if (detail_.format == Format::Double ? inDoubles(false) || inDoubles(true)
                                             : std::ranges::any_of(search_.modes, inSingles))
          return true;
      }
    return false;
  }

  /// The half that a float was widened from, or no term.
  static Term halfIn(Term single) {
    const Term core = coreOf(single);
    if (core.isConstant())
      return convert({core, Format::Single}, Format::Half).bits;
    return core.is(Op::FConvert) && FloatDetail::unpack(core.detail()).from == Format::Half ? core[0]
                                                                                            : Term();
  }

  void findDivisionsOfHalves(Term denominator) {
    if (detail_.format != Format::Single)
      return;
    std::vector<Term> numerators;
    for (const Term term : terms())
      for (unsigned side = 0; side < 2 && term.is(Op::FMul); ++side)
        if (const Term half = coreOf(term[side]) == approximation_ ? halfIn(term[1 - side]) : Term())
          numerators.push_back(half);
    for (const Term numerator : numerators)
      findDivisionOfHalves(relativesOf({numerator, Format::Half}), relativesOf({denominator, Format::Half}));
  }

  void findDivisionOfHalves(llvm::ArrayRef<Float> numerators, llvm::ArrayRef<Float> denominators) {
    // Only the right operands make v_div_fixup's test for an invalid division.
    const auto isTested = [&](Float a) {
      return a.bits.isConstant() || search_.question.contains(isZero(a));
    };
    for (const Float n : llvm::make_filter_range(numerators, isTested))
      for (const Float d : llvm::make_filter_range(denominators, isTested))
        for (const Term singles : search_.evenModes())
          for (const Term others : search_.evenModes())
            for (const MultiplyAdd form : {MultiplyAdd::Flushing, MultiplyAdd::Fused})
              if (attempt([&](const Steps& steps) {
                    return divisionOfHalves(steps, unitKeeping(singles, others), form, n, d);
                  }))
                return;
  }

  /// The operand that is compared with a limit, to see whether it must be scaled.
  Term radicand() const {
    const Term scaling = detail_.format == Format::Double ? selected(approximation_[0], Op::FScale) : Term();
    const Term choice = scaling ? scaling[1] : coreOf(approximation_[0]);
    return choice.is(Op::Ite) && choice[0].is(Op::FLess) ? choice[0][0] : Term();
  }

  void findRoot() {
    const Term number = radicand();
    for (const Float x : number ? relativesOf({number, detail_.format}) : std::vector<Float>())
      for (const Term mode : search_.modes) {
        const FloatUnit unit = unitKeeping(mode, mode);
        if (numberOf(input(unit, x)).bits == number && findRoot(unit, x))
          return;
      }
  }

  bool findRoot(const FloatUnit& unit, Float x) {
    if (detail_.function == MathFunction::Sqrt)
      return detail_.format == Format::Single && extract(unit.mode(), 4, 2).isOnes() &&
             attempt([&](const Steps& steps) { return rootByNeighbours(steps, x); });
    if (detail_.format == Format::Single)
      return attempt([&](const Steps& steps) { return rootOfSingle(steps, unit, x); });
    return attempt([&](const Steps& steps) { return rootOfDouble(steps, unit, false, x); }) ||
           attempt([&](const Steps& steps) { return rootOfDouble(steps, unit, true, x); });
  }

  LemmaSearch& search_;
  Term approximation_;
  FloatDetail detail_;
  Matcher::Effort effort_ = Matcher::Effort::Spelling;
  std::vector<Match> matches_;
};

} // namespace

void replaceFloatExpansions(LemmaSearch& search) {
  // Replacing an expansion changes those that use its result, so they go first.
  const std::vector<Term> approximations = search.approximations();
  for (const Term approximation : llvm::reverse(approximations)) {
    for (const Matcher::Effort effort : {Matcher::Effort::Spelling, Matcher::Effort::Meaning}) {
      if (!search.question.contains(approximation) || search.deadline.passed())
        break;
      Match all;
      for (const Match& match : ExpansionSearch(search, approximation).run(effort)) {
        llvm::append_range(all.equalities, match.equalities);
        all.reliance |= match.reliance;
      }
      if (search.use(all) || !all.equalities.empty())
        break;
    }
  }
}

} // namespace wavecheck
