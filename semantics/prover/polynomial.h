#pragma once

#include <llvm/ADT/DynamicAPInt.h>
#include <llvm/ADT/SmallVector.h>

#include <map>
#include <vector>

namespace wavecheck {

using Integer = llvm::DynamicAPInt;

Integer powerOfTwo(unsigned exponent);

/// A product of unknowns, by their indices in order. The empty one is 1.
using Monomial = llvm::SmallVector<unsigned, 3>;
/// No coefficient is zero.
using Polynomial = std::map<Monomial, Integer>;

Polynomial constantPolynomial(const Integer& value);
Polynomial operator+(Polynomial a, const Polynomial& b);
Polynomial operator-(Polynomial a, const Polynomial& b);
Polynomial operator*(Polynomial a, const Integer& factor);

/// Exact arithmetic on integers, with bounded unknowns and floor division by constants. Each quotient is an
/// unknown too, put in a normal form first, so that different ways of carrying give equal polynomials.
class PolynomialRing {
public:
  /// Past this much work, quotients are no longer put in normal form, and the caller should give up.
  bool isExhausted() const { return work_ > mostWork; }

  /// A new unknown from 0 to `greatest`.
  Polynomial unknown(const Integer& greatest);
  Polynomial product(const Polynomial& a, const Polynomial& b) const;
  /// floor(dividend / divisor), for a positive divisor.
  Polynomial quotient(const Polynomial& dividend, const Integer& divisor);
  Polynomial remainder(const Polynomial& dividend, const Integer& divisor) {
    return dividend - quotient(dividend, divisor) * divisor;
  }

private:
  static constexpr size_t mostWork = 8'000;

  struct Range {
    Integer least, greatest;
  };
  struct Unknown {
    Range range;
    Polynomial dividend; ///< Empty unless it is a quotient.
    Integer divisor;
  };

  Range rangeOf(const Polynomial& polynomial) const;
  std::optional<Polynomial> withoutNestedQuotient(const Polynomial& dividend, const Integer& divisor);
  std::optional<Polynomial> withoutLowDigits(const Polynomial& dividend, const Integer& divisor);
  std::optional<Polynomial> withoutReciprocal(const Polynomial& dividend, const Integer& divisor);

  std::vector<Unknown> unknowns_;
  size_t work_ = 0; ///< Monomials divided.
  std::map<std::pair<Polynomial, Integer>, unsigned> quotients_;
};

} // namespace wavecheck
