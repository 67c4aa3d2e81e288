#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"

// A kernel's settings in binary, turned back into those of MachineFunction.
namespace wavecheck {

using Settings = decltype(MachineFunction::settings);

constexpr size_t kernelDescriptorBytes = 64;
constexpr size_t kernelHeaderBytes = 256;

/// An HSA kernel descriptor, as `.amdhsa_*` directives.
Settings readKernelDescriptor(std::string_view bytes, const Target& target);

/// The `amd_kernel_code_t` in front of a Mesa kernel's code.
Settings readKernelHeader(std::string_view bytes);

/// The `.AMDGPU.config` section: one set for each function, in the order of their code.
std::vector<Settings> readConfigSection(std::string_view bytes);

} // namespace wavecheck
