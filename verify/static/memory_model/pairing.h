#pragma once

#include "verify/static/fault.h"
#include "verify/static/memory_model/events.h"

namespace wavecheck::memory_model {

/// Finds an instruction for each event of the source, and an access in the source for each instruction. A
/// fault is one that no pairing avoids.
void checkOrders(const DescribedCode& code, const llvm::Function& source, const Caches& caches,
                 StaticReport& report);

/// False for most functions, by their opcodes alone.
bool mayHaveStaleLoad(const MachineFunction& code, const llvm::Function& source);
/// Finds scalar loads of what may have been written since the kernel began.
void checkScalarLoads(const DescribedCode& code, const llvm::Function& source, const Caches& caches,
                      StaticReport& report);

} // namespace wavecheck::memory_model
