#pragma once

#include "verify/core/result.h"

#include <span>

namespace llvm {
class Function;
class Instruction;
class Type;
class Value;
} // namespace llvm

// The edits that the reducer tries. None of them brings in poison, undef or unreachable.
namespace wavecheck {

/// Each named IR value's bits on the witness.
using TracedValues = std::map<std::string, llvm::APInt, std::less<>>;

/// A copy of the failing function and of its witness, to be edited together.
class ReductionDraft {
public:
  ReductionDraft(llvm::Function& function, Witness witness, const TracedValues& values);

  llvm::Function& function() const { return *function_; }
  const Witness& witness() const { return witness_; }
  /// By its place before any edit.
  llvm::Instruction& instruction(size_t index) const { return *instructions_[index]; }

  /// A new argument that holds on the witness what `value` did. Null if the function cannot take one.
  llvm::Value* argumentFor(llvm::Instruction& value, bool uniform);
  /// Changes the function's type, keeping the arguments in `kept`, in that order, and adding one of type
  /// `added`.
  void retype(llvm::Type* result, llvm::ArrayRef<unsigned> kept, llvm::Type* added = nullptr);

  void renameInput(const std::string& from, const std::string& to);

  /// Removes what the edits have left unused.
  void cleanUp();
  /// Names the values by their order, and orders the arguments by their first use.
  void renumber();

private:
  llvm::Function* function_;
  Witness witness_;
  const TracedValues& values_;
  std::vector<llvm::Instruction*> instructions_;
};

struct ReductionStep {
  /// The number of places where it may apply.
  size_t (*places)(const llvm::Function& function);
  /// False if it does not apply there.
  bool (*apply)(ReductionDraft& draft, size_t place);
  /// Whether it can be applied to many places at once, from the last to the first.
  bool inBulk = false;
};

std::span<const ReductionStep> reductionSteps();

} // namespace wavecheck
