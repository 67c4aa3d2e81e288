#pragma once

#include "codegen/compile/optimizer.h"
#include "verify/driver/compiled_program.h"

// Finds where in the compiler a fault comes in.
namespace wavecheck {

/// The first of opt's passes whose output is wrong for a function that is wrong after all of them.
Culprit firstWrongOptPass(const Program& program, const Optimizer& optimizer, const llvm::Function& function,
                          const CheckOptions& options);

/// The same for the backend, from IR to assembly. `fault` is the function's miscompile or crash.
Culprit firstWrongPass(const CompiledProgram& compiled, const llvm::Function& function, const Result& fault);

} // namespace wavecheck
