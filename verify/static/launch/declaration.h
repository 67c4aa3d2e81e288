#pragma once

#include "verify/static/origins.h"

namespace wavecheck::launch {

/// A number that a kernel or shader declares.
struct Declared {
  int64_t value = 0;
  std::string setting; ///< As a report names it, such as "`.amdhsa_next_free_vgpr`".
  int64_t written = 0; ///< What the setting itself holds, which may count blocks.

  /// As in "`.amdhsa_next_free_vgpr` is 2".
  std::string text() const { return setting + " is " + std::to_string(written); }
};
using Stated = std::optional<Declared>;

/// The user SGPRs of HSA and Mesa, in the order in which they are filled.
enum class UserInput : uint8_t {
  ScratchBuffer,
  DispatchPointer,
  QueuePointer,
  KernargPointer,
  DispatchId,
  FlatScratchInit,
  PrivateSize
};
constexpr size_t userInputCount = 7;

/// How an entry point asks to be launched, from whichever kinds of descriptor and metadata it has. Where both
/// give a size, this is the smaller.
struct Declaration {
  /// PAL ors the registers of all functions of one stage together, so a field may be another function's.
  bool isPal = false;
  Stated waveSize;
  Stated metadataWaveSize;
  Stated vgprs; ///< As allocated, in whole blocks.
  Stated sgprs; ///< Likewise, and with the special registers that lie among them.
  Stated accumOffset;

  Stated scratchBytes; ///< For each lane.
  Stated scratchEnabled;
  Stated dynamicStack;
  Stated ldsBytes;
  Stated kernargBytes;

  Stated roundSingle;
  Stated roundOthers;
  Stated denormalSingle;
  Stated denormalOthers;
  Stated ieee;
  Stated dx10Clamp;
  Stated halfOverflow;

  std::array<Stated, userInputCount> userInputs;
  Stated userSgprs;
  unsigned preloadedWords = 0;
  unsigned firstPreloadedWord = 0;
  std::array<Stated, 3> workGroupIds;
  bool workGroupInfo = false;
  Stated workItemIds; ///< The last dimension that has one: 0 for x alone.

  const Stated& input(UserInput which) const { return userInputs[size_t(which)]; }
  /// The first SGPR after those of the inputs before `end`.
  unsigned sgprsBefore(size_t end = userInputCount) const;
};

/// Nothing if the function has no descriptor, registers or metadata.
std::optional<Declaration> declarationOf(const MachineFunction& code, const Target& target);

/// What the launch leaves in the registers, on firmware that preloads no arguments.
EntryValues entryValuesOf(const Declaration& declaration, const Target& target);

/// One setting by its key, or nothing.
Stated settingIn(const MachineFunction& code, const std::string& key);

/// The SGPRs above the numbered ones that hold VCC, XNACK_MASK and FLAT_SCRATCH before GFX10.
unsigned specialSgprs(const Target& target, bool vcc, bool xnackMask, bool flatScratch);

} // namespace wavecheck::launch
