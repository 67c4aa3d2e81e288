#pragma once

#include "verify/core/side_effects.h"
#include "verify/groups/ordering.h"
#include "verify/testing/memory.h"

#include <llvm/ADT/DenseMap.h>

#include <memory>

namespace wavecheck {

/// Four aligned bytes of a work-group's memory. Flags have a bit for each byte.
struct Word {
  struct Written {
    uint32_t value = 0;
    uint32_t step = 0; ///< The last to write here, and its work-item.
    uint16_t item = 0;
    uint8_t flags = 0;
    uint8_t poison = 0;
  };
  /// What the source's races and its promises about aliasing need.
  struct Use {
    uint32_t loose = 0;      ///< Bits that the source leaves open.
    uint8_t contested = 0;   ///< Work-items wrote different values in no order.
    uint8_t sharedWrite = 0; ///< They wrote in no order, whatever the values.
    uint8_t invariant = 0;
    ObjectsSeen objects;
    uint32_t readStep = 0; ///< The last to read here.
    std::array<Stamp, 4> writes{};
    std::array<Stamp, 4> reads{};
  };

  uint32_t initial = 0;
  uint8_t initialised = 0;
  Written sides[2];
  Use use;

  const Written& of(Side side) const { return sides[size_t(side)]; }
  uint32_t valueFor(Side side) const { return of(side).value | (initial & ~bytesOf(of(side).flags)); }

  static constexpr uint32_t bytesOf(unsigned flags) { return (flags * 0x204081 & 0x01010101) * 0xff; }
  /// The bytes that are not zero.
  static constexpr uint8_t flagsOf(uint32_t bits) {
    return (((bits | ((bits & 0x7f7f7f7f) + 0x7f7f7f7f)) >> 7 & 0x01010101) * 0x01020408) >> 24;
  }
};

/// All the memory that one work-group has touched: global memory, LDS, and each work-item's private memory.
class SharedMemory {
public:
  /// Where a work-item finds a flat address. Only private memory differs from one to another.
  static uint64_t placeOf(uint64_t address, unsigned item);
  static uint64_t addressOf(uint64_t place);

  /// The reference holds until `clear`.
  Word& at(uint64_t place) {
    if (const uint64_t key = place / pageBytes; key != latestKey_)
      turnTo(key);
    return latest_->words[place / 4 % pageWords];
  }

  /// Visits the words that either side has written, in the order in which they were first touched.
  template <typename Visitor>
  void forEachWritten(Visitor visit) {
    for (size_t index = 0; index < used_; ++index)
      for (Page& page = pageAt(index); Word& word : page.words)
        if ((word.sides[0].flags | word.sides[1].flags) != 0)
          visit(page.key * pageBytes + 4 * (&word - page.words.data()), word);
  }
  /// The bytes that were read before anything wrote them, by flat address.
  std::map<uint64_t, uint8_t> initialContents();

  void clear();
  /// Undoes a side's accesses, and keeps the initial contents.
  void undo(Side side);
  bool isFull() const;

private:
  static constexpr unsigned pageWords = 8, pageBytes = 4 * pageWords, chunkPages = 256;
  struct Page {
    uint64_t key = 0;
    std::array<Word, pageWords> words;
  };

  Page& pageAt(size_t index) { return (*chunks_[index / chunkPages])[index % chunkPages]; }
  void turnTo(uint64_t key);

  std::vector<std::unique_ptr<std::array<Page, chunkPages>>> chunks_;
  size_t used_ = 0;
  llvm::DenseMap<uint64_t, Page*> pages_;
  uint64_t latestKey_ = UINT64_MAX;
  Page* latest_ = nullptr;
};

} // namespace wavecheck
