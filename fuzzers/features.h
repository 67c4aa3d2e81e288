#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// Something that the backend did, as an index below featureSlots. Campaign folders store these, so a change
/// in how they are computed needs a new featureScheme.
using Feature = uint32_t;
constexpr size_t featureSlots = size_t{1} << 18;
constexpr unsigned featureScheme = 1;

/// Stands in for code coverage of an LLVM that has no instrumentation. Sorted, each once.
std::vector<Feature> featuresOf(const llvm::Function& source, const MachineFunction& code,
                                const Target& target);

/// The mnemonics that do the function's work, without waits and the return. Sorted, each once.
std::vector<std::string> mnemonicsOf(const MachineFunction& code);

} // namespace wavecheck
