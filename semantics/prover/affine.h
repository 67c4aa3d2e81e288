#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace wavecheck {

/// A real number as `centre + sum of parts[i] * u[i]`, give or take `rest`. Each unknown `u[i]` lies from -1
/// to 1, and numbers share them, so an error that is later subtracted cancels.
struct Affine {
  static constexpr unsigned unknowns = 16;
  /// Covers the rounding of the doubles that one operation here computes.
  static constexpr double slack = 0x1p-46;

  double centre = 0;
  std::array<double, unknowns> parts{};
  double rest = 0;

  static Affine between(double low, double high, unsigned unknown) {
    Affine number{.centre = (low + high) / 2, .rest = slack * (std::abs(low) + std::abs(high))};
    number.blur(std::abs(high - low) / 2, unknown);
    return number;
  }

  /// Adds an error of up to `bound`, as an unknown that it does not have yet.
  void blur(double bound, unsigned unknown) { (unknown < unknowns ? parts[unknown] : rest) += bound; }

  double radius() const {
    double sum = rest;
    for (const double part : parts)
      sum += std::abs(part);
    return sum;
  }
  double greatestSize() const { return std::abs(centre) + radius(); }
};

inline Affine operator+(Affine a, const Affine& b) {
  a.rest += b.rest + Affine::slack * (a.greatestSize() + b.greatestSize());
  a.centre += b.centre;
  for (unsigned i = 0; i < Affine::unknowns; ++i)
    a.parts[i] += b.parts[i];
  return a;
}

inline Affine operator-(Affine a) {
  a.centre = -a.centre;
  for (double& part : a.parts)
    part = -part;
  return a;
}

inline Affine operator*(const Affine& a, const Affine& b) {
  Affine product{.centre = a.centre * b.centre};
  for (unsigned i = 0; i < Affine::unknowns; ++i)
    product.parts[i] = a.parts[i] * b.centre + b.parts[i] * a.centre;
  product.rest = a.rest * std::abs(b.centre) + b.rest * std::abs(a.centre) + a.radius() * b.radius() +
                 Affine::slack * a.greatestSize() * b.greatestSize();
  return product;
}

} // namespace wavecheck
