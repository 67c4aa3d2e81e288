#pragma once

#include "codegen/read/assembly.h"

#include <functional>

namespace wavecheck {

/// The wave size of a function, by its name, or 0 if unknown. An object records it only for HSA kernels, and
/// lane masks are printed by it.
using WaveSizeOf = std::function<unsigned(std::string_view function)>;

bool isCodeObject(std::string_view bytes);

/// Reads a relocatable or linked ELF object as if it were the assembly that it was made from. Line numbers
/// count within each function's `text`. Throws InputError, or Unsupported before GFX8.
Assembly readCodeObject(std::string_view bytes, std::string_view path, const WaveSizeOf& waveSizeOf = {});

} // namespace wavecheck
