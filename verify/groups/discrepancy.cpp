#include "verify/groups/discrepancy.h"

#include "verify/testing/show.h"
#include "verify/testing/step_values.h"

namespace wavecheck {
namespace {

using Kind = Discrepancy::Kind;
using Ended = GroupRun::Ending::Kind;

constexpr size_t mostDiscrepancies = 4096;

void findInMemory(GroupRun& run, const TestPlan& plan, bool finished, std::vector<Discrepancy>& found) {
  uint64_t latest = UINT64_MAX;
  run.memory().forEachWritten([&](uint64_t place, const Word& word) {
    const Word::Written &source = word.of(Side::Source), &target = word.of(Side::Target);
    if ((source.flags == target.flags && source.value == target.value) || found.size() >= mostDiscrepancies)
      return;
    const uint64_t address = SharedMemory::addressOf(place);
    const uint8_t stored = run.isOwn(Side::Source, address) ? 0 : source.flags,
                  made = run.isOwn(Side::Target, address) ? 0 : target.flags;
    const uint8_t flags = finished ? stored | made : made & ~stored;
    Discrepancy each{.item = stored != 0 ? source.item : target.item,
                     .source = stored != 0 ? &plan.part(Side::Source).steps[source.step] : nullptr,
                     .target = made != 0 ? &plan.part(Side::Target).steps[target.step] : nullptr};
    each.format = each.source ? storedFormat(*each.source) : std::nullopt;
    // Only global memory and LDS hold a double's words side by side.
    if (each.format == Format::Double && (address != place || each.source->access.alignment < 8))
      each.format.reset();
    each.bytes = each.format ? widthOf(*each.format) / 8 : 4;
    for (unsigned byte = 0; byte < 4; byte += each.bytes) {
      each.place = llvm::alignDown(place + byte, each.bytes);
      if ((flags >> byte & ((1U << each.bytes) - 1)) == 0 || std::exchange(latest, each.place) == each.place)
        continue;
      each.expected = observe(run, Side::Source, each);
      each.actual = observe(run, Side::Target, each);
      if (each.wrongBits(each.expected) != 0)
        found.push_back(each);
    }
  });
}

void findInBarriers(GroupRun& run, bool finished, std::vector<Discrepancy>& found) {
  for (unsigned wave = 0; wave < run.waves(); ++wave) {
    const auto &expected = run.passages(Side::Source, wave), &actual = run.passages(Side::Target, wave);
    const auto [wanted, made] =
        std::ranges::mismatch(expected, actual, {}, &GroupRun::Passage::event, &GroupRun::Passage::event);
    if (made == actual.end() && (wanted == expected.end() || !finished))
      continue;
    Discrepancy& each =
        found.emplace_back(Discrepancy{.kind = Kind::Barrier,
                                       .item = wave * run.lanes(),
                                       .place = uint64_t(made - actual.begin()),
                                       .source = wanted == expected.end() ? nullptr : wanted->step,
                                       .target = made == actual.end() ? nullptr : made->step});
    each.expected = observe(run, Side::Source, each);
    each.actual = observe(run, Side::Target, each);
    return;
  }
}

/// A kernel's result is whether it traps, or the mode that it leaves.
void findInResult(GroupRun& run, std::vector<Discrepancy>& found) {
  for (size_t index = 0; index < run.plan().elements.size(); ++index)
    for (unsigned item = 0; item < run.items(); ++item) {
      Discrepancy each{.kind = Kind::Result, .item = item, .place = index};
      each.expected = observe(run, Side::Source, each);
      each.actual = observe(run, Side::Target, each);
      if (each.wrongBits(each.expected) != 0)
        return found.push_back(each);
    }
}

} // namespace

Seen observe(GroupRun& run, Side side, const Discrepancy& discrepancy) {
  Seen seen;
  if (discrepancy.kind == Kind::StrayLoad) {
    seen.bits = side == Side::Target || run.sourceTouchesPage(discrepancy.place);
  } else if (discrepancy.kind == Kind::Barrier) {
    const std::vector<GroupRun::Passage>& passages = run.passages(side, discrepancy.item / run.lanes());
    if (discrepancy.place < passages.size()) {
      const Barriers::Event& event = passages[discrepancy.place].event;
      seen.bits = (uint64_t{event.barrier} << 32 | event.members) << 3 | unsigned(event.kind);
    }
  } else if (discrepancy.kind == Kind::Result) {
    const TestPlan::Element& element = run.plan().elements[discrepancy.place];
    const auto read = [&](const Column& column) {
      return wordOf(run.registers(discrepancy.item / run.lanes()), column,
                    column.perLane ? discrepancy.item % run.lanes() : 0);
    };
    seen.bits = read(side == Side::Source ? element.expected : element.actual);
    seen.free = side == Side::Source && element.poison ? -read(element.poison.column) : 0;
  } else if (discrepancy.kind != Kind::Memory) {
    seen.bits = side == Side::Target;
  } else {
    const uint64_t all = llvm::maskTrailingOnes<uint64_t>(8 * discrepancy.bytes);
    for (unsigned done = 0; done < discrepancy.bytes; done += 4) {
      const uint64_t place = discrepancy.place + done;
      const Word& word = run.memory().at(place);
      const auto add = [&](uint64_t& field, uint32_t bits) {
        field |= uint64_t{bits >> 8 * (place % 4)} << 8 * done & all;
      };
      const uint8_t flags = run.isOwn(side, SharedMemory::addressOf(place)) ? 0 : word.of(side).flags;
      add(seen.bits, word.valueFor(side));
      add(seen.written, Word::bytesOf(flags));
      add(seen.known, Word::bytesOf(flags | word.initialised));
      if (side == Side::Source)
        add(seen.free, Word::bytesOf(word.of(side).poison | run.fairlyWon(place, word)) | word.use.loose);
    }
  }
  return seen;
}

uint64_t Discrepancy::wrongBits(const Seen& seen) const {
  if (kind != Kind::Memory)
    return (seen.bits ^ actual.bits) & ~seen.free;
  return (((seen.bits ^ actual.bits) | ~actual.known) & seen.written & ~seen.free) |
         (actual.written & ~seen.written);
}

std::string Discrepancy::reason(const TestPlan& plan) const {
  switch (kind) {
  case Kind::Barrier: return barrierReason(source != nullptr, target != nullptr);
  case Kind::Fault: return faultReason(*target);
  case Kind::Hang: return "the machine code never ends";
  case Kind::Runaway: return "the machine code is still in a loop long after the source has ended";
  case Kind::Unfinished: return plan.preserved[place].name + " is not preserved";
  case Kind::Result: return "wrong result";
  case Kind::StrayLoad: return "a load of memory that the source does not touch";
  case Kind::Memory: break;
  }
  return storeReason(wrongBits(expected), expected.written, actual.written);
}

std::vector<Discrepancy> findDiscrepancies(GroupRun& run, const GroupRun::Ending& ending) {
  const TestPlan& plan = run.plan();
  std::vector<Discrepancy> found;
  const bool finished = ending.kind == Ended::Finished;
  findInBarriers(run, finished, found);
  if (ending.kind == Ended::Undefined || ending.kind == Ended::Stuck)
    found.push_back({.kind = ending.kind == Ended::Stuck ? Kind::Hang : Kind::Fault,
                     .item = ending.item,
                     .target = ending.step,
                     .actual = {1}});
  for (unsigned wave = 0; wave < run.waves() && finished; ++wave)
    for (const auto [index, rule] : llvm::enumerate(plan.preserved))
      if (wordOf(run.registers(wave), rule.lanesChanged, 0) != 0)
        found.push_back(
            {.kind = Kind::Unfinished, .item = wave * run.lanes(), .place = index, .actual = {1}});
  if (finished)
    findInResult(run, found);
  findInMemory(run, plan, finished, found);
  if (const std::optional<GroupRun::Touch>& load = run.strayLoad())
    found.push_back({.kind = Kind::StrayLoad,
                     .item = load->item,
                     .place = load->address,
                     .target = load->step,
                     .actual = {1}});
  return found;
}

} // namespace wavecheck
