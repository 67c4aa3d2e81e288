#pragma once

#include "verify/static/checks.h"
#include "verify/static/origins.h"

namespace wavecheck::launch {

/// The most that any instruction needs of something, and the first that needs so much.
struct Peak {
  int64_t amount = 0;
  const Instruction* instruction = nullptr;
  const MachineFunction* function = nullptr;

  explicit operator bool() const { return instruction != nullptr; }
  void raise(const Peak& other, int64_t added = 0);
};

/// What a function and its callees use. Sizes count only accesses whose address is a constant.
struct Usage {
  Peak vgprs;
  Peak agprs;
  Peak sgprs;
  Peak vcc;
  Peak flatScratch;
  std::array<Peak, 2>
      groupIdRegisters; ///< Reads of the id in x, and of those in y and z, where they are TTMPs.
  Peak modeWrite;

  Peak scratchAccess;
  Peak scratchComputed; ///< An access whose address is in an SGPR, and not known.
  Peak scratchByLane;   ///< An access whose address is in a VGPR.
  Peak scratchBytes;
  Peak stackBytes;       ///< From the stack pointer on entry.
  Peak needsFlatScratch; ///< An access that reaches scratch memory by way of FLAT_SCRATCH.
  Peak ldsBytes;
  Peak recursion;
  bool callsUnknownCode = false;
};

/// Shown each reachable instruction of the entry point, with the usage of the function that it calls, if any.
using EntryVisitor = llvm::function_ref<void(size_t index, const TracedRegisters&, const Usage* callee)>;

/// Throws Unsupported.
Usage usageOf(const StaticSubject& subject, const DescribedCode& code, const EntryValues& entry,
              EntryVisitor visit);

/// Whether an instruction surely reaches scratch memory by way of FLAT_SCRATCH.
bool usesFlatScratch(const Description& description, const TracedRegisters& registers);

} // namespace wavecheck::launch
