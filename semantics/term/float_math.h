#pragma once

#include "semantics/term/float_format.h"

namespace wavecheck {

/// `number`, rounded to nearest in `format`.
uint64_t roundedBits(Format format, double number);
/// The exact value of a bit pattern.
double valueOfBits(Format format, uint64_t bits);
/// Op::Math. The C library computes it in a wider format, so a result very near a tie may round wrongly.
uint64_t mathBits(MathFunction function, Format format, uint64_t a, uint64_t b);

} // namespace wavecheck
