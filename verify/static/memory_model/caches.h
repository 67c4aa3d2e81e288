#pragma once

#include "semantics/isa/description.h"

// What each family of processors needs for a scope, from the tables of code sequences in AMDGPUUsage.
namespace wavecheck::memory_model {

/// Who must see an access, or an order of accesses. Only gfx1250 has clusters.
enum class Scope : uint8_t { Wave, Group, Cluster, Agent, System };

/// A set of cache levels. Bit 0 is the cache of one compute unit, bit 1 those that part an agent's units from
/// one another, and bit 2 those that part it from other agents.
using Levels = uint8_t;

class Caches {
public:
  /// The settings of `entryPoint` decide where a group's waves run, or else the target's features.
  Caches(const Target& target, const MachineFunction& entryPoint);

  /// Whether a group's waves may run on different compute units: WGP mode, or thread-group split.
  bool splitsGroups() const { return splitsGroups_; }
  bool hasLds() const;
  /// Whether a release must wait for vector memory.
  bool releaseWaits(Scope scope) const;
  bool releaseWritesBack(Scope scope) const;
  /// Whether a release must wait for loads that go straight to LDS.
  bool releaseWaitsForFills() const;
  Levels staleAfterAcquire(Scope scope) const;

  /// The widest scope at which an access to global memory is coherent, by its modifiers.
  Scope coherenceOf(const Instruction& access, MemoryClass kind) const;
  Levels invalidatedBy(const Instruction& instruction, const Description& description) const;
  /// Wave for an instruction that writes nothing back.
  Scope writtenBackBy(const Instruction& instruction, const Description& description) const;

  std::string spellCoherence(Scope scope, MemoryClass kind) const;
  std::string spellInvalidation(Levels levels) const;
  std::string spellWriteBack(Scope scope) const;
  /// The section of AMDGPUUsage.
  std::string source() const;

private:
  enum class Family : uint8_t { Gfx6, Gfx90a, Gfx942, Gfx10, Gfx11, Gfx12, Cdna5 };
  Scope scopeStatedBy(const Instruction& instruction) const;
  std::string spellScope(Scope scope) const;

  Family family_ = Family::Gfx6;
  bool splitsGroups_ = false;
  bool hasVolatileInvalidation_;
  unsigned release_;
};

} // namespace wavecheck::memory_model
