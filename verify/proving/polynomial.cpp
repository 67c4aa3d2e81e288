#include "verify/proving/polynomial.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck {
namespace {

void addTo(Polynomial& sum, const Monomial& monomial, const Integer& coefficient) {
  if (const auto entry = sum.try_emplace(monomial, 0).first; (entry->second += coefficient) == 0)
    sum.erase(entry);
}

Polynomial dividedBy(Polynomial polynomial, const Integer& factor) {
  for (auto& [monomial, coefficient] : polynomial)
    coefficient = floorDiv(coefficient, factor);
  std::erase_if(polynomial, [](const auto& entry) { return entry.second == 0; });
  return polynomial;
}

/// The greatest common divisor of `start` and every coefficient but the constant one.
Integer commonFactor(const Polynomial& polynomial, Integer start) {
  for (const auto& [monomial, coefficient] : polynomial)
    if (!monomial.empty())
      start = gcd(start, abs(coefficient));
  return start;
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

/// floor(m x / e) = floor(x / d) if m is e / d rounded up and 0 <= x (m d - e) < e: multiplying by a
/// reciprocal.
std::optional<Polynomial> PolynomialRing::withoutReciprocal(const Polynomial& dividend,
                                                            const Integer& divisor) {
  const Integer multiplier = commonFactor(dividend, Integer(0));
  if (multiplier <= 1 || dividend.contains({}))
    return {};
  const Polynomial x = dividedBy(dividend, multiplier);
  const Integer exact = ceilDiv(divisor, multiplier);
  const Range range = rangeOf(x);
  if (range.least < 0 || range.greatest * (multiplier * exact - divisor) >= divisor)
    return {};
  return quotient(x, exact);
}

Polynomial PolynomialRing::quotient(const Polynomial& dividend, const Integer& divisor) {
  Polynomial whole, rest;
  for (const auto& [monomial, coefficient] : dividend)
    (mod(coefficient, divisor) == 0 ? whole : rest).emplace(monomial, coefficient);
  if (!whole.empty())
    return dividedBy(whole, divisor) + quotient(rest, divisor);
  const Range range = rangeOf(dividend);
  const Range bounds{floorDiv(range.least, divisor), floorDiv(range.greatest, divisor)};
  if (bounds.least == bounds.greatest)
    return constantPolynomial(bounds.least);
  if (const Integer factor = commonFactor(dividend, divisor); factor != 1)
    return quotient(dividedBy(dividend, factor), divisor / factor);
  if (std::optional<Polynomial> simpler = withoutNestedQuotient(dividend, divisor))
    return *simpler;
  if (std::optional<Polynomial> simpler = withoutReciprocal(dividend, divisor))
    return *simpler;
  for (const auto& [monomial, coefficient] : dividend)
    if (const Integer times =
            floorDiv(monomial.empty() ? coefficient : coefficient + (divisor - 1) / 2, divisor);
        times != 0)
      whole.emplace(monomial, times);
  if (!whole.empty())
    return whole + quotient(dividend - whole * divisor, divisor);

  const auto [entry, isNew] = quotients_.try_emplace({dividend, divisor}, unknowns_.size());
  if (isNew)
    unknowns_.push_back({bounds, dividend, divisor});
  return {{{entry->second}, Integer(1)}};
}

} // namespace wavecheck
