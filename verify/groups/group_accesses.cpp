#include "verify/groups/group_run.h"

#include "semantics/state/sampler.h"
#include "verify/testing/memory.h"
#include "verify/testing/step_values.h"

#include <llvm/IR/Instructions.h>

// How a work-group loads and stores, and how the source's races are found.

namespace wavecheck {
namespace {

using Kind = Step::Kind;

constexpr uint64_t workOfWord = 150;
/// A load can fault only in a page that the source does not touch.
constexpr uint64_t pageBytes = 4096;
constexpr uint64_t mostStrays = 4096;

bool isGlobal(uint64_t address) { return !isShared(address) && !isPrivate(address); }

Stamp::Manner mannerOf(const Step& step) {
  const bool isAtomic = step.kind == Kind::AtomicRead || step.kind == Kind::AtomicWrite;
  return isAtomic ? Stamp::Atomic : step.access.isVolatile ? Stamp::Volatile : Stamp::Plain;
}

/// Atomics, and volatile accesses, never race with each other. Nor does the plain load with which many
/// compare-and-swap loops begin.
bool tolerates(Stamp load, Stamp store) {
  return store.manner == Stamp::Atomic || (store.manner != Stamp::Plain && load.manner != Stamp::Plain);
}

bool isResultUsed(const Step& step) { return !step.instruction || !step.instruction->use_empty(); }

bool commute(const Step& first, const Step& second) {
  using llvm::AtomicRMWInst;
  const auto kindOf = [](const Step& step) {
    const auto* change = llvm::dyn_cast_if_present<AtomicRMWInst>(step.instruction);
    const AtomicRMWInst::BinOp kind = change ? change->getOperation() : AtomicRMWInst::Xchg;
    return kind == AtomicRMWInst::Sub    ? AtomicRMWInst::Add
           : kind == AtomicRMWInst::FSub ? AtomicRMWInst::FAdd
                                         : kind;
  };
  return kindOf(first) == kindOf(second) && first.access.bytes == second.access.bytes &&
         llvm::is_contained({AtomicRMWInst::Add, AtomicRMWInst::And, AtomicRMWInst::Or, AtomicRMWInst::Xor,
                             AtomicRMWInst::Min, AtomicRMWInst::Max, AtomicRMWInst::UMin, AtomicRMWInst::UMax,
                             AtomicRMWInst::FAdd, AtomicRMWInst::FMin, AtomicRMWInst::FMax},
                            kindOf(first));
}

} // namespace

/// The part of one lane's access that lies in one word.
struct GroupRun::Piece {
  Word& word;
  uint64_t address; ///< Of the word.
  unsigned lane;
  unsigned item;
  unsigned done;    ///< The bytes of the access before it.
  unsigned skipped; ///< The bytes of the word before it.
  unsigned bytes;
  Stamp stamp;
  bool isOwn;

  size_t entryOf(const Slot& slot) const { return slot.column.perLane ? lane : 0; }
  uint8_t flags() const { return ((1U << bytes) - 1) << skipped; }
};

bool GroupRun::isOwn(Side side, uint64_t address) const { return isOwnMemory(plan_.launch, side, address); }

bool GroupRun::sourceTouchesPage(uint64_t address) const {
  return sourcePages_.contains(address / pageBytes);
}

/// Memory gets its initial contents when it is first read, so that they can suit the load.
void GroupRun::initialise(Wave& wave, const Step& step, const Piece& piece, uint8_t flags) {
  uint32_t contents = 0;
  const bool isSegment =
      piece.address >= test_layout::segmentsStart && piece.address < test_layout::segmentsEnd;
  if (isSegment) {
    contents = plan_.segmentWord(wave.registers, 0, piece.address).value_or(0);
  } else if (isShared(piece.address) && uint32_t(piece.address) >= plan_.launch.group->ldsEnd) {
    // Hardware gives zeros beyond a group's LDS.
  } else if (side_ == Side::Target || step.surelyOwn) {
    // Random bits may lead out of the model, where zeros show what a stray load leads to.
    contents = input_->seed % 4 == 0 ? 0 : Random(input_->seed ^ piece.address)();
  } else {
    const unsigned size = elementBytesOf(step.access), reader = uses_.readerOfStep[&step - steps_->data()];
    for (unsigned byte = 0; byte < 4; byte += size) {
      if ((flags >> byte & ((1U << size) - 1)) == 0)
        continue;
      const uint64_t element = llvm::alignDown(piece.address + byte, size);
      std::optional<uint64_t> bits;
      if (!plan_.buffers.empty())
        bits =
            plan_.givenElement(wave.registers, 0, 0, step.access, element, Random(input_->seed ^ element)());
      bits = (bits ? *bits : drawElement(*input_, uses_, reader, element)) >>
             8 * (piece.address + byte - element);
      contents |= (uint32_t(*bits) & ~0U >> (32 - 8 * std::min(size, 4U))) << 8 * byte;
    }
  }
  for (auto given = input_->memory.lower_bound(piece.address);
       !isSegment && given != input_->memory.end() && given->first - piece.address < 4; ++given) {
    const unsigned shift = 8 * (given->first - piece.address);
    contents = (contents & ~(0xffU << shift)) | uint32_t{given->second} << shift;
  }
  piece.word.initial |= contents & Word::bytesOf(flags);
  piece.word.initialised |= flags;
}

void GroupRun::notePromises(const Step& step, const Piece& piece) {
  Word::Use& use = piece.word.use;
  use.invariant |= step.access.invariant ? piece.flags() : 0;
  use.objects.add(step.access);
  const uint8_t written = piece.word.of(Side::Source).flags;
  if ((written & use.invariant) != 0 || (written != 0 && use.objects.clash()))
    stop(Ending::Kind::Undefined, step, piece.item);
}

/// Whether two accesses in no order come from lanes of one wave that took different branches, which the
/// compiler may lay out either way round.
bool GroupRun::tookOtherBranch(Stamp earlier, uint32_t earlierStep, const Step& step, Stamp present) const {
  const std::vector<uint64_t>& lanes = waves_[ordering_.waveOf(present)].latestLanes;
  return ordering_.waveOf(earlier) == ordering_.waveOf(present) &&
         (*steps_)[earlierStep].lanes.term != step.lanes.term &&
         (lanes[earlierStep] & lanes[&step - steps_->data()]) == 0;
}

const Step* GroupRun::onlyContested() {
  const Step* contested = nullptr;
  bool othersExist = false;
  if (anyContested_ && !ignoresRaces)
    memory_.forEachWritten([&](uint64_t place, const Word& word) {
      const Word::Written& written = word.of(Side::Source);
      if (isOwn(Side::Source, SharedMemory::addressOf(place)))
        return;
      othersExist |= (written.flags & ~word.use.contested) != 0;
      contested = word.use.contested != 0 ? &(*steps_)[written.step] : contested;
    });
  return othersExist ? nullptr : contested;
}

/// A byte may end as anything if a write left it open, or if atomics could have combined in another order.
void GroupRun::noteContenders(const Step& step, const Piece& piece, uint32_t before, uint8_t wasOpen) {
  const Word::Written& written = piece.word.of(Side::Source);
  const bool byAtomics = step.kind == Kind::AtomicWrite || (*steps_)[written.step].kind == Kind::AtomicWrite;
  const uint8_t open = wasOpen | written.poison | Word::flagsOf(piece.word.use.loose);
  auto& values = contenders_[piece.address];
  for (unsigned byte = piece.skipped; byte < piece.skipped + piece.bytes; ++byte)
    if (byAtomics || (open >> byte & 1) != 0)
      values[byte].set();
    else
      values[byte].set(uint8_t(before >> 8 * byte)).set(uint8_t(written.value >> 8 * byte));
}

uint8_t GroupRun::fairlyWon(uint64_t place, const Word& word) const {
  const Word::Written &source = word.of(Side::Source), &target = word.of(Side::Target);
  const uint8_t contested = word.use.contested & target.flags;
  const auto values =
      contested == 0 || ignoresRaces ? contenders_.end() : contenders_.find(llvm::alignDown(place, 4));
  if (values == contenders_.end())
    return contested;
  // A value that rests on rounding is known only roughly, and only for the source's last writer.
  if (uses_.choosesRounding &&
      (source.item != target.item ||
       unsigned(std::popcount(source.flags)) > plan_.part(Side::Source).steps[source.step].access.bytes))
    return contested;
  uint8_t won = 0;
  for (unsigned byte = 0; byte < 4; ++byte)
    won |= unsigned(values->second[byte][uint8_t(target.value >> 8 * byte)]) << byte;
  return contested & won;
}

void GroupRun::orderLoad(const Step& step, const Piece& piece) {
  Word::Use& use = piece.word.use;
  bool races = (use.contested & piece.flags()) != 0;
  for (unsigned byte = piece.skipped; byte < piece.skipped + piece.bytes; ++byte) {
    const Stamp write = use.writes[byte];
    races |= !ordering_.precedes(write, piece.stamp) && step.kind != Kind::AtomicRead &&
             (!tolerates(piece.stamp, write) ||
              tookOtherBranch(write, piece.word.of(Side::Source).step, step, piece.stamp));
    // An atomic operation is put in order by its write.
    if (Stamp& read = use.reads[byte]; step.kind != Kind::AtomicRead)
      read = ordering_.precedes(read, piece.stamp) ? piece.stamp : ordering_.merge(read, piece.stamp);
  }
  if (step.kind != Kind::AtomicRead)
    use.readStep = &step - steps_->data();
  if (races)
    stop(Ending::Kind::Race, step, piece.item);
  if (piece.stamp.manner != Stamp::Plain)
    if (const auto found = released_.find(piece.address / 4); found != released_.end())
      ordering_.tell(ordering_.waveOf(piece.stamp), found->second);
}

/// A write that changes nothing is in no race. One that does, beside another write, leaves its bytes
/// contested.
void GroupRun::orderStore(const Step& step, const Piece& piece, uint8_t changed) {
  Word::Use& use = piece.word.use;
  const Step& earlier = (*steps_)[piece.word.of(Side::Source).step];
  const unsigned wave = ordering_.waveOf(piece.stamp);
  bool races = false;
  for (unsigned byte = piece.skipped; byte < piece.skipped + piece.bytes; ++byte) {
    const Stamp last = std::exchange(use.writes[byte], piece.stamp);
    const uint8_t flag = 1U << byte;
    races |= (changed & flag) != 0 && !ordering_.precedes(use.reads[byte], piece.stamp) &&
             (!tolerates(use.reads[byte], piece.stamp) ||
              tookOtherBranch(use.reads[byte], use.readStep, step, piece.stamp));
    if (ordering_.precedesAll(last)) {
      use.contested &= ~flag;
      use.sharedWrite &= ~flag;
    } else if (ordering_.precedes(last, piece.stamp)) {
      use.contested |= use.sharedWrite & changed & flag;
    } else if (last.manner == Stamp::Plain || piece.stamp.manner == Stamp::Plain) {
      use.contested |= changed & flag;
      use.sharedWrite |= flag;
      races |= step.kind == Kind::AtomicWrite || last.manner == Stamp::Atomic;
    } else if (ordering_.waveOf(last) == wave && earlier.lanes.term != step.lanes.term) {
      // The lanes took different branches, which the compiler may lay out in either order.
      const bool areAtomics = step.kind == Kind::AtomicWrite && earlier.kind == Kind::AtomicWrite;
      races |= areAtomics && (isResultUsed(step) || isResultUsed(earlier));
      use.contested |= areAtomics && commute(earlier, step) ? 0 : flag;
    }
  }
  if (races)
    stop(Ending::Kind::Race, step, piece.item);
  anyContested_ |= use.contested != 0;
  if (piece.stamp.manner != Stamp::Plain && uses_.hasFences)
    joinInto(released_[piece.address / 4], ordering_.knownTo(wave));
}

inline void GroupRun::load(Wave& wave, const Step& step, const Piece& piece) {
  Word& word = piece.word;
  const Word::Written& mine = word.of(side_);
  const uint8_t unwritten = piece.flags() & ~mine.flags;
  uint32_t value = mine.value, loose = word.use.loose;
  if (unwritten != 0 && piece.isOwn) {
    value |= unwritten_[size_t(side_)] & Word::bytesOf(unwritten);
    readUnwritten_ |= side_ == Side::Source;
    loose |= Word::bytesOf(unwritten);
  } else if (unwritten != 0) {
    if (const uint8_t fresh = unwritten & ~word.initialised; fresh != 0)
      initialise(wave, step, piece, fresh);
    value = word.valueFor(side_);
  }
  const unsigned low = 8 * piece.done, count = 8 * piece.bytes, shift = 8 * piece.skipped;
  setBitsAt(wave.registers, step.value, piece.entryOf(step.value), low, count, value >> shift);
  if (side_ == Side::Target)
    return;
  if (step.kind == Kind::AtomicRead && (mine.poison & piece.flags()) != 0)
    stop(Ending::Kind::Unmodelled, step, piece.item);
  setBitsAt(wave.registers, step.poison, piece.entryOf(step.poison), piece.done, piece.bytes,
            mine.poison >> piece.skipped);
  setBitsAt(wave.registers, step.loose, piece.entryOf(step.loose), low, count, loose >> shift);
  if (isPrivate(piece.address))
    return;
  notePromises(step, piece);
  orderLoad(step, piece);
}

inline void GroupRun::store(Wave& wave, const Step& step, const Piece& piece) {
  Word& word = piece.word;
  Word::Written& mine = word.sides[size_t(side_)];
  const unsigned low = 8 * piece.done, count = 8 * piece.bytes, shift = 8 * piece.skipped;
  const uint32_t value = bitsAt(wave.registers, step.value, piece.entryOf(step.value), low, count) << shift;
  const uint32_t before = mine.value;
  const uint8_t changed =
      piece.flags() & (Word::flagsOf(word.valueFor(side_) ^ value) | ~(mine.flags | word.initialised));
  // An atomic on part of a word is made on the whole word, and puts the other bytes back.
  const uint8_t flags = side_ == Side::Target && step.kind == Kind::AtomicWrite ? changed : piece.flags();
  const uint32_t mask = Word::bytesOf(flags);
  mine.value = (mine.value & ~mask) | (value & mask);
  mine.flags |= flags;
  if (changed != 0) {
    ++wave.changes;
    ++progress_;
  }
  if (side_ == Side::Source) {
    const uint8_t wasOpen = mine.poison | Word::flagsOf(word.use.loose);
    mine.poison = (mine.poison & ~flags) |
                  bitsAt(wave.registers, step.poison, piece.entryOf(step.poison), piece.done, piece.bytes)
                      << piece.skipped;
    word.use.loose = (word.use.loose & ~mask) |
                     bitsAt(wave.registers, step.loose, piece.entryOf(step.loose), low, count) << shift;
    if (!isPrivate(piece.address)) {
      notePromises(step, piece);
      orderStore(step, piece, changed);
      // Lanes that wrote the same bits may have differed in leaving them open.
      if (((word.use.contested | (wasOpen & word.use.sharedWrite)) & flags) != 0 && !piece.isOwn)
        noteContenders(step, piece, before, wasOpen);
    }
  } else if (!piece.isOwn && (flags & ~word.of(Side::Source).flags) != 0 && ++strays_ > mostStrays) {
    stop(Ending::Kind::Astray, step, piece.item);
  }
  mine.step = &step - steps_->data();
  mine.item = piece.item;
}

/// Checks an address against what the launch provides. Returns whether to make the access.
inline bool GroupRun::admits(Wave& wave, const Step& step, uint64_t address, unsigned item) {
  const uint64_t last = address + step.access.bytes - 1;
  if (side_ == Side::Source && isShared(address) && !isOwn(side_, address) &&
      uint32_t(last) >= plan_.launch.group->ldsEnd)
    stop(Ending::Kind::Undefined, step, item);
  if (!isGlobal(address) || (address / pageBytes == latestPage_ && last / pageBytes == latestPage_))
    return step.kind != Kind::Readable;
  if (address >= test_layout::segmentsStart && address < test_layout::segmentsEnd) {
    if (side_ == Side::Source && step.kind != Kind::Readable &&
        (step.kind != Kind::Load || !plan_.segmentWord(wave.registers, 0, last)))
      stop(Ending::Kind::Undefined, step, item);
    return step.kind != Kind::Readable;
  }
  for (uint64_t page = address / pageBytes; page <= last / pageBytes; ++page) {
    if (side_ == Side::Source) {
      sourcePages_.insert(page);
    } else if (!sourcePages_.contains(page) && step.reads()) {
      if (!strayLoad_)
        strayLoad_ = Touch{&step, std::max(address, page * pageBytes), item, llvm::APInt(),
                           traces[size_t(side_)].size()};
      if (++strays_ > mostStrays)
        stop(Ending::Kind::Astray, step, item);
      return true;
    }
  }
  latestPage_ = step.reads() || side_ == Side::Source ? last / pageBytes : latestPage_;
  return step.kind != Kind::Readable;
}

void GroupRun::access(Wave& wave, const Step& step, uint64_t lanes) {
  barriers_.noteAccess(wave.index);
  const Column& addresses = step.address.column;
  // One load serves all lanes. Two of the source's are enough to show that several lanes read the address.
  if (step.kind == Kind::Readable ? !addresses.perLane
                                  : step.kind == Kind::Load && !step.value.column.perLane && !watchedItem)
    lanes = (lanes & -lanes) | (side_ == Side::Source ? std::bit_floor(lanes) : 0);
  const Stamp::Manner manner = mannerOf(step);
  for (; lanes != 0 && !ending_; lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes), item = wave.index * lanes_ + lane;
    const uint64_t address = wordOf(wave.registers, addresses, addresses.perLane ? lane : 0);
    if (!admits(wave, step, address, item))
      continue;
    footprint_ += side_ == Side::Source ? (address ^ address >> 29) * (address | 1) : 0;
    const Stamp stamp = ordering_.stamp(wave.index, lane, manner);
    for (unsigned done = 0; done < step.access.bytes;) {
      const unsigned skipped = (address + done) % 4, bytes = std::min(4 - skipped, step.access.bytes - done);
      const uint64_t aligned = address + done - skipped;
      const Piece piece{memory_.at(SharedMemory::placeOf(aligned, item)),
                        aligned,
                        lane,
                        item,
                        done,
                        skipped,
                        bytes,
                        stamp,
                        isOwn(side_, aligned)};
      step.writes() ? store(wave, step, piece) : load(wave, step, piece);
      done += bytes;
      work += workOfWord;
    }
    if (watchedItem && logs[size_t(side_)].size() < mostLogged && (step.writes() || item == *watchedItem))
      logs[size_t(side_)].push_back(
          {&step, address, item, wave.registers.read(step.value.column, step.value.column.perLane ? lane : 0),
           traces[size_t(side_)].size()});
  }
}

} // namespace wavecheck
