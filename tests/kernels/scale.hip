// A kernel with a C++ name and a call. OFFSET comes from the command line.
#include "spellings.h"

static __attribute__((device, noinline)) int scaled(int value) { return value * 3 + OFFSET; }

KERNEL void scale(const int* in, int* out) { out[ID] = scaled(in[ID]); }
