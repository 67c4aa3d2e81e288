#include "verify/groups/shared_memory.h"

#include "verify/testing/memory.h"

namespace wavecheck {
namespace {

/// Private memory lies here, with the work-items' copies of each word side by side.
constexpr uint64_t privatePlaces = uint64_t{0x5a5a} << 48;
constexpr unsigned itemBits = 10;
constexpr size_t mostPages = 1 << 18;

} // namespace

uint64_t SharedMemory::placeOf(uint64_t address, unsigned item) {
  if (!isPrivate(address))
    return address;
  return privatePlaces | (uint64_t{uint32_t(address) / 4} << itemBits | item) << 2 | address % 4;
}

uint64_t SharedMemory::addressOf(uint64_t place) {
  if (place >> (32 + itemBits) != privatePlaces >> (32 + itemBits))
    return place;
  return uint64_t{test_layout::privateAperture} << 32 | uint32_t(place >> itemBits & ~3U) | place % 4;
}

void SharedMemory::turnTo(uint64_t key) {
  Page*& page = pages_[key];
  if (!page) {
    if (used_ == chunks_.size() * chunkPages)
      chunks_.push_back(std::make_unique<std::array<Page, chunkPages>>());
    page = &pageAt(used_++);
    *page = {key};
  }
  latestKey_ = key;
  latest_ = page;
}

std::map<uint64_t, uint8_t> SharedMemory::initialContents() {
  std::map<uint64_t, uint8_t> contents;
  for (size_t index = 0; index < used_; ++index)
    for (unsigned byte = 0; byte < pageBytes; ++byte)
      if (const Page& page = pageAt(index); page.words[byte / 4].initialised >> byte % 4 & 1)
        contents[addressOf(page.key * pageBytes + byte)] = page.words[byte / 4].initial >> 8 * (byte % 4);
  return contents;
}

void SharedMemory::clear() {
  pages_.clear();
  used_ = 0;
  latestKey_ = UINT64_MAX;
}

void SharedMemory::undo(Side side) {
  for (size_t index = 0; index < used_; ++index)
    for (Word& word : pageAt(index).words) {
      word.sides[size_t(side)] = {};
      if (side == Side::Source)
        word.use = {};
    }
}

bool SharedMemory::isFull() const { return used_ > mostPages; }

} // namespace wavecheck
