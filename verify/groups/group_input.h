#pragma once

#include "verify/core/result.h"
#include "verify/groups/kernel_uses.h"

namespace wavecheck {

/// A recipe for the contents of memory. An element's value depends on its address and the input's seed alone.
struct MemoryRecipe {
  enum class Kind : uint8_t {
    Bits,      ///< For pointers, buffers of their own, each moved by a few times `limit`.
    Below,     ///< From 0 to below `limit`.
    Signed,    ///< The same, with either sign.
    Bytes,     ///< Each byte is below `limit`.
    Sparse,    ///< Zero, but for a small number in one element of every `limit`.
    Ramp,      ///< `limit` times the element's index: offsets, and indices that never repeat.
    Same,      ///< Always `limit`.
    Constants, ///< The source's own, and their neighbours.
    Edges,
    LastGroup, ///< The number of groups less one, which a count of finished groups is at the end.
    // The rest are floats. Sums and products of the first three are exact.
    Whole,
    Fractions,
    Positive,
    Inexact,
    Scaled,   ///< Inexact, and of sizes from 2^-limit to 2^limit.
    Shifted,  ///< Inexact, and all of a size near 2^limit, where `limit` has a sign.
    SomeNaNs, ///< Fractions, but for a quiet NaN in one element of every `limit`.
  };

  Kind kind = Kind::Bits;
  Format format = Format::Single;
  uint32_t limit = 1;

  bool makesFloats() const { return kind >= Kind::Whole; }
  /// One value. An integer that is wider than the format is filled with several floats.
  uint64_t draw(unsigned width, uint64_t index, uint64_t seed, llvm::ArrayRef<uint64_t> constants) const;
};

/// One work-group's input, complete enough to run again.
struct GroupInput {
  Axes size{1, 1, 1};
  Axes id{};
  Axes groups{1, 1, 1};
  bool lastWaveFirst = false;
  uint64_t seed = 0;
  std::vector<llvm::APInt> scalars;   ///< For each of KernelUses::scalars.
  std::vector<MemoryRecipe> fillings; ///< For each of KernelUses::readers.
  std::map<uint64_t, uint8_t> memory; ///< It comes before the fillings.

  uint32_t items() const { return volumeOf(size); }
  Axes idOfItem(unsigned item) const {
    return {item % size[0], item / size[0] % size[1], item / size[0] / size[1] % size[2]};
  }
};

/// The address of the buffer that a test gives to the pointer with this number.
uint64_t bufferAddress(unsigned number);
/// What memory holds at first where `reader` is the first to load an element.
uint64_t drawElement(const GroupInput& input, const KernelUses& uses, unsigned reader, uint64_t address);

/// Whether a witness is that of a whole work-group.
bool isOfGroup(const Witness& witness);
void markAsOfGroup(Witness& witness);
Witness witnessOf(const GroupInput& input, const KernelUses& uses);
/// What the witness lacks is 0, or the least that the launch allows. Throws InputError for an impossible
/// launch.
GroupInput inputOf(const Witness& witness, const KernelUses& uses, const GroupLaunch& launch);

} // namespace wavecheck
