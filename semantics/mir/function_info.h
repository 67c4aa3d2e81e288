#pragma once

#include "codegen/target/target.h"

#include <cstdint>
#include <map>
#include <string>

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace wavecheck::ir {

/// What the backend records of a function under `machineFunctionInfo`.
struct FunctionInfo {
  /// An implicit input's place.
  struct Argument {
    std::string registers; ///< As in `sgpr4_sgpr5`.
    uint32_t mask = UINT32_MAX;
  };

  std::map<std::string, Argument, std::less<>> arguments; ///< By MIR's names, such as `queuePtr`.
  uint8_t floatMode = 0xf0;                               ///< As in Launch.
  bool ieeeMode = true;
  bool dx10Clamp = true;
  uint32_t highAddressBits = 0;
  uint32_t kernargBytes = 0;
  bool isEntryFunction = false;
  std::string scratchDescriptor; ///< These two name registers.
  std::string stackPointer;
};

FunctionInfo infoOf(const llvm::MachineFunction& function);

/// Whether scratch memory is reached through a buffer, whose offsets count all the lanes of a wave.
bool scalesStackPointer(const Target& target);

} // namespace wavecheck::ir
