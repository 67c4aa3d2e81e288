#pragma once

#include "verify/core/counterparts.h"
#include "verify/static/memory_model/events.h"

// What machine code does to memory, instruction by instruction.
namespace wavecheck::memory_model {

struct MachineAccess {
  bool isReached = false;
  bool mayBeGlobal = false; ///< Through the vector caches.
  bool mayBeLds = false;
  /// What it surely is. Spills, and loads of arguments and other constants, are none of it.
  Traffic traffic = 0;
  Origins origins = 0;                                ///< Of its address.
  std::string variable;                               ///< The one that it surely reaches, if any.
  std::vector<const llvm::Instruction*> counterparts; ///< Empty unless a proof has found them.
};

/// Whether a read needs no order. Images and buffers that are only read may be read anywhere.
bool mayReadConstant(const llvm::Instruction* read);

/// One for each instruction. `constants` are the addresses of the source's loads that need no order.
std::vector<MachineAccess> accessesOf(const DescribedCode& code, const llvm::Function& source,
                                      Origins constants, const Counterparts& counterparts = {});

/// Whether an instruction's address can be that of an access in the source.
inline bool mayComeFrom(Origins machine, Origins source) {
  return ((machine | source) & origin::untraced) || (machine & source);
}

} // namespace wavecheck::memory_model
