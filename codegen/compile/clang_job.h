#pragma once

#include "codegen/compile/compilation.h"
#include "codegen/compile/llc_flags.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace wavecheck {

/// clang's compilation of one source file for one AMDGPU processor: a `clang -cc1` command. It is run twice,
/// with equal flags: once for the optimised IR that it hands to its backend, and once for its code. It writes
/// no file.
class ClangJob {
public:
  /// `words` starts with clang's path and `-cc1`. `driver` is the compiler as the user named it.
  ClangJob(std::string driver, std::string version, llvm::ArrayRef<std::string> words);

  const std::string& driver() const { return driver_; }
  const std::string& program() const { return words_[0]; }
  const std::string& version() const { return version_; }
  const std::string& source() const { return source_; }
  /// The processor and its settings, as in `gfx90a:xnack-`.
  std::string targetId() const;
  /// What makes llc do the work of this job's backend.
  LlcFlags backendFlags() const;
  /// Whether the command left code generation to the linker, which this job does not.
  bool wasLinkTime() const { return wasLinkTime_; }

  /// Says that clang found no device library. A source that needs one then gets `substitute`, if that is a
  /// file's path, and is refused otherwise.
  void lacksLibrary(std::string substitute) { substitute_ = std::move(substitute); }

  /// Runs the front end and the optimiser, once. Throws InputError.
  const std::string& ir(const Limits& limits);
  /// The code for `ir`, which is this job's own or a part of it. Throws FlagError.
  Compilation compile(std::string_view ir, bool asObject, const Limits& limits) const;

private:
  std::string runFrontEnd(const Limits& limits) const;
  ChildResult run(std::vector<std::string> action, std::optional<std::string_view> ir,
                  const Limits& limits) const;

  std::string driver_;
  std::string version_;
  std::vector<std::string> words_; ///< Without the action, the outputs and the source.
  std::string source_;
  bool wasLinkTime_ = false;
  std::optional<std::string> substitute_;
  std::optional<std::string> ir_;
};

/// The first error among clang's diagnostics, as `FILE:LINE: cause` where it has a place, or nothing.
std::string firstError(llvm::StringRef diagnostics);

} // namespace wavecheck
