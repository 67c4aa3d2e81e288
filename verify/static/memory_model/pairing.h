#pragma once

#include "verify/core/counterparts.h"
#include "verify/static/fault.h"
#include "verify/static/memory_model/events.h"

namespace wavecheck::memory_model {

/// Finds an instruction for each event of the source, and an access in the source for each instruction. A
/// fault is one that no pairing avoids.
void checkOrders(const DescribedCode& code, const llvm::Function& source, const Caches& caches,
                 StaticReport& report);

constexpr std::string_view inlinedOrder =
    "the atomics, fences or volatile accesses of an inlined callee are not followed";

/// Why some instruction may not do for an event that it stands for. Empty if all do.
std::string reviewOrders(const DescribedCode& code, const llvm::Function& source, const Caches& caches,
                         const Counterparts& counterparts);

/// False for most functions, by their opcodes alone.
bool mayHaveStaleLoad(const MachineFunction& code, const llvm::Function& source);
/// Finds scalar loads of what may have been written since the kernel began.
void checkScalarLoads(const DescribedCode& code, const llvm::Function& source, const Caches& caches,
                      StaticReport& report);
/// The same for the reads that each scalar load stands for. Empty if none may have been written.
std::string reviewScalarLoads(const DescribedCode& code, const llvm::Function& source,
                              const Counterparts& counterparts);

} // namespace wavecheck::memory_model
