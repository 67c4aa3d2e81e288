#include "semantics/term/float_math.h"
#include "semantics/term/host_float.h"
#include "semantics/term/kernel_loops.h"

#include <algorithm>
#include <cmath>

namespace wavecheck {
namespace {

/// a + b, rounded to odd: the error of the sum is recovered exactly, as in Knuth's two-sum.
template <typename Real, typename Bits>
[[gnu::always_inline]] inline Real sumToOdd(Real a, Real b) {
  const Real sum = a + b;
  const Real fromB = sum - a;
  const Real error = (a - (sum - fromB)) + (b - fromB);
  const Bits inexact = error < 0 || error > 0 ? 1 : 0;
  const Bits tooFar = (error < 0) != (sum < 0) ? inexact : 0;
  return std::bit_cast<Real>((std::bit_cast<Bits>(sum) - tooFar) | inexact);
}

template <Format F>
struct Kernels {
  using Host = HostFloat<F>;
  using Bits = typename Host::Bits;
  using Real = typename Host::Real;
  static constexpr Bits sign = signMask(F);
  static constexpr Bits infinity = infinityBits(F);

  [[gnu::always_inline]] static Bits bits(Entry x, unsigned operand) {
    return Bits(widthOf(F) == 64 ? x.pair(2 * operand) : x[2 * operand]);
  }
  [[gnu::always_inline]] static Real real(Entry x, unsigned operand) {
    return Host::decode(bits(x, operand));
  }
  [[gnu::always_inline]] static bool isNaN(Bits value) {
    return std::make_signed_t<Bits>(value & ~sign) > std::make_signed_t<Bits>(infinity);
  }

  [[gnu::always_inline]] static Bits fused(Entry x) {
    if constexpr (F == Format::Half)
      return Host::encode(sumToOdd<float, uint32_t>(real(x, 0) * real(x, 1), real(x, 2)));
    else if constexpr (F == Format::BFloat)
      return Host::encodeDouble(sumToOdd<double, uint64_t>(double(real(x, 0)) * real(x, 1), real(x, 2)));
    else
      return Host::encode(std::fma(real(x, 0), real(x, 1), real(x, 2)));
  }

  [[gnu::always_inline]] static float fusedUpward(float a, float b, float c) {
    const double sum = sumToOdd<double, uint64_t>(double(a) * b, c);
    const auto nearest = float(sum);
    const int32_t step = nearest < sum ? (sum > 0 ? 1 : -1) : 0;
    return std::bit_cast<float>(std::bit_cast<int32_t>(nearest) + step);
  }

  [[gnu::always_inline]] static double powerOfTwo(int32_t exponent) {
    return std::bit_cast<double>(uint64_t(std::clamp(exponent, -400, 400) + 1023) << 52);
  }

  template <bool Least>
  [[gnu::always_inline]] static Bits leastOrGreatest(Entry x) {
    const Bits a = bits(x, 0), b = bits(x, 1);
    const auto rank = [](Bits value) { return value & sign ? ~value & (sign - 1) : value | sign; };
    const Bits chosen = isNaN(a) || (!isNaN(b) && (rank(b) < rank(a)) == Least) ? b : a;
    return isNaN(chosen) ? Bits(canonicalNaNBits(F)) : chosen;
  }

  template <typename Integer>
  [[gnu::always_inline]] static auto saturated(Entry x) {
    using Limits = std::numeric_limits<Integer>;
    const Real value = real(x, 0);
    const bool high = value >= Real(Integer{1} << (Limits::digits - 1)) * 2,
               low = value <= Real(Limits::min());
    const auto inRange = Integer(high || low || std::isnan(value) ? 0 : value);
    return std::make_unsigned_t<Integer>(high ? Limits::max() : low ? Limits::min() : inRange);
  }

  static Kernel toIntegral(InstructionSet set, Rounding direction) {
    const auto each = [set](auto body) { return elementwise(set, body); };
    switch (direction) {
    case Rounding::NearestEven: return each([](Entry x) { return Host::encode(std::rint(real(x, 0))); });
    case Rounding::Up: return each([](Entry x) { return Host::encode(std::ceil(real(x, 0))); });
    case Rounding::Down: return each([](Entry x) { return Host::encode(std::floor(real(x, 0))); });
    case Rounding::TowardZero: return each([](Entry x) { return Host::encode(std::trunc(real(x, 0))); });
    case Rounding::NearestAway: break;
    }
    return each([](Entry x) { return Host::encode(std::round(real(x, 0))); });
  }

  template <Format From>
  static Kernel conversion(InstructionSet set, Rounding rounding) {
    if (rounding == Rounding::NearestEven)
      return elementwise(set, [](Entry x) {
        if constexpr (From == Format::Double)
          return Host::encodeDouble(Kernels<From>::real(x, 0));
        else
          return Host::encode(Kernels<From>::real(x, 0));
      });
    if constexpr (From == Format::Single && F == Format::Half) {
      if (rounding == Rounding::TowardZero)
        return elementwise(set, [](Entry x) {
          const Bits nearest = Host::encode(Kernels<From>::real(x, 0));
          return nearest - Bits(std::fabs(Host::decode(nearest)) > std::fabs(Kernels<From>::real(x, 0)));
        });
    }
    return nullptr;
  }

  static Kernel withIntegers(InstructionSet set, Op op, unsigned width) {
    const auto each = [set](auto body) { return elementwise(set, body); };
    if constexpr (widthOf(F) > 16) {
      if (width == 32 || width == 64) {
        const bool wide = width == 64;
        switch (op) {
        case Op::FromSigned:
          return wide ? each([](Entry x) { return Host::encode(Real(int64_t(x.pair(0)))); })
                      : each([](Entry x) { return Host::encode(Real(int32_t(x[0]))); });
        case Op::FromUnsigned:
          return wide ? each([](Entry x) { return Host::encode(Real(x.pair(0))); })
                      : each([](Entry x) { return Host::encode(Real(x[0])); });
        case Op::ToSigned:
          return wide ? each([](Entry x) { return saturated<int64_t>(x); })
                      : each([](Entry x) { return saturated<int32_t>(x); });
        default:
          return wide ? each([](Entry x) { return saturated<uint64_t>(x); })
                      : each([](Entry x) { return saturated<uint32_t>(x); });
        }
      }
    }
    return nullptr;
  }

  static Kernel math(InstructionSet set, MathFunction function) {
    if (function == MathFunction::Rcp)
      return elementwise(set, [](Entry x) { return Host::encode(1 / real(x, 0)); });
    if (function == MathFunction::Sqrt)
      return elementwise(set, [](Entry x) { return Host::encode(std::sqrt(real(x, 0))); });
    return elementwise(InstructionSet::Portable, [](Entry x) {
      return Bits(mathBits(FloatDetail::unpack(x.parameter()).function, F, bits(x, 0), bits(x, 1)));
    });
  }

  static Kernel scaling(InstructionSet set, Op op) {
    if constexpr (F == Format::Double) {
      return op == Op::FScale
                 ? elementwise(set,
                               [](Entry x) { return Host::encode(std::ldexp(real(x, 0), int32_t(x[2]))); })
                 : nullptr;
    } else {
      if (op == Op::FScale)
        return elementwise(
            set, [](Entry x) { return Host::encodeDouble(real(x, 0) * powerOfTwo(int32_t(x[2]))); });
      return elementwise(set, [](Entry x) {
        const double sum = sumToOdd<double, uint64_t>(double(real(x, 0)) * real(x, 1), real(x, 2));
        return Host::encodeDouble(sum * powerOfTwo(FloatDetail::unpack(x.parameter()).scale));
      });
    }
  }

  // The 16-bit formats go through f32, which rounds a sum, product, quotient or root as one rounding would.
  static Kernel find(InstructionSet set, Op op, const FloatDetail& detail, unsigned integerWidth) {
    const auto each = [set](auto body) { return elementwise(set, body); };
    if (op == Op::FRoundToIntegral)
      return toIntegral(set, detail.mode.rounding);
    if (op == Op::FConvert)
      return forFormat(detail.from,
                       [&]<Format From>() { return conversion<From>(set, detail.mode.rounding); });
    if constexpr (F == Format::Single) {
      // A dot product rounds both ways, to tell whether it is exact.
      if (op == Op::Fma && detail.scale == 0 && detail.mode.rounding == Rounding::Up)
        return each([](Entry x) { return Host::encode(fusedUpward(real(x, 0), real(x, 1), real(x, 2))); });
      if (op == Op::Fma && detail.scale == 0 && detail.mode.rounding == Rounding::Down)
        return each([](Entry x) { return Host::encode(-fusedUpward(-real(x, 0), real(x, 1), -real(x, 2))); });
    }
    if (detail.mode.rounding != Rounding::NearestEven)
      return nullptr;
    switch (op) {
    case Op::FAdd: return each([](Entry x) { return Host::encode(real(x, 0) + real(x, 1)); });
    case Op::FMul: return each([](Entry x) { return Host::encode(real(x, 0) * real(x, 1)); });
    case Op::FDiv: return each([](Entry x) { return Host::encode(real(x, 0) / real(x, 1)); });
    case Op::FRem: return each([](Entry x) { return Host::encode(std::fmod(real(x, 0), real(x, 1))); });
    case Op::Fma: return detail.scale == 0 ? each([](Entry x) { return fused(x); }) : scaling(set, op);
    case Op::FScale: return scaling(set, op);
    case Op::FSqrt: return math(set, MathFunction::Sqrt);
    case Op::Math: return math(set, detail.function);
    case Op::FMin: return each([](Entry x) { return leastOrGreatest<true>(x); });
    case Op::FMax: return each([](Entry x) { return leastOrGreatest<false>(x); });
    case Op::FLess: return each([](Entry x) { return uint32_t(real(x, 0) < real(x, 1)); });
    case Op::FEqual: return each([](Entry x) { return uint32_t(real(x, 0) == real(x, 1)); });
    case Op::IsNaN: return each([](Entry x) { return uint32_t(isNaN(bits(x, 0))); });
    case Op::Flush:
      return each([](Entry x) { return bits(x, 0) & (bits(x, 0) & infinity ? ~Bits{0} : sign); });
    case Op::WithNaN:
      return each([](Entry x) {
        const Bits nan = bits(x, 1) | infinity | Bits((bits(x, 1) & Bits(leastNormalBits(F) - 1)) == 0);
        return isNaN(bits(x, 0)) ? nan : bits(x, 0);
      });
    default: return withIntegers(set, op, integerWidth);
    }
  }
};

} // namespace

Kernel floatKernel(InstructionSet set, Op op, const FloatDetail& detail, unsigned integerWidth) {
  return forFormat(detail.format,
                   [&]<Format F>() { return Kernels<F>::find(set, op, detail, integerWidth); });
}

} // namespace wavecheck
