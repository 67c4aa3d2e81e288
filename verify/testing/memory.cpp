#include "verify/testing/memory.h"

namespace wavecheck {

uint32_t& TestMemory::find(uint32_t wave, uint8_t owner, uint64_t address) {
  // Neighbouring cells get neighbouring slots, which share a line of the cache.
  const uint64_t hash =
      (address / 64 ^ (uint64_t{wave} << 8 | owner) * 0xbf58476d1ce4e5b9) * 0x9e3779b97f4a7c15;
  for (size_t slot = (hash >> 36) + address / 8 % 8;; ++slot) {
    uint32_t& entry = table_[slot & (table_.size() - 1)];
    if (entry == 0 || cells_[entry - 1].is(wave, owner, address))
      return entry;
  }
}

Cell& TestMemory::cell(uint32_t wave, unsigned lane, uint64_t address) {
  if (4 * cells_.size() >= table_.size()) {
    table_.assign(std::max<size_t>(4096, 4 * table_.size()), 0);
    for (uint32_t i = 0; i < cells_.size(); ++i)
      find(cells_[i].wave, cells_[i].owner, cells_[i].address) = i + 1;
  }
  address &= ~uint64_t{7};
  const uint8_t owner = isPrivate(address) ? lane + 1 : 0;
  // The second side mostly goes through the cells in the order in which the first made them.
  if (latest_ + 1 < cells_.size() && cells_[latest_ + 1].is(wave, owner, address))
    return cells_[++latest_];
  if (latest_ < cells_.size() && cells_[latest_].is(wave, owner, address))
    return cells_[latest_];
  uint32_t& entry = find(wave, owner, address);
  if (entry == 0) {
    Cell& made = cells_.emplace_back();
    made.address = address;
    made.wave = wave;
    made.owner = owner;
    entry = cells_.size();
  }
  return cells_[latest_ = entry - 1];
}

void TestMemory::clear() {
  if (!cells_.empty())
    std::ranges::fill(table_, 0);
  cells_.clear();
}

void TestMemory::undo(Side side) {
  for (Cell& cell : cells_) {
    cell.sides[size_t(side)] = {};
    if (side == Side::Source) {
      cell.loose = cell.invariant = 0;
      cell.objects = {};
    }
  }
}

} // namespace wavecheck
