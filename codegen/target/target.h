#pragma once

#include "codegen/target/feature.h"
#include "support/generation.h"

#include <set>
#include <string>
#include <string_view>

namespace wavecheck {

enum class OperatingSystem { None, Hsa, Pal, Mesa };

/// The processor that one function runs on, and the compiler that chose its ABI.
struct Target {
  std::string processor; ///< By number, as in `gfx803` for fiji; `generic` with no -mcpu.
  Generation generation = Generation::Gfx9;
  OperatingSystem os = OperatingSystem::Hsa;
  unsigned waveSize = 64;
  std::set<std::string, std::less<>> features; ///< LLVM's names of all enabled features, implied ones too.
  unsigned llvmRelease = 22;
  unsigned codeObjectVersion = 6;
  unsigned optLevel = 2;
  bool globalISel = false;
  bool fuseAnywhere = false; ///< -fp-contract=fast, the one float flag that is no function attribute.

  bool has(TargetFeature feature) const { return features.contains(feature.name()); }
};

/// Describes a processor as LLVM 22 does. `features` is in -mattr's form. Throws InputError for an unknown
/// processor or feature.
Target describeTarget(std::string_view triple, std::string_view processor, std::string_view features = "");

} // namespace wavecheck
