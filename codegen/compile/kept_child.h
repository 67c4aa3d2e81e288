#pragma once

#include "codegen/compile/linked_backend.h"
#include "process/servant.h"

namespace wavecheck {

/// While one lives, this process's isolated compilations with the linked LLVM share a child, which is
/// replaced when it crashes. A fork costs several times as much as compiling a small function does.
class KeptChild {
public:
  KeptChild();
  KeptChild(const KeptChild&) = delete;
  ~KeptChild();

  /// How the compilation ended, or nothing if no child is kept or the flags could leave state behind in it.
  static std::optional<ChildResult> compile(const llvm::Module& module, const LlcFlags& flags,
                                            const Limits& limits);
  /// processorSeconds, with the time of a child that still lives.
  static double seconds();

private:
  std::string answer(const std::string& request);

  pid_t owner_;
  LinkedBackend backend_;
  Servant servant_;
};

} // namespace wavecheck
