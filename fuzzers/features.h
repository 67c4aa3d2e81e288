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
constexpr unsigned featureScheme = 2;

/// By function, what the compiler said that it did: each pass that made it larger or smaller, and each remark
/// with its numbers rounded.
using Remarks = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Takes the remarks out of a compiler's diagnostics. An error that names no function gets that of the
/// remark after it.
Remarks takeRemarks(std::string& diagnostics);

/// Stands in for code coverage of an LLVM that has no instrumentation. Callees count too. Sorted, each once.
std::vector<Feature> featuresOf(const llvm::Function& source, const Assembly& assembly,
                                const Remarks& remarks, const Target& target);

/// The mnemonics that do the work of a function and its callees, without waits and returns. Sorted, each
/// once.
std::vector<std::string> mnemonicsOf(const llvm::Function& source, const Assembly& assembly);

} // namespace wavecheck
