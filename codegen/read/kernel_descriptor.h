#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"

// A kernel's settings in binary, turned back into those of MachineFunction.
namespace wavecheck {

using Settings = decltype(MachineFunction::settings);

/// In front of the name of a setting that has no value, two of them, or one that does not fit.
constexpr std::string_view unresolvedPrefix = "unresolved ";

constexpr size_t kernelDescriptorBytes = 64;
constexpr size_t kernelHeaderBytes = 256;

/// Firmware that preloads a kernel's arguments enters its code this many bytes in.
constexpr size_t preloadPrologueBytes = 256;

/// Bytes that assembly puts in front of an instruction: first `fill` of them, then as many as align it.
struct Padding {
  int64_t alignment = 1;
  int64_t fill = 0;
};
/// Keeps the padding before the function's next instruction, if that may lie in a preload prologue.
void notePadding(MachineFunction& function, int64_t alignment, int64_t fill);
Padding paddingBefore(const MachineFunction& function, size_t index);

/// Whether the field of an `.amdhsa_*` directive can hold a value.
bool fitsDescriptor(std::string_view directive, int64_t value);

/// The bytes of LDS that a value of COMPUTE_PGM_RSRC2 asks for.
uint64_t ldsBytesIn(int64_t rsrc2, const Target& target);
/// What PAL's metadata gives a compute shader or a kernel, if it says.
std::optional<uint64_t> ldsBytesForPal(const MachineFunction& function, const Target& target);

/// An HSA kernel descriptor, as `.amdhsa_*` directives.
Settings readKernelDescriptor(std::string_view bytes, const Target& target);

/// The `amd_kernel_code_t` in front of a Mesa kernel's code.
Settings readKernelHeader(std::string_view bytes);

/// The `.AMDGPU.config` section: one set for each function, in the order of their code.
std::vector<Settings> readConfigSection(std::string_view bytes);

} // namespace wavecheck
