#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"

#include <llvm/ADT/SmallVector.h>

// What single instructions may do on hardware beyond their meanings.
namespace wavecheck {

/// The ids of the assumptions under which an instruction does no more than its meaning says.
llvm::SmallVector<std::string_view, 2> caveatsOf(const Instruction& instruction, const Target& target);

/// Whether it writes the bits of MODE that make a wave trap, on an exception or on every instruction.
bool mayEnableTraps(const Instruction& instruction);

/// Why a field holds another number than the one written, though LLVM's assembler accepts it. Null if none
/// does.
const char* truncatedField(const Instruction& instruction, const Target& target);

/// Whether it reaches an image, or a buffer through the format of its descriptor. Such a load is modelled as
/// if nothing had been stored.
bool convertsData(const Instruction& instruction);

/// Global wave sync must be followed at once by a wait.
bool needsWaitAtOnce(const Instruction& instruction);

/// The kind of shader that ds_ordered_count names before GFX11: compute, pixel, vertex or geometry, from 0.
std::optional<unsigned> shaderKindOf(const Instruction& instruction, const Target& target);

} // namespace wavecheck
