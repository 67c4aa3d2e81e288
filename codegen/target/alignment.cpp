#include "codegen/target/alignment.h"

#include <algorithm>
#include <bit>

namespace wavecheck {
namespace {

unsigned upToWord(unsigned bytes) { return std::bit_floor(std::min(bytes, 4U)); }

} // namespace

unsigned globalAlignment(const Target& target, unsigned bytes) {
  return target.has("unaligned-buffer-access") && target.has("unaligned-access-mode") ? 1 : upToWord(bytes);
}

unsigned ldsAlignment(const Target& target, unsigned bytes) {
  return target.has("unaligned-ds-access") && target.has("unaligned-access-mode") ? 1 : std::bit_ceil(bytes);
}

unsigned scratchAlignment(const Target& target, unsigned bytes) {
  // Up to release 19, the mode's feature says nothing of scratch memory.
  const bool modeAllows = target.has("unaligned-access-mode") || target.llvmRelease <= 19;
  return target.has("unaligned-scratch-access") && modeAllows ? 1 : upToWord(bytes);
}

} // namespace wavecheck
