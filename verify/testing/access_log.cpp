#include "verify/testing/access_log.h"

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
    if (ranges[i].first - 1 <= ranges[i - 1].second || ranges[i].first == 0)
      ranges[i] = {ranges[i - 1].first, std::max(ranges[i].second, ranges[i - 1].second)};
  for (const LoggedAccess& access : target) {
    const bool inSymbols =
        access.address >= test_layout::segmentsStart && access.address < test_layout::symbolsEnd;
    if (access.step->kind != Kind::Load || isShared(access.address) || isPrivate(access.address) || inSymbols)
      continue;
    const auto after =
        std::ranges::upper_bound(ranges, access.address, {}, &std::pair<uint64_t, uint64_t>::first);
    if (after == ranges.begin() || std::prev(after)->second < access.address + access.step->access.bytes - 1)
      return AccessFault{"a load of memory that the source does not touch", access.lane, access.address};
  }
  return {};
}

/// Each byte of a volatile access must be made after every byte of the one before it.
std::optional<AccessFault> findLostVolatile(const AccessLog& source, const AccessLog& target, unsigned lane) {
  std::vector<const LoggedAccess*> made;
  for (const LoggedAccess& access : target)
    if (access.lane == lane)
      made.push_back(&access);
  auto start = made.begin();
  for (const LoggedAccess& wanted : source) {
    const Kind kind = wanted.step->kind;
    if (wanted.lane != lane || !wanted.step->access.isVolatile || (kind != Kind::Load && kind != Kind::Store))
      continue;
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

/// Where a lane's loads, or its stores, are all volatile, the target has no excuse for making one twice.
std::optional<AccessFault> findRepeatedVolatile(const AccessLog& source, const AccessLog& target,
                                                unsigned lane) {
  for (const Kind kind : {Kind::Load, Kind::Store}) {
    struct Uses {
      int spare = 0;
      unsigned widest = 0;
    };
    std::map<uint64_t, Uses> bytes;
    bool allVolatile = true;
    for (const LoggedAccess& access : source) {
      if (access.lane != lane || access.writes() != (kind == Kind::Store) ||
          access.step->kind == Kind::Readable)
        continue;
      allVolatile &= access.step->access.isVolatile && access.step->kind == kind;
      for (unsigned i = 0; i < access.step->access.bytes; ++i) {
        Uses& uses = bytes[access.address + i];
        uses = {uses.spare + 1, std::max(uses.widest, access.step->access.bytes)};
      }
    }
    for (const LoggedAccess& access : target) {
      // Only first bytes count, and not those of a widened access, which may cover its neighbours.
      const auto entry = bytes.find(access.address);
      if (allVolatile && access.lane == lane && access.step->kind == kind &&
          access.step->access.guard.perLane() && entry != bytes.end() &&
          access.step->access.bytes <= entry->second.widest && --entry->second.spare < 0)
        return AccessFault{"a volatile access is repeated", lane, access.address};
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
  for (const auto find : {findLostVolatile, findRepeatedVolatile})
    if (std::optional<AccessFault> fault = find(source, target, first->lane))
      return fault;
  return findLostVolatile(source, target, std::find_if(source.rbegin(), source.rend(), isVolatile)->lane);
}

} // namespace wavecheck
