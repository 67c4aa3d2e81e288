#include "verify/testing/access_log.h"

#include "semantics/state/fixed_function.h"
#include "verify/testing/memory.h"

#include <map>

namespace wavecheck {
namespace {

using Kind = Step::Kind;

std::optional<AccessFault> findStrayLoad(const AccessLog& source, const AccessLog& target) {
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  for (const LoggedAccess& access : source) {
    const unsigned block = readableBlock(access.step->access);
    // A narrow atomic becomes one on a word, which in a buffer is aligned by its offset, not by its address.
    const unsigned margin = access.step->kind == Kind::AtomicRead && access.step->access.bytes < 4 ? 3 : 0;
    const std::pair range{llvm::alignDown(access.address - margin, block),
                          (access.address + access.step->access.bytes - 1 + margin) | (block - 1)};
    if (ranges.empty() || ranges.back() != range)
      ranges.push_back(range);
    if (range.second < range.first)
      return {};
  }
  std::ranges::sort(ranges);
  for (size_t i = 1; i < ranges.size(); ++i)
    if (ranges[i].first <= ranges[i - 1].second || ranges[i].first - ranges[i - 1].second <= readableGap)
      ranges[i] = {ranges[i - 1].first, std::max(ranges[i].second, ranges[i - 1].second)};
  for (const LoggedAccess& access : target) {
    const bool inSegments =
        access.address >= test_layout::segmentsStart && access.address < test_layout::segmentsEnd;
    if (access.step->kind != Kind::Load || isShared(access.address) || isPrivate(access.address) ||
        inSegments)
      continue;
    const auto after =
        std::ranges::upper_bound(ranges, access.address, {}, &std::pair<uint64_t, uint64_t>::first);
    if (after == ranges.begin() || std::prev(after)->second < access.address + access.step->access.bytes - 1)
      return AccessFault{"a load of memory that the source does not touch", access.lane, access.address};
  }
  return {};
}

/// Whether the access has a turn to keep.
bool isOrdered(const LoggedAccess& access) {
  return access.step->access.isVolatile && access.step->access.rigour <= Rigour::Ordered &&
         (access.step->kind == Kind::Load || access.step->kind == Kind::Store);
}

/// Of two atomic accesses in a row to one place, the second load or the first store may be left out.
std::vector<const LoggedAccess*> accessesInTurn(const AccessLog& source, unsigned lane) {
  std::vector<const LoggedAccess*> wanted;
  for (const LoggedAccess& access : source) {
    if (access.lane != lane || !isOrdered(access))
      continue;
    const LoggedAccess* last = wanted.empty() ? nullptr : wanted.back();
    const bool repeats = last && last->address == access.address && last->step->kind == access.step->kind;
    if (repeats && access.writes() && last->step->access.rigour == Rigour::Ordered)
      wanted.back() = &access;
    else if (!repeats || access.writes() || access.step->access.rigour == Rigour::Volatile)
      wanted.push_back(&access);
  }
  return wanted;
}

/// Each byte of a volatile access must be made after every byte of the one before it.
std::optional<AccessFault> findLostVolatile(const AccessLog& source, const AccessLog& target, unsigned lane) {
  std::vector<const LoggedAccess*> made;
  for (const LoggedAccess& access : target)
    if (access.lane == lane)
      made.push_back(&access);
  const std::vector<const LoggedAccess*> inTurn = accessesInTurn(source, lane);
  auto start = made.begin();
  for (const LoggedAccess& wanted : llvm::make_pointee_range(inTurn)) {
    const Kind kind = wanted.step->kind;
    const bool exact = kind == Kind::Store && !wanted.step->poison &&
                       wanted.step->value.term.node().roles <= 1U << unsigned(Role::Input);
    auto end = start;
    for (unsigned i = 0; i < wanted.step->access.bytes; ++i) {
      const auto found = std::find_if(start, made.end(), [&](const LoggedAccess* access) {
        if (access->writes() != wanted.writes() || !access->covers(wanted.address + i))
          return false;
        return !exact || access->value.extractBits(8, 8 * (wanted.address + i - access->address)) ==
                             wanted.value.extractBits(8, 8 * i);
      });
      if (found == made.end())
        return AccessFault{std::string("a volatile ") + (wanted.writes() ? "store" : "load") +
                               " is missing, changed or out of order",
                           lane, wanted.address};
      end = std::max(end, found + 1);
    }
    start = end;
  }
  return {};
}

/// One lane may make an atomic operation for the others, so any lane's will do.
std::optional<AccessFault> findLostAtomic(const AccessLog& source, const AccessLog& target, unsigned lane) {
  for (const LoggedAccess& wanted : source)
    if (wanted.lane == lane && wanted.step->kind == Kind::AtomicWrite && wanted.step->access.isVolatile &&
        std::ranges::none_of(
            target, [&](const LoggedAccess& made) { return made.writes() && made.covers(wanted.address); }))
      return AccessFault{"a volatile atomic operation is missing", lane, wanted.address};
  return {};
}

/// A byte that a lane accesses as volatile is accessed no more often than in the source.
std::optional<AccessFault> findRepeatedVolatile(const AccessLog& source, const AccessLog& target,
                                                unsigned lane) {
  // Among several lanes, a compare-and-swap may have to be tried again.
  const bool isAlone =
      std::ranges::all_of(source, [&](const LoggedAccess& each) { return each.lane == lane; });
  for (const bool writes : {false, true}) {
    struct Uses {
      int spare = 0;
      unsigned widest = 0;
      bool isVolatile = false;
    };
    std::map<uint64_t, Uses> bytes;
    bool mayRepeat = false;
    for (const LoggedAccess& access : source) {
      if (access.lane != lane || access.writes() != writes || access.step->kind == Kind::Readable)
        continue;
      // A plain load may be made again, or early, or as part of a wider one.
      const bool isVolatile = access.step->access.isVolatile;
      mayRepeat |= writes ? access.step->kind == Kind::AtomicWrite && !isAlone
                          : !isVolatile || access.step->kind == Kind::AtomicRead;
      for (unsigned i = 0; i < access.step->access.bytes; ++i) {
        Uses& uses = bytes[access.address + i];
        uses = {uses.spare + 1, std::max(uses.widest, access.step->access.bytes),
                uses.isVolatile || isVolatile};
      }
    }
    for (const LoggedAccess& access : target) {
      // Only first bytes count, and not those of a widened access, which may cover its neighbours.
      const auto entry = bytes.find(access.address);
      if (!mayRepeat && access.lane == lane && (writes ? access.writes() : access.step->kind == Kind::Load) &&
          access.step->access.guard.perLane() && entry != bytes.end() && entry->second.isVolatile &&
          access.step->access.bytes <= entry->second.widest && --entry->second.spare < 0)
        return AccessFault{access.step->access.space == Space::Private &&
                                   isUnitOutput(access.step->access.address)
                               ? "an export or image atomic is repeated"
                               : "a volatile access is repeated",
                           lane, access.address};
    }
  }
  return {};
}

} // namespace

bool lanesRace(const AccessLog& source) {
  struct Users {
    uint64_t readers = 0;
    uint64_t writers = 0;
  };
  llvm::DenseMap<uint64_t, Users> bytes;
  for (const LoggedAccess& access : source) {
    if (access.step->kind == Kind::Readable || isPrivate(access.address))
      continue;
    for (unsigned i = 0; i < access.step->access.bytes; ++i) {
      // DenseMap reserves the two greatest keys.
      Users& users = bytes[(access.address + i) & INT64_MAX];
      (access.writes() ? users.writers : users.readers) |= uint64_t{1} << access.lane;
      if (users.writers != 0 && !llvm::has_single_bit(users.readers | users.writers))
        return true;
    }
  }
  return false;
}

std::optional<AccessFault> findAccessFault(const AccessLog& source, const AccessLog& target) {
  if (std::optional<AccessFault> fault = findStrayLoad(source, target))
    return fault;
  const auto isVolatile = [](const LoggedAccess& access) { return access.step->access.isVolatile; };
  const auto first = std::ranges::find_if(source, isVolatile);
  if (first == source.end())
    return {};
  for (const auto find : {findLostVolatile, findLostAtomic, findRepeatedVolatile})
    if (std::optional<AccessFault> fault = find(source, target, first->lane))
      return fault;
  return findLostVolatile(source, target, std::find_if(source.rbegin(), source.rend(), isVolatile)->lane);
}

} // namespace wavecheck
