#pragma once

#include "codegen/target/feature.h"

#include <llvm/ADT/StringRef.h>

#include <span>
#include <vector>

namespace wavecheck::programs {

class Writer;

/// What must be true of the place where a construct stands.
enum Place : unsigned {
  Anywhere = 0,
  Settled = 1 << 0,    ///< Every compiler must bring the same lanes here together.
  WholeGroup = 1 << 1, ///< All work-items of a kernel's group get here together.
  InKernel = 1 << 2,   ///< Or in what a kernel calls.
  InShader = 1 << 3,   ///< In the shader itself.
  InPixelShader = 1 << 4,
  InCallable = 1 << 5, ///< In a function that is no entry point.
  InCompute = 1 << 6,  ///< Where calls have the default convention, and not the one for graphics.
  OutsideLoops = 1 << 7,
  MayJump = 1 << 8, ///< Something around it can be left.
  MayReturn = 1 << 9,
};

struct Needs {
  unsigned place = Anywhere;
  TargetFeature feature;
  TargetFeature without;
};

/// One kind of statement. Whatever its operands hold, it has no race and no undefined behaviour, and it makes
/// no poison. Either `text` is a template (see writer.h), or `write` is set.
struct Construct {
  llvm::StringLiteral name;
  unsigned weight;
  Needs needs;
  llvm::StringLiteral text = "";
  void (*write)(Writer&) = nullptr;
};

using Family = std::span<const Construct>;

Family arithmeticConstructs();
Family controlConstructs();
Family memoryConstructs();
Family atomicConstructs();
Family bufferConstructs();
Family callConstructs();
Family registerConstructs();
Family laneConstructs();
Family matrixConstructs();
Family shaderConstructs();

const std::vector<Family>& families();

} // namespace wavecheck::programs
