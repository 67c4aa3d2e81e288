#pragma once

#include "semantics/term/term.h"

#include <array>
#include <string_view>

// What is true of each operator. Nothing else may depend on the order of Op.
namespace wavecheck {

enum class OpTraits : uint16_t {
  None = 0,
  Commutes = 1 << 0, ///< In its first two operands.
  Integer = 1 << 1,
  Logic = 1 << 2, ///< Each bit of the result depends on that bit of the operands alone.
  Shift = 1 << 3,
  Float = 1 << 4,    ///< Its detail is a FloatDetail.
  Computes = 1 << 5, ///< Its result is a float as IEEE 754 defines it, with one NaN for all.
  Rounds = 1 << 6,   ///< Arithmetic from floats to a float, which may round.
  Inspects = 1 << 7, ///< It compares, tests or picks among floats, and does no arithmetic.
  FromInteger = 1 << 8,
  ToInteger = 1 << 9,
  Opaque = 1 << 10,       ///< A proof knows no formula for it, so it does not fold on constants.
  Surroundings = 1 << 11, ///< It looks at the lane's place, at other lanes or at memory.
  AcrossLanes = 1 << 12,  ///< It sees its operands in other lanes, of which one lane's facts say nothing.
};
constexpr OpTraits operator|(OpTraits a, OpTraits b) { return OpTraits(uint16_t(a) | uint16_t(b)); }

struct Operator {
  Op op;
  std::string_view name;
  OpTraits traits;
};

inline constexpr auto operators = [] {
  using enum OpTraits;
  return std::to_array<Operator>({
      {Op::Const, "const", None},
      {Op::Var, "var", None},
      {Op::Not, "not", Integer | Logic},
      {Op::And, "and", Integer | Logic | Commutes},
      {Op::Or, "or", Integer | Logic | Commutes},
      {Op::Xor, "xor", Integer | Logic | Commutes},
      {Op::Add, "add", Integer | Commutes},
      {Op::Sub, "sub", Integer},
      {Op::Mul, "mul", Integer | Commutes},
      {Op::UDiv, "udiv", Integer},
      {Op::Carry, "carry", Integer | Commutes},
      {Op::Shl, "shl", Integer | Shift},
      {Op::LShr, "lshr", Integer | Shift},
      {Op::AShr, "ashr", Integer | Shift},
      {Op::Concat, "concat", Integer},
      {Op::Extract, "extract", Integer},
      {Op::SExt, "sext", Integer},
      {Op::Ite, "ite", Integer},
      {Op::Eq, "eq", Integer | Commutes},
      {Op::Ult, "ult", Integer},
      {Op::Slt, "slt", Integer},
      {Op::Popcount, "popcount", Integer},
      {Op::LeadingZeros, "clz", Integer},
      {Op::TrailingZeros, "ctz", Integer},
      {Op::Reverse, "reverse", Integer},
      {Op::FAdd, "fadd", Float | Computes | Rounds | Commutes},
      {Op::FMul, "fmul", Float | Computes | Rounds | Commutes},
      {Op::FDiv, "fdiv", Float | Computes | Rounds},
      {Op::FRem, "frem", Float | Computes | Rounds},
      {Op::Fma, "fma", Float | Computes | Rounds | Commutes},
      {Op::FSqrt, "fsqrt", Float | Computes | Rounds},
      {Op::FScale, "fscale", Float | Computes | Rounds},
      {Op::FRoundToIntegral, "fround", Float | Computes | Rounds},
      {Op::FConvert, "fconvert", Float | Computes | Rounds},
      {Op::FMin, "fmin", Float | Computes | Inspects | Commutes},
      {Op::FMax, "fmax", Float | Computes | Inspects | Commutes},
      {Op::FromSigned, "fromsigned", Float | Computes | FromInteger},
      {Op::FromUnsigned, "fromunsigned", Float | Computes | FromInteger},
      {Op::ToSigned, "tosigned", Float | ToInteger},
      {Op::ToUnsigned, "tounsigned", Float | ToInteger},
      {Op::FLess, "fless", Float | Inspects},
      {Op::FEqual, "fequal", Float | Inspects | Commutes},
      {Op::IsNaN, "isnan", Float | Inspects},
      {Op::Flush, "flush", Float | Inspects},
      {Op::WithNaN, "withnan", Float | Inspects},
      {Op::Math, "math", Float},
      {Op::Mix, "mix", Opaque},
      {Op::LaneId, "laneid", Opaque | Surroundings},
      {Op::LaneBit, "lanebit", Opaque | Surroundings},
      {Op::Ballot, "ballot", Opaque | Surroundings | AcrossLanes},
      {Op::ReadLane, "readlane", Opaque | Surroundings | AcrossLanes},
      {Op::Matrix, "matrix", Opaque | Surroundings | AcrossLanes},
      {Op::InitialByte, "initialbyte", Opaque | Surroundings},
  });
}();

static_assert(
    [] {
      size_t index = 0;
      for (const Operator& each : operators)
        if (size_t(each.op) != index++)
          return false;
      return index == size_t(Op::InitialByte) + 1;
    }(),
    "The table needs a row for each Op, in its order");

constexpr std::string_view nameOf(Op op) { return operators[size_t(op)].name; }

/// Whether it has any of them.
constexpr bool hasTrait(Op op, OpTraits any) {
  return (uint16_t(operators[size_t(op)].traits) & uint16_t(any)) != 0;
}
inline bool hasTrait(Term term, OpTraits any) { return hasTrait(term.op(), any); }

/// Whether it flips the top bit of `term[0]`, which negates a float.
inline bool isNegation(Term term) {
  return term.is(Op::Xor) && term[1].isConstant() && term[1].value().isSignMask();
}

} // namespace wavecheck
