#pragma once

#include "codegen/target/target.h"
#include "semantics/state/effects.h"

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

namespace ir {
struct Origin;
} // namespace ir

/// One integer, float or pointer.
struct Element {
  Term bits;
  Term poison; ///< One bit.
  /// The operation that made a float, if a later one may contract with it.
  const ir::Origin* origin = nullptr;
};

/// A value of any first-class type, flattened: vector elements and aggregate members in order.
using Elements = std::vector<Element>;

/// Runs `function` for the lanes of `launch.exec` and returns its result, which is empty for void.
/// If it writes MODE, `changedMode` is set to the last value. With `trapped`, which is set to whether it did,
/// a whole wave may stop at a trap in the function itself. Throws Unsupported.
Elements runFunction(const llvm::Function& function, llvm::ArrayRef<Elements> arguments, const Target& target,
                     const Launch& launch, Effects& effects, Term* changedMode = nullptr,
                     Term* trapped = nullptr);

} // namespace wavecheck
