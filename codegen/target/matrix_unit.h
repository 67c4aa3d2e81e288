#pragma once

#include "codegen/target/target.h"
#include "support/matrix_unit.h"

namespace wavecheck {

/// The feature that a CDNA unit shares with later ones, and earlier ones lack.
constexpr TargetFeature firstFeatureOf(MatrixUnit unit) {
  switch (unit) {
  case MatrixUnit::Cdna1: return "mai-insts";
  case MatrixUnit::Cdna2: return "gfx90a-insts";
  case MatrixUnit::Cdna3: return "gfx940-insts";
  case MatrixUnit::Cdna4: return "gfx950-insts";
  default: return {};
  }
}

inline MatrixUnit matrixUnitOf(const Target& target) {
  using enum MatrixUnit;
  if (target.generation >= Generation::Gfx11)
    return target.generation == Generation::Gfx11 ? Rdna3 : target.has("gfx1250-insts") ? Cdna5 : Rdna4;
  for (const MatrixUnit unit : {Cdna4, Cdna3, Cdna2, Cdna1})
    if (target.has(firstFeatureOf(unit)))
      return unit;
  return None;
}

} // namespace wavecheck
