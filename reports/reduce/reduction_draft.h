#pragma once

#include "verify/core/result.h"

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Argument;
class Function;
class Instruction;
class Type;
class Value;
} // namespace llvm

namespace wavecheck {

/// A copy of the failing function and of its witness, to be edited together.
class ReductionDraft {
public:
  /// `trace` has the IR's values on the witness.
  ReductionDraft(llvm::Function& function, Witness witness, llvm::ArrayRef<TraceLine> trace);

  llvm::Function& function() const { return *function_; }
  const Witness& witness() const { return witness_; }
  llvm::ArrayRef<TraceLine> trace() const { return trace_; }
  /// By its place before any edit. The function's own come first, then those of the module's others.
  llvm::Instruction& instruction(size_t index) const { return *instructions_[index]; }
  size_t ownInstructions() const { return ownInstructions_; }
  /// The first bits that a value had on the witness, or null.
  const llvm::APInt* tracedValue(const llvm::Value& value) const;

  /// A new argument that holds on the witness what `value` did. Null if the function cannot take one.
  llvm::Value* argumentFor(llvm::Instruction& value, bool uniform);
  /// For a function that nothing calls.
  llvm::Argument* addArgument(llvm::Type* type);
  /// Gives an argument one value, or one for each lane.
  void setInput(const llvm::Argument& argument, llvm::ArrayRef<llvm::APInt> lanes);
  /// Changes the function's type, keeping the arguments in `kept`, in that order, and adding one of type
  /// `added`.
  void retype(llvm::Type* result, llvm::ArrayRef<unsigned> kept, llvm::Type* added = nullptr);
  /// Makes another function of the module the failing one.
  void replaceFunction(llvm::Function& other, Witness witness);

  void renameInput(const std::string& from, const std::string& to);

  /// Removes what the edits have left unused. With `keepsDeadCode`, only blocks, globals and arguments.
  void cleanUp(bool keepsDeadCode);
  /// Names the values by their order, and orders the arguments by their first use.
  void renumber();

private:
  llvm::Function* function_;
  Witness witness_;
  llvm::ArrayRef<TraceLine> trace_;
  std::vector<llvm::Instruction*> instructions_;
  size_t ownInstructions_;
};

/// As in `%a`.
std::string operandName(const llvm::Value& value);
llvm::SmallVector<unsigned> allArguments(const llvm::Function& function);
/// Whether it can be an argument's or a result's.
bool isPassable(const llvm::Type& type);
bool isKernel(const llvm::Function& function);

} // namespace wavecheck
