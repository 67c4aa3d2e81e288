// Functions whose fast-math forms overflow or flush near the ends of the exponent range.
#include "common.h"

#define OF_PAIRS(name, Real, expression)                                                                     \
  KERNEL(64) void name(const Real* in, Real* out) {                                                          \
    SHARED Real tile[64];                                                                                    \
    tile[TID] = in[TID];                                                                                     \
    sync();                                                                                                  \
    Real x = tile[63 - TID], y = tile[TID ^ 1];                                                              \
    out[TID] = expression;                                                                                   \
  }

OF_PAIRS(silu, float, x / (1 + __builtin_expf(-x)))
OF_PAIRS(ratio, float, __builtin_expf(x) / __builtin_expf(y))
OF_PAIRS(root, float, __builtin_sqrtf(__builtin_expf(x) + __builtin_expf(y)))
OF_PAIRS(rest, float, __builtin_fmodf(__builtin_floorf(x), __builtin_floorf(y / 8)))
OF_PAIRS(byZero, double, x / __builtin_floor(y / 64))
