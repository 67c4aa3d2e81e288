#include "codegen/read/assembly_settings.h"

#include "codegen/read/kernel_descriptor.h"
#include "codegen/read/kernel_metadata.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {

void SettingsReader::beginDescriptor(std::string kernel) {
  block_ = Block::Descriptor;
  described_ = std::move(kernel);
}

void SettingsReader::beginKernelCode(std::string kernel) {
  block_ = Block::KernelCode;
  described_ = std::move(kernel);
}

void SettingsReader::beginMetadata() {
  block_ = Block::Metadata;
  metadata_.emplace_back();
}

void SettingsReader::readMetadata(llvm::StringRef line) {
  if (!line.ltrim().starts_with(".end_amd"))
    return metadata_.back().append(line).push_back('\n');
  block_ = Block::None;
  // The assembler would take what follows the end of a block as a statement.
  CommentStripper stripper;
  AssemblyScanner scanner(stripper.strip(line));
  scanner.word();
  scanner.expectEnd();
}

void SettingsReader::readSetting(AssemblyScanner& scanner) {
  std::string name = scanner.name();
  if (name == (block_ == Block::Descriptor ? ".end_amdhsa_kernel" : ".end_amd_kernel_code_t")) {
    block_ = Block::None;
    return scanner.expectEnd();
  }
  if (block_ == Block::KernelCode)
    scanner.expect("=");
  std::optional<int64_t> value = symbols_.evaluate(scanner.rest());
  if (value && name == "amd_machine_version_major" && symbols_.processor.empty())
    symbols_.processor = "gfx" + std::to_string(*value);
  settings_.push_back({described_, name, value ? std::to_string(*value) : scanner.rest().str()});
}

void SettingsReader::readConfig(llvm::StringRef expression) {
  std::optional<int64_t> value = symbols_.evaluate(expression);
  if (!config_.empty() && config_.back().expression.empty())
    config_.back().expression = expression.str();
  else
    config_.push_back({"", "config.0x" + llvm::utohexstr(value.value_or(0), true), ""});
}

void SettingsReader::beginFunction(const std::string& name) {
  for (Setting& setting : config_) {
    setting.function = name;
    settings_.push_back(std::move(setting));
  }
  config_.clear();
}

void SettingsReader::finish(std::vector<MachineFunction>& functions,
                            const std::map<std::string, size_t>& indexOf) const {
  for (const Setting& setting : settings_) {
    const auto index = indexOf.find(setting.function);
    if (index == indexOf.end() || setting.expression.empty())
      continue;
    auto& known = functions[index->second].settings;
    std::optional<int64_t> value = symbols_.evaluate(setting.expression);
    if (value && setting.name.starts_with(".amdhsa_") &&
        (known.contains(setting.name) || !fitsDescriptor(setting.name, *value)))
      value.reset();
    // These are other names for the fields of `.amd_kernel_code_t` that are read.
    if (setting.name.starts_with("compute_pgm_"))
      value.reset();
    known[(value ? "" : std::string(unresolvedPrefix)) + setting.name] = value.value_or(0);
  }
  for (const std::string& text : metadata_)
    addYamlMetadata(text, functions);
}

} // namespace wavecheck
