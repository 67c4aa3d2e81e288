#pragma once

#include "codegen/read/assembly.h"
#include "codegen/read/assembly_symbols.h"

namespace wavecheck {

/// Collects what a file says of how its functions are launched: kernel descriptors, `.amd_kernel_code_t`,
/// `.AMDGPU.config` and metadata.
class SettingsReader {
public:
  explicit SettingsReader(AssemblySymbols& symbols) : symbols_(symbols) {}

  void beginDescriptor(std::string kernel);
  void beginKernelCode(std::string kernel);
  void beginMetadata();
  /// Whether one of those three has yet to end.
  bool isInBlock() const { return block_ != Block::None; }
  bool isInMetadata() const { return block_ == Block::Metadata; }

  void readMetadata(llvm::StringRef line);
  /// A statement of either other block.
  void readSetting(AssemblyScanner& scanner);
  /// `.AMDGPU.config` holds pairs of a register's address and its value, for the function that follows.
  void readConfig(llvm::StringRef expression);
  void beginFunction(const std::string& name);

  /// Gives the functions their settings, once all symbols are resolved.
  void finish(std::vector<MachineFunction>& functions, const std::map<std::string, size_t>& indexOf) const;

private:
  enum class Block : uint8_t { None, Descriptor, KernelCode, Metadata };

  struct Setting {
    std::string function;
    std::string name;
    std::string expression;
  };

  AssemblySymbols& symbols_;
  Block block_ = Block::None;
  std::string described_; ///< The kernel that the open block describes.
  std::vector<Setting> settings_;
  std::vector<Setting> config_;
  std::vector<std::string> metadata_; ///< The text of each block.
};

} // namespace wavecheck
