#include "semantics/prover/algebra.h"

#include "semantics/prover/abstraction.h"
#include "semantics/prover/polynomial.h"

#include <llvm/ADT/DenseMap.h>

#include <set>

namespace wavecheck {
namespace {

constexpr size_t mostMonomials = 300;
constexpr size_t mostTerms = 1500;

/// The test that a word is 0 or all ones, which is what a borrow from zero or a carry into it comes to.
bool testsForEnd(Term term) {
  return term.is(Op::Eq) && term[0].width() == 32 && (term[1].isZero() || term[1].isOnes());
}

bool isPolynomial(Term term) {
  switch (term.op()) {
  case Op::Const:
  case Op::Not:
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::Carry:
  case Op::Concat:
  case Op::Extract:
  case Op::SExt:
  case Op::Ite:
  case Op::Ult: return true;
  case Op::Eq: return testsForEnd(term);
  case Op::UDiv: return term[1].isConstant() && !term[1].isZero();
  case Op::And:
  case Op::Or:
  case Op::Xor:
    return term.width() == 1 || (term.is(Op::Xor) && (term[0].is(Op::SExt) || term[1].is(Op::SExt)));
  default: return false;
  }
}

Integer integerOf(const llvm::APInt& value) { return Integer(value.zext(value.getBitWidth() + 1)); }
Polynomial number(int64_t value) { return constantPolynomial(Integer(value)); }

/// Gives each term its unsigned value as a polynomial.
class PolynomialValues {
public:
  /// `signs` fixes the top bits of some leaves. Returns false if the polynomials grow too large.
  bool run(const Cone& cone, const std::map<unsigned, bool>& signs) {
    llvm::DenseMap<unsigned, std::set<unsigned>> seams;
    for (const Term term : cone.inner)
      if (term.is(Op::Extract))
        seams[term[0].id()].insert({term.detail(), term.detail() + term.width()});
    for (const Term leaf : cone.leaves) {
      const auto sign = signs.find(leaf.id());
      values_[leaf.id()] =
          slices(leaf, seams[leaf.id()], sign == signs.end() ? std::nullopt : std::optional(sign->second));
      greatest_[leaf.id()] = integerOf(~llvm::APInt(leaf.width(), leaf.node().knownZeros));
    }
    return std::ranges::all_of(cone.inner, [&](Term term) {
      greatest_[term.id()] = std::min(unwrappedBound(term), powerOfTwo(term.width()) - 1);
      Polynomial value = translate(term);
      return !tooLarge_ && !ring_.isExhausted() &&
             (values_[term.id()] = std::move(value)).size() <= mostMonomials;
    });
  }

  bool congruent(Term a, Term b) {
    const Integer modulus = powerOfTwo(a.width());
    return std::ranges::all_of(values_[a.id()] - values_[b.id()],
                               [&](const auto& entry) { return mod(entry.second, modulus) == 0; });
  }

private:
  /// A leaf is the sum of the pieces that are taken from it, each an unknown with a tight range.
  Polynomial slices(Term leaf, std::set<unsigned> seams, std::optional<bool> sign) {
    const unsigned end = leaf.width() - (sign ? 1 : 0);
    seams.erase(leaf.width());
    seams.insert({0, end});
    Polynomial sum = number(sign.value_or(false)) * powerOfTwo(end);
    for (auto low = seams.begin(), high = std::next(low); high != seams.end(); low = high++) {
      const llvm::APInt greatest =
          (~llvm::APInt(leaf.width(), leaf.node().knownZeros)).extractBits(*high - *low, *low);
      sum = sum + ring_.unknown(integerOf(greatest)) * powerOfTwo(*low);
    }
    return sum;
  }

  Polynomial times(const Polynomial& a, const Polynomial& b) {
    tooLarge_ |= a.size() * b.size() > 4 * mostMonomials;
    return tooLarge_ ? Polynomial() : ring_.product(a, b);
  }

  /// The most that a term could be if it did not wrap. A remainder's polynomial hides how small it is.
  Integer unwrappedBound(Term term) {
    const auto of = [&](unsigned i) { return greatest_[term[i].id()]; };
    switch (term.op()) {
    case Op::Const: return integerOf(term.value());
    case Op::Add: return of(0) + of(1);
    case Op::Mul: return of(0) * of(1);
    case Op::UDiv: return of(0) / of(1);
    case Op::Concat: return of(0) * powerOfTwo(term[1].width()) + of(1);
    case Op::Extract: return of(0) / powerOfTwo(term.detail());
    case Op::Ite: return std::max(of(1), of(2));
    default: return powerOfTwo(term.width());
    }
  }

  bool cannotWrap(Term term) { return unwrappedBound(term) < powerOfTwo(term.width()); }

  /// The form that `borrow` builds.
  static bool isBorrow(Term term) {
    const Term withBorrow = term[1], without = term[2];
    return without.is(Op::Ult) && withBorrow == ule(without[0], without[1]);
  }

  /// Whether a step of 0 or 1 takes the word that `test` is about past the end that it tests for.
  Polynomial passesEnd(Term test, const Polynomial& step) {
    const Polynomial word = values_[test[0].id()];
    const Integer modulus = powerOfTwo(test[0].width());
    // Zero's own borrow has the form that a wide negation gives.
    if (test[1].isZero())
      return step == number(1) ? step + ring_.quotient(number(0) - word, modulus)
                               : number(0) - ring_.quotient(word - step, modulus);
    return ring_.quotient(word + step, modulus);
  }

  Polynomial translate(Term term) {
    if (term.isConstant())
      return constantPolynomial(integerOf(term.value()));
    const auto of = [&](Term operand) { return values_[operand.id()]; };
    const Polynomial a = of(term[0]), b = term.operands().size() > 1 ? of(term[1]) : Polynomial();
    const Integer modulus = powerOfTwo(term.width()), operandModulus = powerOfTwo(term[0].width());
    switch (term.op()) {
    case Op::Not: return constantPolynomial(modulus - 1) - a;
    case Op::Add: return cannotWrap(term) ? a + b : ring_.remainder(a + b, modulus);
    case Op::Sub: return ring_.remainder(a - b, modulus);
    case Op::Mul: return cannotWrap(term) ? times(a, b) : ring_.remainder(times(a, b), modulus);
    case Op::UDiv: return ring_.quotient(a, integerOf(term[1].value()));
    case Op::Carry: return ring_.quotient(a + b + of(term[2]), operandModulus);
    case Op::Ult: return number(0) - ring_.quotient(a - b, operandModulus);
    case Op::Concat: return a * powerOfTwo(term[1].width()) + b;
    case Op::SExt: return a + ring_.quotient(a, operandModulus / 2) * (modulus - operandModulus);
    case Op::Extract: {
      const Polynomial shifted = ring_.quotient(a, powerOfTwo(term.detail()));
      const unsigned end = term.detail() + term.width();
      return cannotWrap(term) ? shifted : shifted - ring_.quotient(a, powerOfTwo(end)) * modulus;
    }
    case Op::Ite:
      if (isBorrow(term))
        return number(0) -
               ring_.quotient(of(term[2][0]) - of(term[2][1]) - a, powerOfTwo(term[2][0].width()));
      return of(term[2]) + times(a, b - of(term[2]));
    case Op::Eq: return passesEnd(term, number(1));
    case Op::And:
      for (const unsigned i : {0, 1})
        if (testsForEnd(term[i]) && values_.contains(term[i][0].id()))
          return passesEnd(term[i], of(term[1 - i]));
      return times(a, b);
    case Op::Or: return a + b - times(a, b);
    default: return exclusiveOr(term);
    }
  }

  /// Of two bits, or of a value and a mask that is all ones or all zeros.
  Polynomial exclusiveOr(Term term) {
    for (const unsigned i : {0, 1}) {
      const Term flag = term[i].is(Op::SExt) ? term[i][0] : term[i];
      if (flag.width() == 1) {
        const Polynomial other = values_[term[1 - i].id()];
        return other + times(values_[flag.id()],
                             constantPolynomial(powerOfTwo(term.width()) - 1) - other * Integer(2));
      }
    }
    return ring_.unknown(powerOfTwo(term.width()) - 1);
  }

  PolynomialRing ring_;
  std::map<unsigned, Polynomial> values_;
  std::map<unsigned, Integer> greatest_;
  bool tooLarge_ = false;
};

} // namespace

bool equalByAlgebra(Term a, Term b) {
  const Term both = a.graph().intern(Op::Concat, 2 * a.width(), {a, b});
  const std::function<bool(Term)> isShared = sharedFrontier(a, b);
  for (const bool stopAtShared : {true, false}) {
    const Cone cone =
        coneOf(both, [&](Term term) { return !isPolynomial(term) || (stopAtShared && isShared(term)); });
    const auto holdsWith = [&](const std::map<unsigned, bool>& signs) {
      PolynomialValues translation;
      return cone.inner.size() <= mostTerms && translation.run(cone, signs) && translation.congruent(a, b);
    };
    if (holdsWith({}))
      return true;
    // Signed division rounds one way for each sign of its dividend.
    if (std::ranges::none_of(cone.inner, [](Term term) { return term.is(Op::UDiv); }))
      continue;
    const auto sign = std::ranges::find_if(cone.inner, [&](Term term) {
      return term.is(Op::Extract) && term.detail() == term[0].width() - 1 &&
             llvm::is_contained(cone.leaves, term[0]);
    });
    if (sign != cone.inner.end() && holdsWith({{(*sign)[0].id(), false}}) &&
        holdsWith({{(*sign)[0].id(), true}}))
      return true;
  }
  return false;
}

} // namespace wavecheck
