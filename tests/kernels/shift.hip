// LLVM 22 miscompiles this for gfx900: see cases/miscompiles/sdwa-ashr16-sign-fills-dword.ll.
#include "spellings.h"

extern "C" KERNEL void shift(const volatile short* in, unsigned* out) {
  out[ID] = (unsigned short)(in[ID] >> 8) + ID;
}
