#pragma once

#include "semantics/ir/operation.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace wavecheck::ir {

/// Gives a meaning to what IR leaves to the machine: calls of unknown functions, and inline assembly.
class Host {
public:
  virtual ~Host() = default;

  virtual bool isUnknown(const llvm::CallBase& call) const = 0;
  /// `pointer` is given only for an indirect call.
  virtual Elements callUnknown(const llvm::CallBase& call, Term pointer, const Operation& operation) = 0;
  virtual Elements runAssembly(const llvm::CallBase& call, const Operation& operation) = 0;
  /// For llvm.amdgcn.cs.chain.
  virtual void chain(const Operation& operation) = 0;
};

/// What a run may do besides giving a result. source.h describes the first two.
struct RunOptions {
  Term* changedMode = nullptr;
  Term* trapped = nullptr;
  Host* host = nullptr;
  /// Lets a shader kill its lanes and set EXEC as it starts. It is set to whether the lane is still alive.
  Term* alive = nullptr;
};

Elements runFunction(const llvm::Function& function, llvm::ArrayRef<Elements> arguments, Context& context,
                     const RunOptions& options);

/// An element that must be the same in all lanes that run the operation, and is poison otherwise.
Element asUniform(const Context& context, const Element& element);

} // namespace wavecheck::ir
