#pragma once

#include "codegen/compile/compilation.h"
#include "codegen/compile/source_module.h"

#include <map>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace wavecheck {

/// llc-22 inside this process. One object serves any number of modules and flags, and keeps a target machine
/// for each configuration, which takes longer to set up than a small function takes to compile.
///
///     applyFlags(*module, flags);
///     Compilation compiled = backend.compile(*llvm::CloneModule(*module), flags);
///     Assembly assembly = readCode(compiled.output, "fuzzed");
///     checkFunction({function, assembly, targetOf(function, flags)}, options);
class LinkedBackend {
public:
  LinkedBackend();
  ~LinkedBackend();

  /// Whether it does all that these flags ask for. For the others there is llc itself.
  static bool takes(const LlcFlags& flags);

  /// Compiles a module that applyFlags has prepared, and leaves it changed by the backend's passes.
  /// Diagnostics give Rejected; a crash or a fatal error ends the process, as it does llc. With
  /// -global-isel-abort=2, Compilation::fellBack names what GlobalISel could not handle instead.
  /// Throws FlagError.
  Compilation compile(llvm::Module& module, const LlcFlags& flags);

  /// The same in a child process, which leaves the module and this process as they were.
  Compilation compileIsolated(const llvm::Module& module, const LlcFlags& flags, const Limits& limits);
  /// That child's part. It returns the code, or ends the process as llc would.
  std::string compileAsChild(llvm::Module& module, const LlcFlags& flags);

  /// From now on, diagnostics also say what `remarkFlags` make llc say, but not under GlobalISel.
  void reportRemarks() { reportsRemarks_ = true; }

private:
  llvm::TargetMachine& machineFor(const llvm::Module& module, const LlcFlags& flags);

  std::map<std::string, std::unique_ptr<llvm::TargetMachine>> machines_;
  bool reportsRemarks_ = false;
};

/// Makes llc say which passes changed the size of each function, what they did, and what was spilled.
/// The first crashes where GlobalISel falls back and leaves a function empty.
constexpr const char* remarkFlags[] = {"-pass-remarks-analysis=size-info", "-pass-remarks=^amdgpu|^atomic",
                                       "-pass-remarks-missed=regalloc"};

} // namespace wavecheck
