#pragma once

#include "codegen/target/target.h"

// gfx1250 belongs to GFX12, but its guide is that of CDNA 5 and it departs from RDNA 4 in many ways.
namespace wavecheck {

inline bool isCdna5(const Target& target) {
  return target.generation == Generation::Gfx12 && target.has("gfx1250-insts");
}

/// How many VGPRs a wave can have.
inline unsigned mostVgprs(const Target& target) { return isCdna5(target) ? 1024 : 256; }

/// For BufferAccess::generation: gfx1250's descriptors count as those of a generation after GFX12.
inline unsigned bufferGenerationOf(const Target& target) {
  return unsigned(target.generation) + unsigned(isCdna5(target));
}

} // namespace wavecheck
