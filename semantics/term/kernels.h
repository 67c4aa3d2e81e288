#pragma once

#include "semantics/term/float_format.h"
#include "semantics/term/simd.h"

namespace wavecheck {

/// The planes of one operation. No output is also an input.
struct KernelCall {
  const uint32_t* in[6];
  uint32_t* out[2];
  size_t entries;
  uint32_t parameter;
};

using Kernel = void (*)(const KernelCall&);

/// Operations on single planes, named a, b, c and d; p is the parameter.
enum class WordKernel {
  And,
  Or,
  Xor,
  XorParameter, ///< a ^ p
  Add,
  Sub,
  Mul,          ///< Masked by p.
  Div,          ///< Masked by p.
  AddWithCarry, ///< a + b + c, and the carry.
  MulAdd,       ///< Both words of a * b + c + d.
  Shl,
  LShr,
  AShr, ///< At width p.
  Shl64,
  LShr64,
  Div64,   ///< {b, a} and {d, c}, to two words.
  Field,   ///< p >> 8 bits of {b, a}, from bit p & 31 up.
  Deposit, ///< a | b << p
  Spread,  ///< The bit a as all ones or zeros, masked by p.
  Select,  ///< a ? b : c
  Equal,   ///< a == b && c
  Less,    ///< a < b, or c if they are equal.
  Popcount,
  LeadingZeros,
  TrailingZeros,
  Reverse, ///< At width p.
  // With a wave size of p, and `entries` counting lanes:
  Broadcast,
  LaneBit,
  Ballot,
  Shuffle,  ///< a in lane b, for a per-lane b.
  ReadLane, ///< The same for a per-wave b, with a per-wave result.
};

Kernel wordKernel(InstructionSet set, WordKernel kernel);

/// A float operator that keeps denormal results. Each operand takes two inputs, of which a narrow one uses
/// the first. `integerWidth` is for conversions. Gives null where only the scalar form will do.
Kernel floatKernel(InstructionSet set, Op op, const FloatDetail& detail, unsigned integerWidth);

} // namespace wavecheck
