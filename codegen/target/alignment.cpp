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
  // LLVM says that where a group spans two compute units, these get wider accesses wrong if misaligned.
  if (bytes > 4 && target.has("lds-misaligned-bug") && !target.has("cumode"))
    return std::bit_ceil(bytes);
  return target.has("unaligned-ds-access") && target.has("unaligned-access-mode") ? 1 : std::bit_ceil(bytes);
}

unsigned scratchAlignment(const Target& target, unsigned bytes) {
  // Scratch accesses may be misaligned in either mode (RDNA 3 11.3).
  return target.has("unaligned-scratch-access") ? 1 : upToWord(bytes);
}

} // namespace wavecheck
