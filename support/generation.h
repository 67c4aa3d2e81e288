#pragma once

namespace wavecheck {

/// A family of AMD's processors. Both the compiler's side and the meanings name it.
enum class Generation { Gfx6 = 6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12 };

} // namespace wavecheck
