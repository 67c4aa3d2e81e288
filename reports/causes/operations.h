#pragma once

#include <string>

namespace llvm {
class Instruction;
class Type;
} // namespace llvm

// Names for a reduced function's parts that do not depend on how a bug was met.
namespace wavecheck {

/// As in `f16` or `i<64`. Vectors go by their elements, and odd widths by the registers that they need.
std::string typeClass(const llvm::Type& type);

/// The opcode, or the intrinsic without `llvm.` and its types.
std::string plainOperator(const llvm::Instruction& instruction);
/// The same, but a remainder goes by its division, and a test for equality has a name of its own.
std::string operatorName(const llvm::Instruction& instruction);

/// What an instruction that only fills a value's high bits leaves there, or null.
const char* highBitsOf(const llvm::Instruction& instruction);
/// False for one that only moves, narrows or extends values, since there are many ways to write that.
bool doesWork(const llvm::Instruction& instruction);

} // namespace wavecheck
