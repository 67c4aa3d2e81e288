#include "semantics/term/float_math.h"

#include "semantics/term/host_float.h"

#include <cmath>
#include <numbers>

namespace wavecheck {
namespace {

/// Folding into a quarter turn is exact, so that the zeros and ones come out exactly.
template <typename Real>
Real sinOfTurns(Real turns) {
  if (turns == 0)
    return turns;
  Real folded = turns - std::rint(turns);
  if (std::fabs(folded) > Real(0.25))
    folded = std::copysign(Real(0.5), folded) - folded;
  return std::sin(2 * std::numbers::pi_v<Real> * folded);
}

template <typename Real>
Real cosOfTurns(Real turns) {
  return sinOfTurns(Real(0.25) - std::fabs(turns - std::rint(turns)));
}

template <typename Real>
Real evaluate(MathFunction function, Real a, Real b) {
  switch (function) {
  case MathFunction::Rcp: return 1 / a;
  case MathFunction::Rsq: return 1 / std::sqrt(a);
  case MathFunction::Sqrt: return std::sqrt(a);
  case MathFunction::Exp2: return std::exp2(a);
  case MathFunction::Log2: return std::log2(a);
  case MathFunction::SinTurns: return sinOfTurns(a);
  case MathFunction::CosTurns: return cosOfTurns(a);
  case MathFunction::Exp: return std::exp(a);
  case MathFunction::Exp10: return std::pow(Real(10), a);
  case MathFunction::Log: return std::log(a);
  case MathFunction::Log10: return std::log10(a);
  case MathFunction::Sin: return std::sin(a);
  case MathFunction::Cos: return std::cos(a);
  case MathFunction::Pow: break;
  }
  // C gives 1 for these whatever the other operand is, but its libraries make an exception of sNaN.
  return a == 1 || b == 0 ? 1 : std::pow(a, b);
}

} // namespace

uint64_t roundedBits(Format format, double number) {
  return forFormat(format, [&]<Format F>() -> uint64_t { return HostFloat<F>::encodeDouble(number); });
}

double valueOfBits(Format format, uint64_t bits) {
  return forFormat(format, [&]<Format F>() -> double { return HostFloat<F>::decode(bits); });
}

uint64_t mathBits(MathFunction function, Format format, uint64_t a, uint64_t b) {
  const double x = valueOfBits(format, a), y = valueOfBits(format, b);
  const bool doubleSuffices =
      format != Format::Double || function == MathFunction::Rcp || function == MathFunction::Sqrt;
  return roundedBits(format, doubleSuffices ? evaluate(function, x, y)
                                            : double(evaluate<long double>(function, x, y)));
}

} // namespace wavecheck
