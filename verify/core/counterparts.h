#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

namespace llvm {
class Instruction;
} // namespace llvm

namespace wavecheck {

/// For a line of machine code that accesses memory or meets a barrier, the instructions of the source that it
/// may stand for. Assembly does not say so, but a proof knows the addresses.
using Counterparts = std::map<unsigned, std::set<const llvm::Instruction*>>;

/// Says why code with these counterparts gets no proof, though its values are right. Empty if it does get
/// one.
using Review = std::function<std::string(const Counterparts&)>;

} // namespace wavecheck
