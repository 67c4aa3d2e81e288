#pragma once

namespace wavecheck {

/// A generation of AMD's matrix units: gfx908, gfx90a, gfx942, gfx950, GFX11, gfx1200 and gfx1250.
enum class MatrixUnit { None, Cdna1, Cdna2, Cdna3, Cdna4, Rdna3, Rdna4, Cdna5 };

} // namespace wavecheck
