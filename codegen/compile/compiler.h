#pragma once

#include "codegen/compile/compilation.h"
#include "codegen/compile/source_module.h"

namespace wavecheck {

class ClangJob;
class LinkedBackend;

/// A program's path, from its path or its name in PATH. Throws InputError.
std::string findProgram(const std::string& name);

/// The compiler under test: the linked LLVM, an llc program, or clang on one source file. It always runs in a
/// child process.
class Compiler {
public:
  static constexpr unsigned oldestRelease = 13;
  static constexpr double defaultSeconds = 60;

  /// The linked LLVM.
  Compiler();
  /// An llc by its path, or by its name in PATH; the linked LLVM if `llc` is empty. Throws InputError.
  explicit Compiler(const std::string& llc);
  /// Throws InputError.
  explicit Compiler(ClangJob job);

  bool isClang() const { return clang_ != nullptr; }
  /// The IR that clang makes of its source. Throws InputError.
  const std::string& frontEndOutput() const;
  /// This compiler, or for clang the llc that has the same backend. Throws InputError.
  Compiler asLlc() const;

  bool isLinked() const { return path_.empty(); }
  /// The llc's path as it was given, or nothing for the linked LLVM.
  const std::string& name() const { return name_; }
  /// A command that does the same: the name, or `llc-22`.
  std::string command() const;
  const std::string& version() const { return version_; } ///< Such as `22.1.8`.
  unsigned release() const { return release_; }
  /// Says which release made code that the user brings. The linked LLVM then compiles nothing, unless it is
  /// of that release. Throws InputError.
  void assumeRelease(unsigned release);
  /// Whether that was done, and no llc says the same.
  bool assumesRelease() const { return assumesRelease_; }
  void setTimeLimit(double seconds) { limits_.seconds = seconds; }

  /// The input, or its text if it is bitcode of a later release than the linked one. Throws InputError.
  InputFile readable(const InputFile& input) const;

  /// Refuses a flag, processor or feature that the linked LLVM lacks, unless an external llc may have it.
  /// Throws FlagError.
  void checkFlags(const LlcFlags& flags) const;

  /// Compiles `module`, which is `input` after applyFlags; an llc program is given `input` itself.
  /// Throws InputError if the compiler does not take the flags or cannot read the input.
  Compilation compile(const llvm::Module& module, const InputFile& input, LlcFlags flags) const;

  /// Runs the llc program, or the linked LLVM's own llc, on any input that it reads, such as MIR.
  Compilation runLlc(const InputFile& input, const LlcFlags& flags) const;

  /// Sets the linked LLVM up for these flags in this process, so that each later child need not.
  void warmUp(const LlcFlags& flags) const;

private:
  void readRelease();
  void refuseIfOnlyAssumed() const;

  std::string name_;
  std::string path_;
  std::string version_;
  unsigned release_ = linkedRelease;
  bool assumesRelease_ = false;
  Limits limits_{.seconds = defaultSeconds, .memoryBytes = uint64_t{4} << 30};
  std::shared_ptr<LinkedBackend> linked_;
  std::shared_ptr<ClangJob> clang_;
};

} // namespace wavecheck
