#include "semantics/solver/encode.h"

namespace wavecheck {
namespace {

/// One format's numbers, as bits and in Z3's theory of floats. Whatever needs no rounding stays in bits.
class FloatEncoder {
public:
  FloatEncoder(z3::context& context, Format format) : c_(context), format_(format), width_(widthOf(format)) {}

  z3::expr pattern(uint64_t bits) const { return c_.bv_val(bits, width_); }
  z3::expr magnitude(const z3::expr& bits) const { return bits & pattern(signMask(format_) - 1); }
  z3::expr sign(const z3::expr& bits) const { return bits & pattern(signMask(format_)); }
  z3::expr isNaN(const z3::expr& bits) const {
    return z3::ugt(magnitude(bits), pattern(infinityBits(format_)));
  }
  z3::expr isBelowNormal(const z3::expr& bits) const {
    return z3::ult(magnitude(bits), pattern(leastNormalBits(format_)));
  }
  z3::expr flush(const z3::expr& bits) const { return z3::ite(isBelowNormal(bits), sign(bits), bits); }
  z3::expr bothZero(const z3::expr& a, const z3::expr& b) const { return magnitude(a | b) == pattern(0); }

  /// The total order in which -0 is below +0.
  z3::expr below(const z3::expr& a, const z3::expr& b) const { return z3::ite(a < 0 && b < 0, b < a, a < b); }

  z3::expr extreme(bool least, const z3::expr& a, const z3::expr& b) const {
    const z3::expr chosen = z3::ite(isNaN(a) || (!isNaN(b) && (least ? below(b, a) : below(a, b))), b, a);
    return z3::ite(isNaN(chosen), pattern(canonicalNaNBits(format_)), chosen);
  }

  z3::expr asNaN(const z3::expr& bits) const {
    const z3::expr empty = (bits & pattern(leastNormalBits(format_) - 1)) == pattern(0);
    return bits | z3::ite(empty, pattern(infinityBits(format_) | 1), pattern(infinityBits(format_)));
  }

  z3::sort sort(unsigned moreExponentBits = 0) const {
    return c_.fpa_sort(exponentBits(format_) + moreExponentBits, fractionBits(format_) + 1);
  }
  z3::expr wrap(Z3_ast ast) const { return z3::to_expr(c_, ast); }
  z3::expr number(const z3::expr& bits) const { return wrap(Z3_mk_fpa_to_fp_bv(c_, bits, sort())); }
  z3::expr bitsOf(const z3::expr& number) const {
    return z3::ite(wrap(Z3_mk_fpa_is_nan(c_, number)), pattern(canonicalNaNBits(format_)),
                   wrap(Z3_mk_fpa_to_ieee_bv(c_, number)));
  }

  z3::expr mode(Rounding rounding) const {
    switch (rounding) {
    case Rounding::NearestEven: return wrap(Z3_mk_fpa_rne(c_));
    case Rounding::Up: return wrap(Z3_mk_fpa_rtp(c_));
    case Rounding::Down: return wrap(Z3_mk_fpa_rtn(c_));
    case Rounding::TowardZero: return wrap(Z3_mk_fpa_rtz(c_));
    case Rounding::NearestAway: break;
    }
    return wrap(Z3_mk_fpa_rna(c_));
  }

  z3::expr convert(const z3::expr& number, const z3::sort& to,
                   Rounding rounding = Rounding::NearestEven) const {
    return z3::eq(number.get_sort(), to) ? number
                                         : wrap(Z3_mk_fpa_to_fp_float(c_, mode(rounding), number, to));
  }

  /// A format with this one's precision, in which no scaling here overflows or underflows.
  z3::sort roomySort() const { return c_.fpa_sort(15, fractionBits(format_) + 1); }

  /// Scales a number of roomySort by adding to its exponent field.
  z3::expr scale(const z3::expr& roomy, const z3::expr& exponent) const {
    const z3::expr bits = wrap(Z3_mk_fpa_to_ieee_bv(c_, roomy));
    const z3::expr step = z3::concat(exponent.extract(15, 0), c_.bv_val(0, fractionBits(format_)));
    return z3::ite(wrap(Z3_mk_fpa_is_normal(c_, roomy)),
                   wrap(Z3_mk_fpa_to_fp_bv(c_, bits + step, roomySort())), roomy);
  }

  /// The operator's result, rounded once to `to`, which has this format's precision.
  z3::expr rounded(Term term, const std::vector<z3::expr>& in, const z3::sort& to, Rounding rounding) const {
    const FloatDetail detail = FloatDetail::unpack(term.detail());
    const z3::expr rm = mode(rounding);
    const auto operand = [&](size_t i) { return convert(number(in[i]), to); };
    switch (term.op()) {
    case Op::FAdd: return wrap(Z3_mk_fpa_add(c_, rm, operand(0), operand(1)));
    case Op::FMul: return wrap(Z3_mk_fpa_mul(c_, rm, operand(0), operand(1)));
    case Op::FDiv: return wrap(Z3_mk_fpa_div(c_, rm, operand(0), operand(1)));
    case Op::FSqrt: return wrap(Z3_mk_fpa_sqrt(c_, rm, operand(0)));
    case Op::FRoundToIntegral: return wrap(Z3_mk_fpa_round_to_integral(c_, rm, operand(0)));
    case Op::FConvert: return convert(FloatEncoder(c_, detail.from).number(in[0]), to, rounding);
    case Op::FScale: {
      const z3::expr bounded =
          z3::ite(in[1] > 4000, c_.bv_val(4000, 32), z3::ite(in[1] < -4000, c_.bv_val(-4000, 32), in[1]));
      return convert(scale(convert(number(in[0]), roomySort()), bounded), to, rounding);
    }
    default: return fused(in, detail.scale, to, rounding);
    }
  }

  z3::expr toInteger(const z3::expr& bits, unsigned width, bool isSigned) const;
  z3::expr fromInteger(const z3::expr& value, bool isSigned, Rounding rounding) const;

private:
  z3::expr fused(const std::vector<z3::expr>& in, int exponent, const z3::sort& to, Rounding rounding) const;

  z3::context& c_;
  Format format_;
  unsigned width_;
};

/// Z3's fma cannot scale before it rounds, so this adds to an exact product and rounds to odd.
z3::expr FloatEncoder::fused(const std::vector<z3::expr>& in, int exponent, const z3::sort& to,
                             Rounding rounding) const {
  const unsigned precision = 2 * (fractionBits(format_) + 1) + 2;
  const z3::sort wide =
      c_.fpa_sort(exponent != 0 ? 15 : std::max(exponentBits(format_) + 2, to.fpa_ebits()), precision);
  const auto operand = [&](size_t i) { return convert(number(in[i]), wide); };
  const z3::expr product = wrap(Z3_mk_fpa_mul(c_, mode(Rounding::NearestEven), operand(0), operand(1)));
  const auto sum = [&](Rounding direction) {
    return wrap(Z3_mk_fpa_add(c_, mode(direction), product, operand(2)));
  };
  const z3::expr up = sum(Rounding::Up), down = sum(Rounding::Down);
  const z3::expr upIsOdd = wrap(Z3_mk_fpa_to_ieee_bv(c_, up)).extract(0, 0) == 1;
  const z3::expr exact = wrap(Z3_mk_fpa_eq(c_, up, down));
  z3::expr odd = z3::ite(z3::ite(exact, c_.bool_val(rounding != Rounding::Down), upIsOdd), up, down);
  if (exponent != 0) {
    const z3::expr bits = wrap(Z3_mk_fpa_to_ieee_bv(c_, odd));
    const z3::expr step = z3::concat(c_.bv_val(exponent, 16), c_.bv_val(0, precision - 1));
    odd = z3::ite(wrap(Z3_mk_fpa_is_normal(c_, odd)), wrap(Z3_mk_fpa_to_fp_bv(c_, bits + step, wide)), odd);
  }
  return convert(odd, to, rounding);
}

z3::expr FloatEncoder::toInteger(const z3::expr& bits, unsigned width, bool isSigned) const {
  const unsigned fraction = fractionBits(format_), room = width + fraction + 1;
  const z3::expr field = z3::zext(bits.extract(width_ - 2, fraction), room - exponentBits(format_));
  const z3::expr exponent = field - c_.bv_val(exponentBias(format_), room);
  const z3::expr significand = z3::concat(c_.bv_val(1, width + 1), bits.extract(fraction - 1, 0));
  const z3::expr whole = z3::shl(significand, exponent).extract(fraction + width - 1, fraction);
  const z3::expr negative = bits < 0, zero = c_.bv_val(0, width);
  const z3::expr tooLarge = exponent >= c_.bv_val(isSigned ? width - 1 : width, room) ||
                            magnitude(bits) == pattern(infinityBits(format_));
  const z3::expr least = z3::concat(c_.bv_val(1, 1), c_.bv_val(0, width - 1));
  const z3::expr value =
      isSigned ? z3::ite(tooLarge, z3::ite(negative, least, ~least), z3::ite(negative, -whole, whole))
               : z3::ite(negative, zero, z3::ite(tooLarge, ~zero, whole));
  return z3::ite(isNaN(bits) || exponent < 0, zero, value);
}

z3::expr FloatEncoder::fromInteger(const z3::expr& value, bool isSigned, Rounding rounding) const {
  // The first step rounds, and the second only narrows the range, which a very wide integer can exceed.
  const z3::expr roomy = wrap(isSigned ? Z3_mk_fpa_to_fp_signed(c_, mode(rounding), value, roomySort())
                                       : Z3_mk_fpa_to_fp_unsigned(c_, mode(rounding), value, roomySort()));
  return wrap(Z3_mk_fpa_to_ieee_bv(c_, convert(roomy, sort(), rounding)));
}

} // namespace

z3::expr encodeFloat(Term term, const std::vector<z3::expr>& in) {
  const FloatDetail detail = FloatDetail::unpack(term.detail());
  const FloatEncoder f(in[0].ctx(), detail.format);
  switch (term.op()) {
  case Op::IsNaN: return f.isNaN(in[0]);
  case Op::Flush: return f.flush(in[0]);
  case Op::WithNaN: return z3::ite(f.isNaN(in[0]), f.asNaN(in[1]), in[0]);
  case Op::FLess:
    return !f.isNaN(in[0]) && !f.isNaN(in[1]) && !f.bothZero(in[0], in[1]) && f.below(in[0], in[1]);
  case Op::FEqual: return !f.isNaN(in[0]) && (in[0] == in[1] || f.bothZero(in[0], in[1]));
  case Op::FMin:
  case Op::FMax: return f.extreme(term.is(Op::FMin), in[0], in[1]);
  case Op::ToSigned:
  case Op::ToUnsigned: return f.toInteger(in[0], term.width(), term.is(Op::ToSigned));
  case Op::FromSigned:
  case Op::FromUnsigned: return f.fromInteger(in[0], term.is(Op::FromSigned), detail.mode.rounding);
  default: break;
  }
  z3::expr kept = f.bitsOf(f.rounded(term, in, f.sort(), detail.mode.rounding));
  if (detail.mode.underflow == Underflow::Keep)
    return kept;
  // A sum that is tiny is exact, and a root is never tiny, so their rounded result tells.
  if (term.is(Op::FAdd) || term.is(Op::FSqrt))
    return f.flush(kept);
  const Rounding judged =
      detail.mode.underflow == Underflow::FlushBeforeRounding ? Rounding::TowardZero : detail.mode.rounding;
  const z3::expr unbounded = f.rounded(term, in, f.sort(2), judged);
  const z3::expr tiny = f.isBelowNormal(f.bitsOf(f.convert(unbounded, f.sort(), Rounding::TowardZero)));
  return z3::ite(tiny, f.sign(kept), kept);
}

} // namespace wavecheck
