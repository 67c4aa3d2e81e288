#include "codegen/target/target.h"

#include "codegen/target/llvm_setup.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/TargetParser.h>

namespace wavecheck {
namespace {

OperatingSystem systemOf(const llvm::Triple& triple) {
  switch (triple.getOS()) {
  case llvm::Triple::AMDHSA: return OperatingSystem::Hsa;
  case llvm::Triple::AMDPAL: return OperatingSystem::Pal;
  case llvm::Triple::Mesa3D: return OperatingSystem::Mesa;
  default: return OperatingSystem::None;
  }
}

/// The name under which LLVM 22's tables have the processor.
std::string tableName(llvm::StringRef processor, OperatingSystem os) {
  if (processor.empty())
    return os == OperatingSystem::Hsa ? "generic-hsa" : "generic";
  // Early steppings of gfx942, which releases up to 19 know.
  return processor == "gfx940" || processor == "gfx941" ? "gfx942" : processor.str();
}

/// What the backend turns on before it reads -mattr.
std::string defaultFeatures(OperatingSystem os, llvm::StringRef features) {
  std::string defaults = "+promote-alloca,+load-store-opt,+enable-ds128,+enable-prt-strict-null,";
  if (os == OperatingSystem::Hsa)
    defaults += "+flat-for-global,+unaligned-access-mode,+trap-handler,";
  // Turning a feature off also turns off those that imply it, such as a generation, so only the other size
  // goes.
  if (features.contains("+wavefrontsize"))
    for (const std::string size : {"wavefrontsize32", "wavefrontsize64"})
      if (!features.contains("+" + size))
        defaults += "-" + size + ",";
  return defaults;
}

bool isKnownFeature(const llvm::MCSubtargetInfo& info, llvm::StringRef name) {
  return llvm::any_of(info.getAllProcessorFeatures(), [&](const auto& entry) { return name == entry.Key; });
}

std::string checkedFeatures(const llvm::MCSubtargetInfo& info, llvm::StringRef features) {
  llvm::SubtargetFeatures checked;
  for (llvm::StringRef feature : llvm::split(features, ',')) {
    llvm::StringRef name = feature.drop_front(feature.starts_with('+') || feature.starts_with('-'));
    if (!feature.empty() && !isKnownFeature(info, name))
      throw InputError("unknown feature '" + name.str() + "'");
    checked.AddFeature(feature);
  }
  return checked.getString();
}

Generation generationOf(const Target& target) {
  struct Row {
    TargetFeature feature;
    Generation generation;
  };
  static constexpr Row generations[] = {
      {"gfx12", Generation::Gfx12},           {"gfx11", Generation::Gfx11},
      {"gfx10", Generation::Gfx10},           {"gfx9", Generation::Gfx9},
      {"volcanic-islands", Generation::Gfx8}, {"sea-islands", Generation::Gfx7},
      {"southern-islands", Generation::Gfx6}};
  // No guide covers its successors.
  if (target.has("gfx1250-insts") && target.processor != "gfx1250")
    throw Unsupported("processor " + target.processor);
  for (const auto& [feature, generation] : generations)
    if (target.has(feature))
      return generation;
  return target.os == OperatingSystem::Hsa ? Generation::Gfx7 : Generation::Gfx6;
}

/// What the backend settles after it has read -mattr.
void settleFeatures(Target& target, llvm::StringRef features) {
  bool wave32 = target.has("wavefrontsize32") ||
                (target.generation >= Generation::Gfx10 && !target.has("wavefrontsize64"));
  if (wave32 && (target.generation < Generation::Gfx10 || target.has("wavefrontsize64")))
    throw Unsupported("feature wavefrontsize32 with 64-lane waves");
  if (!wave32 && target.has("gfx1250-insts"))
    throw Unsupported("64-lane waves on " + target.processor);
  target.waveSize = wave32 ? 32 : 64;
  target.features.insert(wave32 ? "wavefrontsize32" : "wavefrontsize64");

  // Code that says nothing of XNACK must run with it and without it.
  if (!target.has("xnack") && llvm::is_contained(llvm::split(features, ','), "-xnack"))
    target.features.erase("xnack-support");

  if (features.contains("flat-for-global"))
    return;
  if (target.generation >= Generation::Gfx8)
    target.features.insert("flat-for-global");
  else if (!target.has("flat-address-space"))
    target.features.erase("flat-for-global");
}

} // namespace

Target describeTarget(std::string_view triple, std::string_view processor, std::string_view features) {
  llvm::Triple parsed(llvm::Triple::normalize(triple));
  const llvm::Target& backend = findLlvmTarget(parsed);
  if (!parsed.isAMDGCN())
    throw Unsupported("target r600");

  Target target;
  target.os = systemOf(parsed);
  std::string name = tableName(processor, target.os);
  // LLVM only warns of names that it does not know, so they are looked up first.
  std::unique_ptr<llvm::MCSubtargetInfo> info(backend.createMCSubtargetInfo(parsed, "generic", ""));
  if (!info->isCPUStringValid(name))
    throw InputError("unknown processor '" + name + "'");
  std::string checked = checkedFeatures(*info, features);
  info->setDefaultFeatures(name, name, defaultFeatures(target.os, checked) + checked);
  for (const llvm::SubtargetFeatureKV& feature : info->getAllProcessorFeatures())
    if (info->hasFeature(feature.Value))
      target.features.insert(feature.Key);

  llvm::StringRef number = llvm::AMDGPU::getArchNameAMDGCN(llvm::AMDGPU::parseArchAMDGCN(name));
  target.processor = number.empty() ? "generic" : number.str();
  target.generation = generationOf(target);
  settleFeatures(target, checked);
  return target;
}

} // namespace wavecheck
