#pragma once

#include "semantics/term/kernels.h"

#include <llvm/Support/Compiler.h>

// Each kernel is a plain loop, compiled once for each instruction set and left to the vectoriser.

#if LLVM_ADDRESS_SANITIZER_BUILD
// A loop's temporaries then stay in memory, which its iterations share.
#define WAVECHECK_INDEPENDENT
#elif defined(__clang__)
// Some kernels call the C library, and so stay scalar.
#pragma clang diagnostic ignored "-Wpass-failed"
#define WAVECHECK_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define WAVECHECK_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace wavecheck {

/// One position in a call's planes.
struct Entry {
  const KernelCall& call;
  size_t index;

  [[gnu::always_inline]] uint32_t operator[](unsigned input) const { return call.in[input][index]; }
  [[gnu::always_inline]] uint64_t pair(unsigned input) const {
    return (*this)[input] | uint64_t{(*this)[input + 1]} << 32;
  }
  [[gnu::always_inline]] uint32_t parameter() const { return call.parameter; }
};

/// Stores `Body(entry)` at each position: in two planes if it has 64 bits.
template <auto Body>
[[gnu::always_inline]] inline void forEachEntry(const KernelCall& shared) {
  const KernelCall call = shared;
  WAVECHECK_INDEPENDENT
  for (size_t i = 0; i < call.entries; ++i) {
    const auto result = Body(Entry{call, i});
    call.out[0][i] = uint32_t(result);
    if constexpr (sizeof(result) == 8)
      call.out[1][i] = uint32_t(result >> 32);
  }
}

template <auto Loop>
[[gnu::flatten]] void portableLoop(const KernelCall& call) {
  Loop(call);
}

#if defined(__x86_64__)
template <auto Loop>
[[gnu::flatten, gnu::target("avx2,fma,f16c,bmi2,lzcnt,popcnt")]] void avx2Loop(const KernelCall& call) {
  Loop(call);
}
template <auto Loop>
[[gnu::flatten, gnu::target("avx512f,avx512vl,avx512dq,avx512bw,avx512cd,fma,f16c")]] void
avx512Loop(const KernelCall& call) {
  Loop(call);
}
#endif

template <auto Loop>
Kernel compiledLoop([[maybe_unused]] InstructionSet set) {
#if defined(__x86_64__)
  if (set == InstructionSet::Avx2)
    return avx2Loop<Loop>;
  if (set == InstructionSet::Avx512)
    return avx512Loop<Loop>;
#endif
  return portableLoop<Loop>;
}

template <typename Body>
Kernel elementwise(InstructionSet set, Body /*body*/) {
  return compiledLoop<forEachEntry<Body{}>>(set);
}

} // namespace wavecheck
