#include "semantics/prover/polynomial.h"

#include <llvm/ADT/STLExtras.h>

#include <set>
#include <utility>

namespace wavecheck {
namespace {

void addTo(Polynomial& sum, const Monomial& monomial, const Integer& coefficient) {
  const auto entry = sum.try_emplace(monomial, 0).first;
  entry->second += coefficient;
  if (entry->second == 0)
    sum.erase(entry);
}

Polynomial dividedBy(Polynomial polynomial, const Integer& factor) {
  for (auto& [monomial, coefficient] : polynomial)
    coefficient = floorDiv(coefficient, factor);
  std::erase_if(polynomial, [](const auto& entry) { return entry.second == 0; });
  return polynomial;
}

/// The x for which a x = 1 modulo `modulus`, if the two share no factor.
Integer inverse(Integer a, Integer modulus) {
  Integer x(1), y(0);
  while (modulus != 0) {
    const Integer times = a / modulus;
    a = std::exchange(modulus, a - times * modulus);
    x = std::exchange(y, x - times * y);
  }
  return x;
}

/// The terms whose coefficients `factor` divides, and the others.
std::pair<Polynomial, Polynomial> splitBy(const Polynomial& polynomial, const Integer& factor) {
  Polynomial multiples, rest;
  for (const auto& [monomial, coefficient] : polynomial)
    (mod(coefficient, factor) == 0 ? multiples : rest).emplace(monomial, coefficient);
  return {multiples, rest};
}

} // namespace

Integer powerOfTwo(unsigned exponent) { return Integer(llvm::APInt::getOneBitSet(exponent + 2, exponent)); }

Polynomial constantPolynomial(const Integer& value) {
  return value == 0 ? Polynomial() : Polynomial{{Monomial(), value}};
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficient] : b)
    addTo(a, monomial, coefficient);
  return a;
}

Polynomial operator-(Polynomial a, const Polynomial& b) { return std::move(a) + b * Integer(-1); }

Polynomial operator*(Polynomial a, const Integer& factor) {
  for (auto& [monomial, coefficient] : a)
    coefficient *= factor;
  return factor == 0 ? Polynomial() : a;
}

Polynomial PolynomialRing::unknown(const Integer& greatest) {
  unknowns_.push_back({{Integer(0), greatest}});
  return {{{unsigned(unknowns_.size() - 1)}, Integer(1)}};
}

Polynomial PolynomialRing::product(const Polynomial& a, const Polynomial& b) const {
  const auto isRepeatedBit = [&](unsigned x, unsigned y) {
    return x == y && unknowns_[x].range.least == 0 && unknowns_[x].range.greatest == 1;
  };
  Polynomial result;
  for (const auto& [left, p] : a)
    for (const auto& [right, q] : b) {
      Monomial both(left.size() + right.size());
      std::ranges::merge(left, right, both.begin());
      both.erase(std::unique(both.begin(), both.end(), isRepeatedBit), both.end());
      addTo(result, both, p * q);
    }
  return result;
}

PolynomialRing::Range PolynomialRing::rangeOf(const Polynomial& polynomial) const {
  Range total;
  for (const auto& [monomial, coefficient] : polynomial) {
    Range range{coefficient, coefficient};
    for (const unsigned index : monomial) {
      const auto& [least, greatest] = unknowns_[index].range;
      const auto corners = {range.least * least, range.least * greatest, range.greatest * least,
                            range.greatest * greatest};
      range = {std::min(corners), std::max(corners)};
    }
    total = {total.least + range.least, total.greatest + range.greatest};
  }
  return total;
}

/// floor((floor(r / d) + s) / e) = floor((r + d s) / (d e)), and -floor(r / d) = floor((d - 1 - r) / d).
std::optional<Polynomial> PolynomialRing::withoutNestedQuotient(const Polynomial& dividend,
                                                                const Integer& divisor) {
  for (const auto& [monomial, coefficient] : llvm::reverse(dividend)) {
    if (monomial.size() != 1 || abs(coefficient) != 1 || unknowns_[monomial[0]].dividend.empty())
      continue;
    const Unknown inner = unknowns_[monomial[0]];
    Polynomial rest = dividend;
    rest.erase(monomial);
    const Polynomial numerator =
        coefficient == 1 ? inner.dividend : constantPolynomial(inner.divisor - 1) - inner.dividend;
    Polynomial flat = quotient(numerator + rest * inner.divisor, inner.divisor * divisor);
    // A negated quotient is unfolded only to bound it: unfolded, it would not cancel against itself later.
    if (coefficient == 1 || flat.size() == flat.count({}))
      return flat;
  }
  return {};
}

/// Multiplying by a reciprocal. If m d = e + r, with r >= 0 and |x| r < e, then floor(m x / e) is floor(x /
/// d) for x >= 0. For x < 0 and r > 0 it is -floor(-x / d) - 1.
std::optional<Polynomial> PolynomialRing::withoutReciprocal(const Polynomial& dividend,
                                                            const Integer& divisor) {
  Integer multiplier(0);
  for (const auto& [monomial, coefficient] : dividend)
    if (!monomial.empty())
      multiplier = gcd(multiplier, abs(coefficient));
  if (multiplier <= 1 || gcd(multiplier, divisor) != 1)
    return {};
  // The constant is split into a small multiple of m, which joins x, and a multiple of e.
  const Integer constant = dividend.contains({}) ? dividend.at({}) : Integer(0);
  const Integer offset = mod(constant * inverse(multiplier, divisor) + divisor / 2, divisor) - divisor / 2;
  const Polynomial whole = constantPolynomial((constant - offset * multiplier) / divisor);
  const Polynomial x = dividedBy(dividend - whole * divisor, multiplier);
  const Integer exact = ceilDiv(divisor, multiplier), excess = multiplier * exact - divisor;
  const Range range = rangeOf(x);
  if (range.least >= 0 && range.greatest * excess < divisor)
    return whole + quotient(x, exact);
  if (range.greatest < 0 && excess > 0 && -range.least * excess <= divisor)
    return whole - constantPolynomial(Integer(1)) - quotient(x * Integer(-1), exact);
  return {};
}

/// floor((g x + y) / (g d)) = floor((x + k) / d), if y's range makes floor(y / g) the constant k.
std::optional<Polynomial> PolynomialRing::withoutLowDigits(const Polynomial& dividend,
                                                           const Integer& divisor) {
  std::set<Integer, std::greater<>> factors{divisor};
  for (const auto& [monomial, coefficient] : dividend)
    factors.insert(gcd(divisor, abs(coefficient)));
  for (const Integer& factor : factors) {
    const auto [multiples, rest] = splitBy(dividend, factor);
    const Range range = rangeOf(rest);
    if (const Integer carried = floorDiv(range.least, factor);
        factor != 1 && carried == floorDiv(range.greatest, factor))
      return quotient(dividedBy(multiples, factor) + constantPolynomial(carried), divisor / factor);
  }
  return {};
}

Polynomial PolynomialRing::quotient(const Polynomial& dividend, const Integer& divisor) {
  if (divisor == 1)
    return dividend;
  work_ += dividend.size();
  for (const auto simplify : {&PolynomialRing::withoutLowDigits, &PolynomialRing::withoutNestedQuotient,
                              &PolynomialRing::withoutReciprocal})
    if (std::optional<Polynomial> simpler =
            isExhausted() ? std::nullopt : (this->*simplify)(dividend, divisor))
      return *simpler;
  // What is left of each coefficient is its least residue, so that equal quotients are one unknown.
  Polynomial whole;
  for (const auto& [monomial, coefficient] : dividend)
    if (const Integer times =
            floorDiv(monomial.empty() ? coefficient : coefficient + (divisor - 1) / 2, divisor);
        times != 0)
      whole.emplace(monomial, times);
  if (!whole.empty())
    return whole + quotient(dividend - whole * divisor, divisor);

  const auto [entry, isNew] = quotients_.try_emplace({dividend, divisor}, unknowns_.size());
  const Range range = rangeOf(dividend);
  // Nested comparisons square their bounds at each step.
  constexpr unsigned widestBound = 1024;
  if (range.greatest - range.least > powerOfTwo(widestBound))
    work_ += mostWork;
  if (isNew)
    unknowns_.push_back(
        {{floorDiv(range.least, divisor), floorDiv(range.greatest, divisor)}, dividend, divisor});
  return {{{entry->second}, Integer(1)}};
}

} // namespace wavecheck
