#pragma once

#include "verify/core/side_effects.h"

#include <vector>

namespace wavecheck {

/// The arguments through which the source has reached one place.
struct ObjectsSeen {
  uint16_t noAlias = 0; ///< The first such argument's index plus one.
  bool other = false;

  void add(const Access& access) {
    if (access.noAlias && (noAlias == 0 || noAlias == access.object + 1))
      noAlias = access.object + 1;
    else
      other = true;
  }
  /// Whether a write there breaks the promise of `noalias`.
  bool clash() const { return noAlias != 0 && other; }
};

/// Eight aligned bytes of one wave's memory, or in the private aperture of one lane's. Masks have a bit for
/// each bit.
struct Cell {
  struct Written {
    uint64_t value = 0;
    uint64_t mask = 0;
    uint64_t poison = 0;
  };

  uint64_t address = 0;
  uint32_t wave = 0;
  uint8_t owner = 0;  ///< The lane plus one, if private.
  uint8_t writer = 0; ///< The last lane to write here.
  bool own[2] = {};   ///< For each side: its caller cannot see this.
  uint64_t initial = 0;
  uint64_t initialised = 0;
  Written sides[2];
  // What the source's promises about aliasing need.
  uint64_t loose = 0;
  uint64_t invariant = 0;
  ObjectsSeen objects;

  bool is(uint32_t inWave, uint8_t ofOwner, uint64_t at) const {
    return address == at && wave == inWave && owner == ofOwner;
  }
  const Written& of(Side side) const { return sides[size_t(side)]; }
  uint64_t valueFor(Side side) const { return of(side).value | (initial & ~of(side).mask); }
  /// The source broke a promise that `invariant` or `noalias` made.
  bool breaksPromise() const {
    return (sides[0].mask & invariant) != 0 || (sides[0].mask != 0 && objects.clash());
  }
};

/// The cells that a batch has touched, in an open-addressed table: tests make millions of accesses.
class TestMemory {
public:
  /// The reference holds until the next call.
  Cell& cell(uint32_t wave, unsigned lane, uint64_t address);
  std::vector<Cell>& cells() { return cells_; }
  const std::vector<Cell>& cells() const { return cells_; }

  void clear();
  /// Undoes a side's accesses, and keeps the initial contents.
  void undo(Side side);

private:
  uint32_t& find(uint32_t wave, uint8_t owner, uint64_t address);

  std::vector<Cell> cells_;
  std::vector<uint32_t> table_; ///< A cell's index plus one.
  size_t latest_ = 0;
};

inline bool isPrivate(uint64_t address) { return address >> 32 == test_layout::privateAperture; }
inline bool isShared(uint64_t address) { return address >> 32 == test_layout::sharedAperture; }

/// Whether a side's caller cannot see this address.
inline bool isOwnMemory(const Launch& launch, Side side, uint64_t address) {
  const auto offset = uint32_t(address);
  if (isShared(address))
    return side == Side::Source ? offset >= own_memory::objectsStart : offset < launch.staticLdsBytes;
  if (!isPrivate(address))
    return false;
  const Term stack = launch.stackPointer;
  return offset - uint32_t(stack.isConstant() ? stack.value().getZExtValue() : test_layout::stackPointer) <
         own_memory::frameBytes;
}

} // namespace wavecheck
