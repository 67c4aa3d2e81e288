#pragma once

#include "codegen/compile/compiler.h"
#include "codegen/mir/mir_interface.h"

namespace wavecheck {

/// By the file's name, or by -x.
bool isMir(std::string_view path, const LlcFlags& flags);

/// By the contents, for what has no telling name.
bool looksLikeMir(std::string_view bytes);

/// What llc's passes made of a .mir file.
struct MirOutput {
  Compilation compilation;
  /// One of these two is set if it succeeded, unless `unreadable` says why not.
  std::optional<MirFile> mir;
  std::shared_ptr<const Assembly> assembly;
  std::string unreadable;

  bool isReadable() const { return mir || assembly; }
  /// Throws Unsupported.
  const llvm::MachineFunction& functionNamed(std::string_view name) const;
  /// What flatAccessesOf says of the code that came of `input`. Where llc emitted that code, its order is not
  /// known, so one access that is surely global counts for all.
  std::vector<bool> flatAccessesAfter(const llvm::MachineFunction& input) const;
  /// The function's code: as llc emitted it, or printed from its MIR. Throws Unsupported.
  std::shared_ptr<const Assembly> codeOf(std::string_view name);
};

/// One .mir file under one configuration, as Program is for IR.
class MirProgram {
public:
  /// Throws InputError.
  MirProgram(InputFile input, LlcFlags flags, Compiler compiler = {});

  const InputFile& input() const { return input_; }
  const LlcFlags& flags() const { return flags_; }
  const Compiler& compiler() const { return compiler_; }
  const MirFile& file() const { return file_; }

  /// Whether the flags choose passes, with -run-pass, -start-before and the like.
  bool choosesPasses() const;
  /// Whether `output` is past one of the backend's last passes, from si-insert-waitcnts on.
  bool hasRun(std::string_view pass, const MirOutput& output) const;

  /// Throws Unsupported.
  Target targetOf(const llvm::MachineFunction& function) const;
  /// The input function as assembly. Throws Unsupported.
  std::shared_ptr<const Assembly> codeOf(const llvm::MachineFunction& function);

  /// Runs llc on the whole file. Throws InputError.
  MirOutput run() const;
  /// Takes MIR, assembly or a code object as what the passes gave. Throws InputError.
  MirOutput take(const InputFile& given) const;
  /// Runs llc on one function, so that it cannot fail for another's sake.
  MirOutput runAlone(const llvm::MachineFunction& function);

private:
  bool endsInCode() const;
  MirOutput runOn(const std::string& text) const;

  InputFile input_;
  LlcFlags flags_;
  Compiler compiler_;
  MirFile file_;
};

} // namespace wavecheck
