#include "verify/groups/group_report.h"

#include "verify/testing/iteration_limit.h"
#include "verify/testing/memory.h"
#include "verify/testing/show.h"
#include "verify/testing/step_values.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace wavecheck {
namespace {

using Kind = Discrepancy::Kind;
using Touch = GroupRun::Touch;

constexpr size_t mostLoadsShown = 4, mostStoresShown = 16;
constexpr RecordingOptions traced{.tracing = true, .wholeGroups = true};

/// An iteration of one work-item is taken to be no more than a hundred operations.
uint64_t workAllowedBy(const Witness& witness, const GroupInput& input) {
  constexpr uint64_t leastWork = 200'000'000, workOfIteration = 100;
  const auto limit = witness.inputs.find(iterationLimitInput);
  if (limit == witness.inputs.end() || limit->second.empty())
    return mostWorkOfReplay;
  return std::min(mostWorkOfReplay,
                  leastWork + limit->second[0].getLimitedValue(UINT32_MAX) * input.items() * workOfIteration);
}

bool covers(const Touch& touch, uint64_t address) {
  return address - touch.address < touch.step->access.bytes;
}

} // namespace

std::string describeEnding(const GroupRun::Ending& ending) {
  using Ended = GroupRun::Ending::Kind;
  const std::string at =
      ending.step && ending.step->instruction ? " at " + quote(*ending.step->instruction) : "";
  switch (ending.kind) {
  case Ended::Unmodelled: return ending.step->text;
  case Ended::Race: return "the work-items race" + at;
  case Ended::Divergent: return "only some lanes of a wave reach the barrier" + at;
  case Ended::Stuck: return "the work-group waits for ever" + at;
  case Ended::TooSlow: return "a loop passed the step limit";
  default: return "the source has undefined behaviour" + at;
  }
}

GroupReporter::GroupReporter(Comparison& comparison)
    : comparison_(comparison), source_(record(comparison, Side::Source, traced)),
      target_(record(comparison, Side::Target, traced)),
      plan_(comparison, source_, target_, bestInstructionSet(), /*keepArguments=*/true), uses_(plan_),
      judge_(plan_, uses_) {}

GroupJudgement GroupReporter::watch(const GroupInput& input, unsigned item) {
  judge_.run().watchedItem = item;
  return judge_.compare(input, mostWork_);
}

std::vector<ShownValue> GroupReporter::showInputs(unsigned item) {
  GroupRun& run = judge_.run();
  std::vector<ShownValue> shown;
  for (const auto [argument, columns] : llvm::zip(comparison_.arguments(), plan_.arguments))
    shown.push_back(showArgument(argument, llvm::map_to_vector(columns, [&](const Column& column) {
                                   return run.registers(0).read(column, 0);
                                 })));
  // The words of an argument that is passed by reference.
  for (const auto& [input, use] : uses_.scalars)
    if (input->variable.name.starts_with("kernarg["))
      shown.push_back(showArgument(
          {input->variable.name, use.format == Format::Single ? "float" : "i32", {}, {use.format}},
          run.registers(0).read(input->column, 0)));
  const size_t limit = shown.size() + mostLoadsShown;
  for (const Touch& touch : run.logs[size_t(Side::Source)])
    if (touch.item == item && touch.step->reads() && !run.isOwn(Side::Source, touch.address) &&
        shown.size() < limit)
      shown.push_back(showBytes(touch.address, touch.step->access, touch.value));
  return shown;
}

/// Both sides are shown at the same places: the source's stores, then the target's other ones.
std::vector<ShownValue> GroupReporter::showStores(Side side, unsigned item) {
  GroupRun& run = judge_.run();
  std::vector<const Touch*> stores;
  for (const Side each : {Side::Source, Side::Target})
    for (const Touch& touch : run.logs[size_t(each)])
      if (touch.item == item && touch.step->writes() && !run.isOwn(each, touch.address) &&
          stores.size() < mostStoresShown &&
          llvm::none_of(stores, [&](const Touch* earlier) { return covers(*earlier, touch.address); }))
        stores.push_back(&touch);
  std::vector<ShownValue> shown;
  for (const Touch* store : stores) {
    llvm::APInt bits(store->value.getBitWidth(), 0);
    bool written = false;
    for (unsigned byte = 0; byte < store->step->access.bytes; ++byte) {
      const Seen seen =
          observe(run, side, {.place = SharedMemory::placeOf(store->address + byte, item), .bytes = 1});
      bits.insertBits(seen.bits, 8 * byte, 8);
      written |= seen.written != 0;
    }
    shown.push_back(written ? showBytes(store->address, typedAccess(*store->step), bits)
                            : showEvent(memoryName(store->address), "not written"));
  }
  return shown;
}

ShownValue GroupReporter::showSeen(const Discrepancy& exhibit, Side side) {
  const bool isSource = side == Side::Source;
  const Seen& seen = isSource ? exhibit.expected : exhibit.actual;
  const uint64_t address = SharedMemory::addressOf(exhibit.place);
  switch (exhibit.kind) {
  case Kind::Barrier:
    return showEvent("barrier operations",
                     std::to_string(judge_.run().passages(side, exhibit.item / plan_.exec.width).size()));
  case Kind::Fault: return showEvent("behaviour", isSource ? "defined" : "undefined");
  case Kind::Hang:
  case Kind::Runaway: return showEvent("end of the program", isSource ? "reached" : "not reached");
  case Kind::Unfinished: {
    const TestPlan::Preserved& rule = plan_.preserved[exhibit.place];
    const Column& column = isSource ? rule.before : rule.after;
    return showArgument({rule.name, "i" + std::to_string(column.width)},
                        judge_.run().registers(exhibit.item / plan_.exec.width).read(column, 0));
  }
  case Kind::Result: return showEvent(source_.outcome.result.name, std::to_string(seen.bits));
  case Kind::StrayLoad: return showEvent(memoryName(address), isSource ? "not read" : "read");
  case Kind::Memory: break;
  }
  // Of a word, only the bytes that were written are shown.
  const uint64_t mask = exhibit.expected.written | exhibit.actual.written;
  const unsigned low = std::countr_zero(mask), width = std::bit_width(mask) - low;
  if (seen.written == 0)
    return showEvent(memoryName(address + low / 8), "not written");
  return showBytes(address + low / 8,
                   exhibit.format ? typedAccess(*exhibit.source) : Access{.elementBytes = 0},
                   llvm::APInt(64, seen.bits).extractBits(width, low));
}

/// The target's store of the exhibit, or an earlier one to LDS of a value that the same work-item never
/// stores there in the source. The two sides lay LDS out differently, so addresses cannot be compared.
const Touch* GroupReporter::firstWrongStore(const Discrepancy& exhibit) {
  const auto& [expected, actual] = judge_.run().logs;
  llvm::DenseSet<std::pair<unsigned, unsigned>> staged;
  const auto keysOf = [&](const Touch& store) {
    // Rounding changes a float's low bytes.
    const unsigned step = uses_.choosesRounding ? std::min(4U, store.step->access.bytes) : 1;
    llvm::SmallVector<std::pair<unsigned, unsigned>, 16> keys;
    for (unsigned byte = step - 1; byte < store.step->access.bytes; byte += step)
      keys.emplace_back(store.item, store.value.extractBitsAsZExtValue(8, 8 * byte));
    return keys;
  };
  const auto isStaging = [](const Touch& touch) {
    return touch.step->kind == Step::Kind::Store && isShared(touch.address);
  };
  for (const Touch& store : llvm::make_filter_range(expected, isStaging))
    for (unsigned byte = 0; byte < store.step->access.bytes; ++byte)
      staged.insert({store.item, store.value.extractBitsAsZExtValue(8, 8 * byte)});

  const uint64_t address =
      SharedMemory::addressOf(exhibit.place) + std::countr_zero(exhibit.wrongBits(exhibit.expected)) / 8;
  const auto last = std::find_if(actual.rbegin(), actual.rend(), [&](const Touch& touch) {
    return touch.step->writes() && covers(touch, address) &&
           (!isPrivate(address) || touch.item == exhibit.item);
  });
  if (last == actual.rend())
    return nullptr;
  return &*std::find_if(actual.begin(), std::prev(last.base()), [&](const Touch& touch) {
    return !staged.empty() && isStaging(touch) &&
           !llvm::all_of(keysOf(touch), [&](auto key) { return staged.contains(key); });
  });
}

void GroupReporter::addExcerpt(const GroupInput& input, const Discrepancy& exhibit,
                               Counterexample& counterexample) {
  GroupRun& run = judge_.run();
  const auto find = [&] {
    return exhibit.kind == Kind::Memory                         ? firstWrongStore(exhibit)
           : exhibit.kind == Kind::StrayLoad && run.strayLoad() ? &*run.strayLoad()
                                                                : nullptr;
  };
  const Touch* culprit = find();
  if (culprit && culprit->item != run.watchedItem) {
    watch(input, culprit->item);
    culprit = find();
  }
  const Step* last = culprit ? culprit->step : exhibit.target;
  if (!last || last->line == 0)
    return;
  std::string written;
  if (culprit) {
    const bool isMisplaced =
        exhibit.kind == Kind::StrayLoad || (last == exhibit.target && exhibit.expected.written == 0);
    counterexample.excerpt =
        traceBack(isMisplaced ? last->address.term : last->value.term, plan_.part(Side::Target).steps,
                  llvm::ArrayRef(run.traces[size_t(Side::Target)]).take_front(culprit->tracePosition),
                  run.traces[size_t(Side::Source)], uses_.choosesRounding);
    written = memoryName(culprit->address) +
              (culprit->item == exhibit.item ? "" : ", by work-item " + std::to_string(culprit->item));
  }
  counterexample.line = last->line;
  addLine(counterexample.excerpt, comparison_, last->line, std::move(written));
}

Counterexample GroupReporter::counterexampleOf(const GroupInput& input, const GroupJudgement& judgement) {
  GroupRun& run = judge_.run();
  const Discrepancy& exhibit = judgement.discrepancies.front();
  const unsigned wave = exhibit.item / run.lanes();
  Counterexample counterexample{
      .lane = exhibit.item % run.lanes(),
      .exec = llvm::maskTrailingOnes<uint64_t>(std::min(run.lanes(), input.items() - wave * run.lanes())),
      .arguments = showInputs(exhibit.item),
      .expected = showSeen(exhibit, Side::Source),
      .actual = showSeen(exhibit, Side::Target),
      .witness = witnessOf(input, uses_),
      .place = GroupPlace{input.size, input.id, input.idOfItem(exhibit.item), wave},
      .sourceLine = sourceLineOf(exhibit.source ? exhibit.source->instruction : nullptr)};
  counterexample.witness.memory = run.memory().initialContents();
  for (const Discrepancy& each : judgement.discrepancies)
    if (each.item / run.lanes() == wave && each.kind == Kind::Memory)
      counterexample.place->wrongLanes |= uint64_t{1} << each.item % run.lanes();
  return counterexample;
}

Replay GroupReporter::report(const Witness& witness) {
  using Judged = GroupJudgement::Kind;
  const GroupInput input = inputOf(witness, uses_, *plan_.launch.group);
  GroupRun& run = judge_.run();
  run.watchedItem.reset();
  mostWork_ = workAllowedBy(witness, input);
  const GroupJudgement judgement = judge_.judge(input, mostWork_);
  const bool differs = judgement.kind >= Judged::Doubtful;
  const unsigned item = differs ? judgement.discrepancies.front().item : judgement.ending.item;
  watch(input, item);

  Replay replay{.result = {.verdict = Verdict::Inconclusive,
                           .method = "test",
                           .assumes = assumptionsOf(plan_, uses_, judgement.sampledChoices || differs)},
                .arguments = showInputs(item),
                .sourceTrace = linesOf(run.traces[size_t(Side::Source)]),
                .targetTrace = linesOf(run.traces[size_t(Side::Target)])};
  Result& result = replay.result;
  if (judgement.kind == Judged::Skipped || judgement.kind == Judged::Unended) {
    using Ended = GroupRun::Ending::Kind;
    result = {.verdict = judgement.ending.kind == Ended::Undefined    ? Verdict::Undefined
                         : judgement.ending.kind == Ended::Unmodelled ? Verdict::Unsupported
                                                                      : Verdict::Inconclusive,
              .reason = describeEnding(judgement.ending)};
    return replay;
  }
  replay.expected = showStores(Side::Source, item);
  replay.actual = showStores(Side::Target, item);
  if (!differs) {
    result.verdict = Verdict::Tested;
    result.inputs = input.items();
    result.groups = 1;
    return replay;
  }
  result.counterexample = counterexampleOf(input, judgement);
  addExcerpt(input, judgement.discrepancies.front(), *result.counterexample);
  if (judgement.kind == Judged::Doubtful) {
    result.reason = "the difference rests on " + judgement.doubt;
    result.assumes.push_back(judgement.doubt);
  } else {
    result.verdict = Verdict::Miscompile;
    result.reason = judgement.discrepancies.front().reason(plan_);
    if (judgement.discrepancies.front().kind == Discrepancy::Kind::Runaway)
      result.assumes.emplace_back("runaway-loop");
  }
  return replay;
}

std::vector<std::string> assumptionsOf(const TestPlan& plan, const KernelUses& uses, bool sampledChoices) {
  std::set<std::string> ids = plan.assumptions;
  // Here the whole group does share its variables.
  ids.erase("local-objects");
  if (uses.hasAtomics)
    ids.insert("atomic-order");
  if (uses.choosesRounding && sampledChoices)
    ids.insert("sampled-rounding");
  return {ids.begin(), ids.end()};
}

} // namespace wavecheck
