#pragma once

#include "codegen/read/assembly.h"

#include <llvm/ADT/StringRef.h>

#include <set>

// What kind of statement a directive or an instruction is.
namespace wavecheck::statements {

using NameSet = std::set<std::string, std::less<>>;

/// Whether it is known to put no bytes where it stands, and to leave the rest of the file as it reads.
bool emitsNothing(llvm::StringRef directive);
unsigned bytesOfNumber(llvm::StringRef directive);
bool isAlignment(llvm::StringRef directive);
bool needsPreprocessing(llvm::StringRef directive);
/// 1 for `.if`, `.macro` and their kin, and -1 for their ends.
int blocksOpenedBy(llvm::StringRef directive);
/// Whether it changes other places than its own, whatever section it is in.
bool actsElsewhere(llvm::StringRef directive);
bool fallsThrough(const Instruction& instruction);
/// Every name that follows a branch's mnemonic.
NameSet branchTargetsIn(llvm::StringRef text);

} // namespace wavecheck::statements
