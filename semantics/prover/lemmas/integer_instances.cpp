#include "semantics/prover/lemmas/lemmas.h"

#include "semantics/term/rewrite.h"

namespace wavecheck {
namespace {

/// The signed numbers that `size` may be the magnitude of.
std::vector<Term> signedForms(Term size) {
  if (size.isConstant())
    return {size, -size};
  return {size.is(Op::Ite) && size[1] == -size[2]   ? size[2]
          : size.is(Op::Ite) && size[2] == -size[1] ? size[1]
                                                    : size};
}

Term magnitudeOf(Term a) { return ite(signBit(a), -a, a); }

unsigned signedBits(Term a) {
  if (a.isConstant())
    return a.value().getSignificantBits();
  return a.is(Op::SExt) ? a[0].width() : std::min(withoutZeroExtension(a).width() + 1, a.width());
}

Term fits(Term a, unsigned width) { return eq(zext(zext(a, width), a.width()), a); }

/// Looks for the expansions of one division of the source.
class DivisionSearch {
public:
  DivisionSearch(LemmaSearch& search, Term quotient)
      : search_(search), question_(search.question), quotient_(quotient), x_(quotient[0]), y_(quotient[1]) {
    for (const Term a : signedForms(x_))
      for (const Term b : signedForms(y_))
        signedPairs_.emplace_back(a, b);
  }

  void replaceExpansions() {
    for (const Term approximation : search_.approximations()) {
      const FloatDetail detail = FloatDetail::unpack(approximation.detail());
      // The quotient and the remainder may take a turn each.
      for (unsigned turn = 0;
           turn < 2 && detail.function == MathFunction::Rcp && detail.format == Format::Single; ++turn)
        if (!question_.contains(approximation) || !replaceExpansion(approximation))
          break;
    }
  }

  /// Tells the source's terms what the code takes for granted: that the divisor is not zero, and that the
  /// results are no larger than the dividend.
  void restateSource() {
    if (narrowest_ == 0)
      return;
    std::vector<Equality> unguarded;
    for (const Term term : question_.terms())
      if (term.is(Op::Ite) && term[1].isOnes() && term[0] == eq(y_, 0))
        unguarded.push_back({term, term[2], ~term[0]});
    question_.replace(unguarded);
    const Term shortCut = findShortCut();
    for (const auto& [a, b] : signedPairs_)
      restateSigned(a, b, shortCut);
    const unsigned width = asFloats_ ? std::min(quotient_.width(), 32U) : shortCut.isZero() ? narrowest_ : 32;
    for (const unsigned whole : {quotient_.width(), 16U, 32U, 64U})
      if ((asFloats_ || hasRemainder_) && whole >= quotient_.width())
        narrow(remainderIn(whole), width, shortCut);
    narrow(quotient_, width, shortCut);
  }

private:
  Term remainderIn(unsigned width) const {
    return zext(x_, width) - zext(quotient_, width) * zext(y_, width);
  }

  /// The code's test for wide operands that are positive and fit in a word, or else a condition that never
  /// holds.
  Term findShortCut() const {
    const auto [a, b] = signedPairs_.front();
    const Term isLarge = ~(fits(a, 32) & fits(b, 32));
    for (const Term term : isLarge.isZero() ? llvm::ArrayRef<Term>() : question_.terms())
      if (term.is(Op::Eq) && term[1].isZero() && (term[0].is(Op::Or) || term[0].is(Op::Extract)) &&
          areEqualCheaply(term & isLarge, term.like(0), false))
        return term;
    return isLarge.like(0);
  }

  void restateSigned(Term a, Term b, Term shortCut) {
    if (hasRemainder_ && magnitudeOf(a) == x_ && magnitudeOf(b) == y_ && (a != x_ || b != y_)) {
      const Term size = urem(x_, y_);
      const Term remainder = ite(shortCut, zext(zext(size, 32), size.width()), ite(signBit(a), -size, size));
      const Term condition = ~shortCut | fits(a, 32);
      const bool replaced = question_.replace(
          {{srem(a, b), remainder, condition}, {zext(srem(a, b), 32), zext(remainder, 32), condition}});
      hasRemainder_ = !replaced || shortCut.isZero();
    }
    const unsigned width = std::max(signedBits(a), signedBits(b));
    if (!withSign_ || width >= a.width())
      return;
    const auto narrowed = [&](Term term) { return sext(trunc(term, width), term.width()); };
    question_.replace({{srem(a, b), narrowed(srem(a, b)), eq(narrowed(a), a)}});
    question_.replace({{sdiv(a, b), narrowed(sdiv(a, b)), fits(magnitudeOf(a), width - 1) & ne(b, 0)}});
  }

  void narrow(Term result, unsigned width, Term shortCut) {
    if (width >= result.width() || !question_.contains(result))
      return;
    const Term small = zext(trunc(result, width), result.width());
    question_.replace({{result, small, fits(x_, width) & ne(y_, 0)},
                       {result, ite(shortCut, small, result), (~shortCut | fits(x_, width)) & ne(y_, 0)}});
  }

  /// Tries a lemma whose exact results are spelled with the source's quotient.
  bool tryLemma(Term approximation, unsigned width, const Instance& lemmaOn) {
    const Instance instance = [&](Steps steps) {
      Term areSame;
      steps.divide = [&](Term x, Term y) {
        const unsigned widest = std::max(width, quotient_.width());
        areSame = eq(zext(x, widest), zext(x_, widest)) & eq(zext(y, widest), zext(y_, widest));
        return Steps::Division{zext(quotient_, width), remainderIn(width)};
      };
      Lemma lemma = lemmaOn(steps);
      lemma.condition = lemma.condition & areSame;
      return lemma;
    };
    const Match match =
        search_.matcher.match(question_, approximation, instance, Matcher::Effort::Meaning, search_.deadline);
    if (!search_.use(match))
      return false;
    narrowest_ = narrowest_ == 0 ? width : std::min(narrowest_, width);
    hasRemainder_ |= llvm::is_contained(match.results, 1);
    return true;
  }

  bool inAnyForm(bool multipliesAndAdds,
                 llvm::function_ref<bool(const FloatUnit&, MultiplyAdd)> attempt) const {
    // No denormal comes in, so a mode that flushes only one way gives the terms of another.
    for (const Term mode : search_.evenModes())
      for (const MultiplyAdd form : {MultiplyAdd::Flushing, MultiplyAdd::Fused, MultiplyAdd::Separate}) {
        const bool applies = form == MultiplyAdd::Flushing ||
                             (multipliesAndAdds && (form == MultiplyAdd::Fused || !mode.isZero()));
        if (applies && attempt(unitKeeping(mode, mode), form))
          return true;
      }
    return false;
  }

  bool isReciprocalOf(Term approximation, Float divisor) const {
    return search_.matcher.agreeOnProbes(approximation[0], divisor.bits);
  }

  bool tryFloats(Term approximation, bool withSign, Term x, Term y) {
    const auto convert = withSign ? fromSigned : fromUnsigned;
    if (!isReciprocalOf(approximation, convert(y, Format::Single, Rounding::NearestEven)) ||
        !question_.holdsAt(approximation, fits(x_, 23) & fits(y_, 25)))
      return false;
    const bool found = inAnyForm(true, [&](const FloatUnit& unit, MultiplyAdd form) {
      return tryLemma(approximation, 32, [&](const Steps& steps) {
        return divisionAsFloats(steps, unit, form, withSign, x, y);
      });
    });
    asFloats_ |= found;
    withSign_ |= found && withSign;
    return found;
  }

  bool tryWords(Term approximation, Term x, Term y) {
    return isReciprocalOf(approximation, fromUnsigned(y, Format::Single)) &&
           inAnyForm(false, [&](const FloatUnit& unit, MultiplyAdd) {
             return tryLemma(approximation, 32,
                             [&](const Steps& steps) { return divisionOfWords(steps, unit, x, y); });
           });
  }

  bool tryPairs(Term approximation, Term x, Term y) {
    const Float high = fromUnsigned(extract(y, 32, 32), Format::Single);
    if (!isReciprocalOf(approximation,
                        fma(high, high.like(0x1p32), fromUnsigned(trunc(y, 32), Format::Single))))
      return false;
    return inAnyForm(true, [&](const FloatUnit& unit, MultiplyAdd form) {
      const auto attempt = [&](bool skipsZero) {
        return tryLemma(approximation, 64, [&](const Steps& steps) {
          return divisionOfPairs(steps, unit, form, skipsZero, x, y);
        });
      };
      return high.bits.isZero() && approximation[0].is(Op::FromUnsigned) ? attempt(true) : attempt(false);
    });
  }

  bool replaceExpansion(Term approximation) {
    if (tryFloats(approximation, false, zext(x_, 32), zext(y_, 32)))
      return true;
    for (const auto& [a, b] : signedPairs_)
      if ((a != x_ || b != y_) && tryFloats(approximation, true, sext(a, 32), sext(b, 32)))
        return true;
    if (tryPairs(approximation, zext(x_, 64), zext(y_, 64)) ||
        tryWords(approximation, zext(x_, 32), zext(y_, 32)))
      return true;
    // Where both high words are zero, code divides the low ones, whether they are signed or not.
    const auto [a, b] = signedPairs_.front();
    return a.width() > 32 && (a != x_ || b != y_) && tryWords(approximation, trunc(a, 32), trunc(b, 32));
  }

  LemmaSearch& search_;
  Question& question_;
  Term quotient_, x_, y_;
  std::vector<std::pair<Term, Term>> signedPairs_;
  // What the expansions that were found are like.
  unsigned narrowest_ = 0;
  bool asFloats_ = false, withSign_ = false, hasRemainder_ = false;
};

} // namespace

void replaceIntegerExpansions(LemmaSearch& search) {
  std::vector<DivisionSearch> divisions;
  for (const Term term : search.question.terms())
    if (term.is(Op::UDiv) && term.width() <= 64)
      divisions.emplace_back(search, term);
  for (DivisionSearch& division : divisions)
    if (!search.deadline.passed())
      division.replaceExpansions();
  // Restating a division changes those that use its result, so they go first.
  for (DivisionSearch& division : llvm::reverse(divisions))
    division.restateSource();
}

} // namespace wavecheck
