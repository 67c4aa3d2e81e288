#include "semantics/state/lanes.h"

#include "semantics/term/graph.h"
#include "support/errors.h"

#include <bit>

namespace wavecheck {
namespace {

struct SourceLane {
  Term index;
  Term exists;
};

/// Field `index` of a table of fields that are `width` bits each.
Term lookUp(Term table, Term index, unsigned width) {
  return zext(trunc(lshr(table, zext(index, 32) * width), width), 32);
}

Term withinQuad(Term lane, unsigned selectors) {
  return (lane & ~3) | lookUp(lane.like(selectors & 0xff), lane & 3, 2);
}

SourceLane dppSource(Graph& graph, unsigned control) {
  Term lane = laneId(graph);
  Term always = graph.boolean(true);
  Term row = lane & ~15;
  Term column = lane & 15;
  const int64_t amount = control & 15;
  const int64_t last = graph.waveSize() - 1;
  if (control <= 0xff)
    return {withinQuad(lane, control), always};
  switch (control >> 4) {
  case 0x10: return {lane + amount, ult(column, 16 - amount)}; // row_shl
  case 0x11: return {lane - amount, uge(column, amount)};      // row_shr
  case 0x12: return {row | ((lane - amount) & 15), always};    // row_ror
  case 0x15: return {row | amount, always};                    // row_share, row_newbcast
  case 0x16: return {lane ^ amount, always};                   // row_xmask
  default: break;
  }
  switch (control) {
  case 0x130: return {lane + 1, ne(lane, last)};     // wave_shl
  case 0x134: return {lane + 1, always};             // wave_rol
  case 0x138: return {lane - 1, ne(lane, 0)};        // wave_shr
  case 0x13c: return {lane - 1, always};             // wave_ror
  case 0x140: return {lane ^ 15, always};            // row_mirror
  case 0x141: return {lane ^ 7, always};             // row_half_mirror
  case 0x142: return {row - 1, uge(lane, 16)};       // row_bcast:15
  case 0x143: return {lane.like(31), uge(lane, 32)}; // row_bcast:31
  default: throw Unsupported("reserved DPP control");
  }
}

Fetched fetch(Term value, Term exec, SourceLane source, FetchRule rule) {
  Term readable = rule.fetchInactive ? source.exists : source.exists & readLane(laneBit(exec), source.index);
  Term fetched = readLane(value, source.index);
  if (rule.boundControl)
    return {ite(readable, fetched, 0), readable.like(1)};
  return {fetched, readable};
}

Term fetchOrZero(Term value, Term exec, Term lane, bool fetchInactive = false) {
  return fetch(value, exec, {lane, lane.graph().boolean(true)}, {fetchInactive, true}).value;
}

Term swizzleSource(Term lane, unsigned pattern) {
  const int64_t mask = pattern & 31;
  const int64_t middle = pattern >> 5 & 31;
  if (pattern >= 0xe000) // FFT
    return lshr(zext(reverseBits(trunc(lane, 5)), 32), std::popcount(pattern & 31)) | (lane & mask);
  if (pattern >= 0xc000) // rotate
    return (lane & mask) | ((lane + ((pattern & 0x400) != 0 ? -middle : middle)) & ~mask);
  if (pattern >= 0x8000)
    return withinQuad(lane, pattern);
  return ((lane & mask) | middle) ^ (pattern >> 10 & 31);
}

/// The lane of this one's group of `span` that has the low bits of `index`.
Term inGroup(Term index, unsigned span) {
  const int64_t low = span - 1;
  return (laneId(index.graph()) & ~low) | (index & low);
}

} // namespace

Fetched fetchDpp(Term value, Term exec, const Dpp& dpp) {
  Term lane = laneId(value.graph());
  Fetched fetched = fetch(value, exec, dppSource(value.graph(), dpp.control), dpp.rule);
  for (auto [mask, low] : {std::pair(dpp.rowMask & 15, 4U), std::pair(dpp.bankMask & 15, 2U)})
    if (mask != 15)
      fetched.writes = fetched.writes & bit(lshr(lane.like(mask), extract(lane, low, 2)), 0);
  return fetched;
}

Term fetchDpp8(Term value, Term exec, unsigned selectors, bool fetchInactive) {
  Term lane = laneId(value.graph());
  return fetchOrZero(value, exec, inGroup(lookUp(lane.like(selectors), lane & 7, 3), 8), fetchInactive);
}

Term rowSelector(Term low, Term high) { return lookUp(concat(high, low), laneId(low.graph()) & 15, 4); }

Fetched fetchInRow(Term value, Term exec, Term selector, bool otherRow, FetchRule rule) {
  return fetch(value, exec, {inGroup(selector, 16) ^ (otherRow ? 16 : 0), value.graph().boolean(true)}, rule);
}

Term fetchOtherHalf(Term value) { return readLane(value, laneId(value.graph()) ^ 32); }

Fetched fetchSwapped(Term other, Term exec, unsigned span, bool intoFirst, FetchRule rule) {
  const Term lane = laneId(other.graph()), isUpper = bit(lane, std::countr_zero(span));
  Fetched fetched = fetch(other, exec, {lane ^ span, isUpper.like(1)}, rule);
  fetched.writes = fetched.writes & (intoFirst ? isUpper : ~isUpper);
  return fetched;
}

Term swizzle(Term value, Term exec, unsigned pattern) {
  return fetchOrZero(value, exec, inGroup(swizzleSource(laneId(value.graph()), pattern & 0xffff), 32));
}

Term pullFromLane(Term value, Term exec, Term address, unsigned span) {
  return fetchOrZero(value, exec, inGroup(lshr(address, 2), span));
}

Term pushToLane(Term value, Term exec, Term address, unsigned span) {
  Graph& graph = value.graph();
  Term destination = inGroup(lshr(address, 2), span);
  Term received = value.like(0);
  // Of several lanes that name one destination, the highest wins.
  for (unsigned sender = 0; sender < graph.waveSize(); ++sender) {
    Term index = graph.constant(32, sender);
    Term arrives = bit(exec, sender) & eq(readLane(destination, index), laneId(graph));
    received = ite(arrives, readLane(value, index), received);
  }
  return received;
}

Term countLanesBelow(Term mask, bool high) {
  Graph& graph = mask.graph();
  Term below = shl(graph.constant(64, 1), laneId(graph)) - 1;
  return popcount(mask & extract(below, high ? 32 : 0, 32));
}

} // namespace wavecheck
