#pragma once

#include <cstdint>
#include <vector>

namespace llvm {
class CallBase;
class Function;
class GlobalValue;
class Value;
} // namespace llvm

namespace wavecheck {

/// What a function, with all that it calls, needs of its surroundings.
struct Survey {
  std::vector<const llvm::GlobalValue*> globals; ///< Intrinsics aside.
  /// The aliases among them that stand only for unknown callees. surveyFunction does not look for these.
  std::vector<const llvm::GlobalValue*> calledAliases;
  bool usesFlatPointers = false;
  bool castsAddressSpaces = false;
  bool hasAllocas = false;
  bool readsRuntimeData = false; ///< The dispatch packet, the queue or the implicit arguments.
  bool changesMode = false;
  bool traps = false;                          ///< In the function itself.
  bool kills = false;                          ///< It kills or demotes lanes.
  std::vector<const llvm::CallBase*> setsExec; ///< Its calls of llvm.amdgcn.init.exec and its kin.
  bool readsProgramCounter = false;
  bool hasRelocatedConstants = false;
  /// It is strictfp, and reads or sets MODE or rounds by it. So its caller may have set any rounding.
  bool inheritsRounding = false;
  /// How many registers its calls of llvm.amdgcn.writelane may change in inactive lanes, and in which.
  unsigned wordsWrittenByLane = 0;
  uint64_t writtenLanes = 0;
  std::vector<const llvm::Value*> laneOperands; ///< Of those calls.
};

Survey surveyFunction(const llvm::Function& function);

} // namespace wavecheck
