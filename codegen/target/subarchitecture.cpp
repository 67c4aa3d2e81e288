#include "codegen/target/subarchitecture.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/TargetParser.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

/// The `11.00` of `amdgpu11.00`, which may be empty. Nothing for another architecture.
std::optional<StringRef> versionIn(StringRef triple) {
  StringRef version = triple.split('-').first;
  if (!version.consume_front("amdgpu") || (!version.empty() && !llvm::isDigit(version[0])))
    return std::nullopt;
  return version;
}

} // namespace

std::string withoutSubarchitecture(std::string_view triple) {
  return versionIn(triple) ? "amdgcn" + StringRef(triple).substr(triple.find('-')).str()
                           : std::string(triple);
}

std::string processorOfTriple(std::string_view triple) {
  auto [major, minor] = versionIn(triple).value_or("").split('.');
  if (major.empty())
    return "";
  if (minor.size() > 1)
    return ("gfx" + major + minor).str();
  // The oldest families have no generic processor.
  if (minor.empty() && llvm::is_contained({"6", "7", "8"}, major))
    return ("gfx" + major + (major == "8" ? "01" : "00")).str();
  return ("gfx" + major + (minor.empty() ? "" : "-") + minor + "-generic").str();
}

bool tripleAllows(std::string_view triple, std::string_view processor) {
  auto [major, minor] = versionIn(triple).value_or("").split('.');
  StringRef number = llvm::AMDGPU::getArchNameAMDGCN(llvm::AMDGPU::parseArchAMDGCN(processor));
  number = number.empty() ? StringRef(processor) : number;
  if (major.empty() || !number.starts_with("gfx") || number == processorOfTriple(triple))
    return true;
  // gfx950 belongs to 9.4, so a family is told by its generation alone.
  return minor.size() < 2 && number.drop_front(3).starts_with(major);
}

} // namespace wavecheck
