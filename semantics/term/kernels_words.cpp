#include "semantics/term/kernel_loops.h"

#include <algorithm>
#include <bit>

namespace wavecheck {
namespace {

[[gnu::always_inline]] inline uint32_t lowBits(uint32_t width) { return ~0U >> (32 - width); }

[[gnu::always_inline]] inline void broadcast(const KernelCall& call) {
  for (size_t first = 0, wave = 0; first < call.entries; first += call.parameter, ++wave)
    std::fill_n(call.out[0] + first, call.parameter, call.in[0][wave]);
}

[[gnu::always_inline]] inline void laneBits(const KernelCall& call) {
  for (size_t first = 0, wave = 0; first < call.entries; ++wave) {
    for (unsigned word = 0; word < call.parameter / 32; ++word, first += 32) {
      const uint32_t mask = call.in[word][wave];
      uint32_t* out = call.out[0] + first;
      for (uint32_t lane = 0; lane < 32; ++lane)
        out[lane] = mask >> lane & 1;
    }
  }
}

[[gnu::always_inline]] inline void ballots(const KernelCall& call) {
  for (size_t first = 0, wave = 0; first < call.entries; ++wave) {
    for (unsigned word = 0; word < call.parameter / 32; ++word, first += 32) {
      uint32_t mask = 0;
      for (uint32_t lane = 0; lane < 32; ++lane)
        mask |= call.in[0][first + lane] << lane;
      call.out[word][wave] = mask;
    }
  }
}

void shuffle(const KernelCall& call) {
  for (size_t i = 0; i < call.entries; ++i)
    call.out[0][i] = call.in[0][(i & ~size_t{call.parameter - 1}) + call.in[1][i]];
}

void readLanes(const KernelCall& call) {
  for (size_t first = 0, wave = 0; first < call.entries; first += call.parameter, ++wave)
    call.out[0][wave] = call.in[0][first + call.in[1][wave]];
}

} // namespace

Kernel wordKernel(InstructionSet set, WordKernel kernel) {
  using K = WordKernel;
  const auto each = [set](auto body) { return elementwise(set, body); };
  switch (kernel) {
  case K::And: return each([](Entry x) { return x[0] & x[1]; });
  case K::Or: return each([](Entry x) { return x[0] | x[1]; });
  case K::Xor: return each([](Entry x) { return x[0] ^ x[1]; });
  case K::XorParameter: return each([](Entry x) { return x[0] ^ x.parameter(); });
  case K::Add: return each([](Entry x) { return (x[0] + x[1]) & x.parameter(); });
  case K::Sub: return each([](Entry x) { return (x[0] - x[1]) & x.parameter(); });
  case K::Mul: return each([](Entry x) { return x[0] * x[1] & x.parameter(); });
  case K::Div: // A quotient of words is never near enough to the next integer for f64 to round up to it.
    return each([](Entry x) {
      const auto quotient = uint32_t(double(x[0]) / double(x[1] | uint32_t(x[1] == 0)));
      return (quotient | -uint32_t(x[1] == 0)) & x.parameter();
    });
  case K::AddWithCarry: return each([](Entry x) { return uint64_t{x[0]} + x[1] + x[2]; });
  case K::MulAdd: return each([](Entry x) { return uint64_t{x[0]} * x[1] + x[2] + x[3]; });
  case K::Shl:
    return each([](Entry x) { return x[0] << (x[1] & 31) & lowBits(x.parameter()) & -uint32_t(x[1] < 32); });
  case K::LShr: return each([](Entry x) { return x[0] >> (x[1] & 31) & -uint32_t(x[1] < 32); });
  case K::AShr:
    return each([](Entry x) {
      const uint32_t spare = 32 - x.parameter();
      return uint32_t(int32_t(x[0] << spare) >> std::min(x[1], 31U)) >> spare;
    });
  case K::Shl64: return each([](Entry x) { return x.pair(0) << (x[2] & 63) & -uint64_t(x.pair(2) < 64); });
  case K::LShr64: return each([](Entry x) { return x.pair(0) >> (x[2] & 63) & -uint64_t(x.pair(2) < 64); });
  case K::Div64:
    return each([](Entry x) {
      return x.pair(0) / (x.pair(2) | uint64_t(x.pair(2) == 0)) | -uint64_t(x.pair(2) == 0);
    });
  case K::Field:
    return each([](Entry x) {
      const uint32_t from = x.parameter() & 31;
      return (x[0] >> from | x[1] << 1 << (31 - from)) & lowBits(x.parameter() >> 8);
    });
  case K::Deposit: return each([](Entry x) { return x[0] | x[1] << x.parameter(); });
  case K::Spread: return each([](Entry x) { return -x[0] & x.parameter(); });
  case K::Select: return each([](Entry x) { return x[2] ^ ((x[1] ^ x[2]) & -x[0]); });
  case K::Equal: return each([](Entry x) { return uint32_t(x[0] == x[1]) & x[2]; });
  case K::Less: return each([](Entry x) { return uint32_t(x[0] < x[1]) | (uint32_t(x[0] == x[1]) & x[2]); });
  case K::Popcount: return each([](Entry x) { return uint32_t(std::popcount(x[0])); });
  case K::LeadingZeros: return each([](Entry x) { return std::countl_zero(x[0]) - (32 - x.parameter()); });
  case K::TrailingZeros:
    return each([](Entry x) { return uint32_t(std::countr_zero(x[0] | ~lowBits(x.parameter()))); });
  case K::Reverse: return each([](Entry x) { return llvm::reverseBits(x[0]) >> (32 - x.parameter()); });
  case K::Broadcast: return compiledLoop<broadcast>(set);
  case K::LaneBit: return compiledLoop<laneBits>(set);
  case K::Ballot: return compiledLoop<ballots>(set);
  case K::Shuffle: return shuffle;
  case K::ReadLane: break;
  }
  return readLanes;
}

std::vector<InstructionSet> availableInstructionSets() {
  std::vector sets{InstructionSet::Portable};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
    sets.push_back(InstructionSet::Avx2);
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd"))
    sets.push_back(InstructionSet::Avx512);
#endif
  return sets;
}

InstructionSet bestInstructionSet() { return availableInstructionSets().back(); }

} // namespace wavecheck
