#pragma once

#include <string>
#include <string_view>

// From release 23, a triple may start with `amdgpu` and name a processor or a family:
// `amdgpu11.00-amd-amdhsa`.
namespace wavecheck {

/// The triple as every release reads it, with `amdgcn` for such an architecture.
std::string withoutSubarchitecture(std::string_view triple);

/// The processor that the triple stands for when nothing else names one, or nothing.
std::string processorOfTriple(std::string_view triple);

/// Whether -mcpu may name this processor beside the triple.
bool tripleAllows(std::string_view triple, std::string_view processor);

} // namespace wavecheck
