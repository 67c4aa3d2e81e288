#include "verify/testing/batch.h"

#include "support/bits.h"
#include "verify/testing/step_values.h"

#include <bit>

// How a batch loads and stores.

namespace wavecheck {
namespace {

using Kind = Step::Kind;

/// Past this, the lanes that want more are dropped like ones that loop for too long.
constexpr size_t mostCells = 1 << 20;
constexpr uint64_t workOfAccess = 120;

uint64_t flagsToBytes(uint64_t flags) {
  uint64_t bytes = 0;
  for (; flags != 0; flags &= flags - 1)
    bytes |= uint64_t{0xff} << 8 * std::countr_zero(flags);
  return bytes;
}

uint64_t bytesToFlags(uint64_t bytes) { return (bytes & 0x0101010101010101) * 0x0102040810204080 >> 56; }

uint64_t nonZeroBytes(uint64_t bits) {
  for (const unsigned distance : {4, 2, 1})
    bits |= bits >> distance;
  return flagsToBytes(bytesToFlags(bits));
}

} // namespace

uint64_t Batch::withGivenElements(const Cell& cell, const Access& load, unsigned lane,
                                  uint64_t contents) const {
  const unsigned width = 8 * elementBytesOf(load);
  for (unsigned low = 0; low < 64; low += width) {
    const uint64_t address = cell.address + low / 8;
    // It depends on the address alone, so that a witness runs again on the same contents.
    const std::optional<uint64_t> element =
        plan_.givenElement(evaluator_, cell.wave, lane, load, address, Random(address)());
    if (element)
      contents = (contents & ~(lowMask(width) << low)) | (*element & lowMask(width)) << low;
  }
  return contents;
}

/// Memory gets its initial contents when it is first read, so that they can suit the type of the load.
void Batch::initialise(Cell& cell, uint64_t mask, const Step* step, unsigned lane) {
  mask &= ~cell.initialised;
  if (mask == 0)
    return;
  uint64_t contents = 0;
  if (const std::optional<uint32_t> low = plan_.segmentWord(evaluator_, cell.wave, cell.address)) {
    contents = *low | uint64_t{plan_.segmentWord(evaluator_, cell.wave, cell.address + 4).value_or(0)} << 32;
  } else if (!sampler_) {
    for (auto byte = givenMemory_.lower_bound(cell.address);
         byte != givenMemory_.end() && byte->first - cell.address < 8; ++byte)
      contents |= uint64_t{byte->second} << 8 * (byte->first - cell.address);
  } else if (cell.owner != 0) {
    // A witness has one private memory, so every lane's starts the same.
    for (unsigned byte = 0; byte < 8; ++byte)
      contents |= uint64_t{seededByte(privateSeed_ + cell.wave, cell.address + byte)} << 8 * byte;
  } else if (step && llvm::has_single_bit(step->access.elementBytes)) {
    const unsigned width = 8 * std::min(step->access.elementBytes, 8U);
    for (unsigned low = 0; low < 64; low += width)
      if ((mask >> low & lowMask(width)) != 0)
        contents |= sampler_->draw(step->access.element, width, cell.wave, lane) << low;
  } else {
    contents = sampler_->bits();
  }
  if (step && !plan_.buffers.empty())
    contents = withGivenElements(cell, step->access, lane, contents);
  cell.initial |= contents & mask;
  cell.initialised |= mask;
}

inline void Batch::accessInLane(Side side, const Step& step, size_t wave, unsigned lane, uint64_t address) {
  const bool writes = step.kind == Kind::Store || step.kind == Kind::AtomicWrite;
  const auto entryOf = [&](const Slot& slot) { return slot.column.perLane ? wave * lanes_ + lane : wave; };
  for (unsigned done = 0; done < step.access.bytes;) {
    const unsigned skipped = (address + done) % 8, bytes = std::min(8 - skipped, step.access.bytes - done);
    const unsigned shift = 8 * skipped;
    const uint64_t mask = lowMask(8 * bytes) << shift;
    Cell& cell = memory_.cell(wave, lane, address + done);
    Cell::Written& mine = cell.sides[size_t(side)];
    const bool own = cell.own[size_t(side)] = isOwn(side, cell.address);
    if (side == Side::Source) {
      cell.invariant |= step.access.invariant ? mask : 0;
      cell.objects.add(step.access);
    }
    if (writes) {
      const uint64_t before = cell.valueFor(side);
      const auto replace = [&](uint64_t& field, uint64_t bits) { field = (field & ~mask) | bits << shift; };
      replace(mine.value, bitsAt(evaluator_, step.value, entryOf(step.value), 8 * done, 8 * bytes));
      replace(mine.poison,
              step.poison ? flagsToBytes(bitsAt(evaluator_, step.poison, entryOf(step.poison), done, bytes))
                          : 0);
      if (side == Side::Source)
        replace(cell.loose, bitsAt(evaluator_, step.loose, entryOf(step.loose), 8 * done, 8 * bytes));
      // An atomic on part of a word is made on the whole word, and puts the other bytes back.
      const bool onlyChanges = side == Side::Target && step.kind == Kind::AtomicWrite;
      mine.mask |= onlyChanges ? mask & nonZeroBytes(before ^ mine.value) : mask;
      if (side == Side::Source || cell.sides[0].mask == 0)
        cell.writer = lane;
    } else {
      if (step.kind == Kind::AtomicRead && side == Side::Source && (mine.poison & mask) != 0)
        halt(side, wave, uint64_t{1} << lane, step.text);
      initialise(cell, mask & ~mine.mask, side == Side::Source ? &step : nullptr, lane);
      setBitsAt(evaluator_, step.value, entryOf(step.value), 8 * done, 8 * bytes,
                cell.valueFor(side) >> shift);
      if (step.poison)
        setBitsAt(evaluator_, step.poison, entryOf(step.poison), done, bytes,
                  bytesToFlags(mine.poison >> shift));
      if (step.loose)
        setBitsAt(evaluator_, step.loose, entryOf(step.loose), 8 * done, 8 * bytes,
                  (cell.loose | (own ? ~mine.mask : 0)) >> shift);
    }
    done += bytes;
    statistics.work += workOfAccess;
  }
}

void Batch::access(Side side, const Step& step, size_t wave, uint64_t lanes) {
  const bool logged = wave < loggedWaves;
  if (step.kind == Kind::Readable && !logged)
    return;
  if (memory_.cells().size() > mostCells)
    return halt(side, wave, lanes);
  const auto addressIn = [&](unsigned lane) {
    return word64(step.address.column, step.address.column.perLane ? wave * lanes_ + lane : wave);
  };
  // Where all lanes use one address, the last lane's store wins, and one load serves them all.
  const bool once = !step.address.column.perLane && !isPrivate(addressIn(0)) &&
                    (step.kind != Kind::Load || !step.value.column.perLane);
  for (uint64_t rest = once && !logged ? std::bit_floor(lanes) : lanes; rest != 0; rest &= rest - 1) {
    const unsigned lane = std::countr_zero(rest);
    const uint64_t address = addressIn(lane);
    if (step.kind != Kind::Readable) {
      const bool inSegments = address >= test_layout::segmentsStart && address < test_layout::segmentsEnd;
      if (inSegments && side == Side::Source &&
          (step.kind != Kind::Load ||
           !plan_.segmentWord(evaluator_, wave, address + step.access.bytes - 1))) {
        halt(side, wave, once ? lanes : uint64_t{1} << lane, "write to constant memory, or read beyond it");
        continue;
      }
      accessInLane(side, step, wave, lane, address);
    }
    if (logged && !isOwn(side, address)) {
      Log& log = logs_[size_t(side)][wave];
      log.accesses.push_back(
          {&step, address, lane, step.value ? value(step.value.column, wave, lane) : llvm::APInt()});
      log.notesBefore.push_back(log.notes.size());
    }
  }
}

} // namespace wavecheck
