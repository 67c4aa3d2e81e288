#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
class MachineFunction;
class Module;
} // namespace llvm

namespace wavecheck {

/// The values of -mtriple, -mcpu and -mattr. An empty triple means the file's own, or else amdgcn-amd-amdhsa.
struct MirTarget {
  std::string triple;
  std::string processor;
  std::string features;
};

/// A .mir file as the linked LLVM parses it, with no pass run. LLVM may abort on ill-formed MIR, so a
/// user's file belongs in a worker process.
class MirFile {
public:
  /// Throws InputError, naming `path` and the line.
  MirFile(std::string_view text, std::string_view path, const MirTarget& target);
  MirFile(MirFile&&) noexcept;
  MirFile& operator=(MirFile&&) noexcept;
  ~MirFile();

  /// The file's IR, with a stand-in for each function that has none.
  const llvm::Module& module() const;
  /// In the module's order.
  const std::vector<const llvm::MachineFunction*>& functions() const;
  const llvm::MachineFunction* find(std::string_view name) const;

  /// One function's YAML document, as LLVM prints it.
  std::string print(const llvm::MachineFunction& function) const;

  // These two use the file up, so they belong in a child process.
  /// A .mir file in which the other functions are only declared.
  std::string extract(const llvm::MachineFunction& function) &&;
  /// A function with no virtual registers as assembly, with nothing changed but that COPY and its kin are
  /// expanded. Throws Unsupported if an instruction has no printed form.
  std::string printAssembly(const llvm::MachineFunction& function) &&;

private:
  void keepOnly(const llvm::MachineFunction& function);

  struct Parsed;
  std::unique_ptr<Parsed> parsed_;
};

} // namespace wavecheck
