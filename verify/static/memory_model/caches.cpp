#include "verify/static/memory_model/caches.h"

#include "codegen/target/cdna5.h"
#include "codegen/target/release.h"

#include <llvm/ADT/StringRef.h>

namespace wavecheck::memory_model {
namespace {

constexpr Levels agentLevel = 2;
constexpr Levels systemLevel = 4;

/// As an instruction states it. A cluster lies within one shader engine, as a group that is split does.
unsigned numberOf(Scope scope) { return unsigned(scope) - unsigned(scope >= Scope::Cluster); }

Levels levelsWithin(Scope scope) { return (1U << numberOf(scope)) - 1; }

} // namespace

Caches::Caches(const Target& target, const MachineFunction& entryPoint)
    : hasVolatileInvalidation_(target.generation >= Generation::Gfx7 && target.os != OperatingSystem::Pal &&
                               target.os != OperatingSystem::Mesa),
      release_(target.llvmRelease) {
  if (target.generation >= Generation::Gfx10) {
    family_ = target.generation == Generation::Gfx10   ? Family::Gfx10
              : target.generation == Generation::Gfx11 ? Family::Gfx11
              : isCdna5(target)                        ? Family::Cdna5
                                                       : Family::Gfx12;
    splitsGroups_ = !target.has("cumode");
    if (family_ == Family::Cdna5) {
      splitsGroups_ = false;
      return;
    }
  } else if (target.has("gfx90a-insts")) {
    family_ = target.has("gfx940-insts") ? Family::Gfx942 : Family::Gfx90a;
    splitsGroups_ = target.has("tgsplit");
  } else {
    return;
  }
  const bool isRdna = family_ >= Family::Gfx10;
  for (const char* name :
       {isRdna ? ".amdhsa_workgroup_processor_mode" : ".amdhsa_tg_split", "pal.wgp_mode", "enable_wgp_mode"})
    if (const auto setting = entryPoint.settings.find(name); setting != entryPoint.settings.end())
      splitsGroups_ = setting->second != 0;
}

bool Caches::hasLds() const { return family_ >= Family::Gfx10 || !splitsGroups_; }

bool Caches::releaseWaits(Scope scope) const {
  return scope > Scope::Group ||
         (scope == Scope::Group &&
          (splitsGroups_ ||
           (family_ >= Family::Gfx10 && hasChange(release_, Change::GroupReleaseWaitsInCuMode))));
}

bool Caches::releaseWritesBack(Scope scope) const {
  switch (family_) {
  case Family::Gfx90a: return scope == Scope::System;
  case Family::Gfx942:
  case Family::Cdna5: return scope >= Scope::Agent;
  case Family::Gfx12: return scope == Scope::System && hasChange(release_, Change::Gfx12AccessesHaveScopes);
  default: return false;
  }
}

bool Caches::releaseWaitsForFills() const {
  return hasChange(release_, Change::ReleaseWaitsForFills) &&
         !hasChange(release_, Change::SourceWaitsForFills);
}

Levels Caches::staleAfterAcquire(Scope scope) const {
  return scope == Scope::Group && !splitsGroups_ ? 0 : levelsWithin(scope);
}

Scope Caches::scopeStatedBy(const Instruction& instruction) const {
  const Scope scopes[] = {Scope::Wave, family_ == Family::Cdna5 ? Scope::Cluster : Scope::Group, Scope::Agent,
                          Scope::System};
  if (family_ == Family::Gfx942)
    return scopes[(instruction.modifier("sc0") ? 1 : 0) + (instruction.modifier("sc1") ? 2 : 0)];
  const Modifier* scope = instruction.modifier("scope");
  if (!scope)
    return Scope::Wave;
  if (!scope->values.empty())
    return scopes[scope->values[0] & 3];
  const llvm::StringRef name = scope->text;
  return name == "SCOPE_SYS"   ? Scope::System
         : name == "SCOPE_DEV" ? Scope::Agent
         : name == "SCOPE_SE"  ? scopes[1]
                               : Scope::Wave;
}

Scope Caches::coherenceOf(const Instruction& access, MemoryClass kind) const {
  const Scope nearest = splitsGroups_ ? Scope::Wave : Scope::Group;
  // Release 18 gave no access a scope.
  if (family_ >= Family::Gfx12)
    return !hasChange(release_, Change::Gfx12AccessesHaveScopes) ? Scope::System
                                                                 : std::max(scopeStatedBy(access), nearest);
  // On an atomic, sc0 and glc ask for the old value.
  if (family_ == Family::Gfx942 && kind == MemoryClass::Atomic)
    return access.modifier("sc1") ? Scope::System : Scope::Agent;
  if (family_ == Family::Gfx942)
    return scopeStatedBy(access);
  if (kind != MemoryClass::Load)
    return Scope::System;
  if (!access.modifier("glc"))
    return nearest;
  return family_ == Family::Gfx10 && !access.modifier("dlc") ? Scope::Group : Scope::System;
}

Levels Caches::invalidatedBy(const Instruction& instruction, const Description& description) const {
  if (!description.has(Trait::Invalidates) || !description.isVectorMemory())
    return 0;
  if (description.has(Trait::ArrayCache))
    return agentLevel | systemLevel;
  if (description.has(Trait::SecondLevelCache))
    return systemLevel;
  if (!description.has(Trait::FirstLevelCache))
    return levelsWithin(scopeStatedBy(instruction));
  return levelsWithin(family_ == Family::Gfx6 ? Scope::System
                                              : (family_ == Family::Gfx90a ? Scope::Agent : Scope::Group));
}

Scope Caches::writtenBackBy(const Instruction& instruction, const Description& description) const {
  if (!description.has(Trait::WritesBack) || !description.isVectorMemory())
    return Scope::Wave;
  return family_ == Family::Gfx90a ? Scope::System : scopeStatedBy(instruction);
}

std::string Caches::spellScope(Scope scope) const {
  constexpr const char* bits[] = {"", "sc0", "sc1", "sc0 sc1"};
  constexpr const char* names[] = {"scope:SCOPE_CU", "scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS"};
  return (family_ == Family::Gfx942 ? bits : names)[numberOf(scope)];
}

std::string Caches::spellCoherence(Scope scope, MemoryClass kind) const {
  if (family_ == Family::Gfx942 && kind == MemoryClass::Atomic)
    return "`sc1`";
  if (family_ == Family::Gfx942 || family_ >= Family::Gfx12)
    return "`" + spellScope(scope) + "`";
  return family_ == Family::Gfx10 && scope > Scope::Group ? "`glc dlc`" : "`glc`";
}

std::string Caches::spellInvalidation(Levels levels) const {
  const Scope scope =
      levels & systemLevel ? Scope::System : (levels & agentLevel ? Scope::Agent : Scope::Group);
  std::string nearest = hasVolatileInvalidation_ ? "`buffer_wbinvl1_vol`" : "`buffer_wbinvl1`";
  switch (family_) {
  case Family::Gfx6: return nearest;
  case Family::Gfx90a: return scope == Scope::System ? "`buffer_invl2` and then " + nearest : nearest;
  case Family::Gfx942: return "`buffer_inv " + spellScope(scope) + "`";
  case Family::Gfx12:
  case Family::Cdna5: return "`global_inv " + spellScope(scope) + "`";
  default: return scope == Scope::Group ? "`buffer_gl0_inv`" : "`buffer_gl1_inv` and then `buffer_gl0_inv`";
  }
}

std::string Caches::spellWriteBack(Scope scope) const {
  if (family_ == Family::Gfx90a)
    return "`buffer_wbl2`";
  return (family_ == Family::Gfx942 ? "`buffer_wbl2 " : "`global_wb ") + spellScope(scope) + "`";
}

std::string Caches::source() const {
  constexpr const char* names[] = {"GFX6-GFX9",   "GFX90A", "GFX942", "GFX10-GFX11",
                                   "GFX10-GFX11", "GFX12",  "GFX125x"};
  return std::string("AMDGPUUsage, Memory Model ") + names[size_t(family_)];
}

} // namespace wavecheck::memory_model
