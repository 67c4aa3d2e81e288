#include "verify/testing/judge.h"

#include "semantics/term/walk.h"
#include "verify/core/group_launch.h"
#include "verify/core/terms.h"
#include "verify/proving/exclusion.h"
#include "verify/testing/iteration_limit.h"
#include "verify/testing/show.h"

#include <bit>

namespace wavecheck {
namespace {

using Kind = Judgement::Kind;

constexpr unsigned mostIterations = 20'000;
/// A runaway loop with a long body would take minutes to reach the limit on iterations.
constexpr uint64_t spareWork = 200'000'000;
constexpr size_t mostBytesCompared = 512;
constexpr size_t mostLanesExamined = 4;

std::string execName(const Launch& launch) { return launch.graph->variable(launch.exec).name; }

/// The same input with one value for every lane, the given lane's, and that lane moved to the front.
Witness inLaneZero(Witness witness, unsigned lane, const Launch& launch) {
  for (auto& [name, values] : witness.inputs)
    if (lane < values.size())
      values = {llvm::APInt(values[lane])};
  return withOnly(std::move(witness), 0, launch);
}

/// What the target did in one lane, for the source to match.
Observed observe(Batch& batch, unsigned lane, llvm::ArrayRef<Difference> differences) {
  Observed observed;
  for (const TestPlan::Element& element : batch.plan().elements) {
    observed.result.push_back(batch.value(element.actual, 0, lane));
    observed.resultIsPoison.push_back(element.actualPoison &&
                                      batch.value(element.actualPoison.column, 0, lane).isOne());
  }
  const auto add = [&](const Cell& cell, uint64_t mask) {
    for (unsigned byte = 0; byte < 8 && observed.memory.size() < mostBytesCompared; ++byte)
      if (mask >> 8 * byte & 1)
        observed.memory.push_back({cell.address + byte, uint8_t(cell.valueFor(Side::Target) >> 8 * byte),
                                   (cell.of(Side::Target).mask >> 8 * byte & 1) != 0,
                                   (cell.of(Side::Target).poison >> 8 * byte & 1) != 0});
  };
  // With several lanes, a cell may hold another lane's bytes too, so only this lane's stores count.
  for (const Side side : {Side::Source, Side::Target})
    for (const LoggedAccess& access : batch.log(side, 0).accesses)
      for (unsigned i = 0; access.lane == lane && access.writes() && i < access.step->access.bytes; ++i) {
        const uint64_t address = access.address + i;
        const Cell& cell = batch.memory().cell(0, lane, address);
        const bool differs = std::ranges::any_of(differences, [&](const Difference& difference) {
          return difference.kind == Difference::Kind::Memory &&
                 &batch.memory().cells()[difference.index] == &cell;
        });
        const bool alreadyShown =
            side == Side::Target && (cell.of(Side::Source).mask >> 8 * (address % 8) & 1) != 0;
        if (!alreadyShown && (differs || observed.memory.size() < mostBytesCompared / 2))
          add(cell, uint64_t{1} << 8 * (address % 8));
      }
  observed.brokeRule = std::ranges::any_of(differences, [](const Difference& difference) {
    return difference.kind >= Difference::Kind::Preserved;
  });
  return observed;
}

std::string reasonFor(Batch& batch, const Difference& difference) {
  switch (difference.kind) {
  case Difference::Kind::Result: return "wrong result";
  case Difference::Kind::Preserved:
    return batch.plan().preserved[difference.index].name + " is not preserved";
  case Difference::Kind::Undefined: return faultReason(*batch.fault());
  case Difference::Kind::Barriers: {
    const unsigned expected = batch.barriers(Side::Source, 0), actual = batch.barriers(Side::Target, 0);
    return barrierReason(expected >= actual, actual >= expected);
  }
  case Difference::Kind::Memory: break;
  }
  const Cell& cell = batch.memory().cells()[difference.index];
  return storeReason(batch.read(difference).wrong, cell.of(Side::Source).mask, cell.of(Side::Target).mask);
}

bool sharesLds(const Recording& source) {
  return llvm::any_of(source.steps, [](const Step& step) {
    return step.reads() && step.access.space == Space::Local && step.mayBeOwn;
  });
}

Judgement inconclusive(Kind kind, Result result, std::string reason) {
  result.verdict = Verdict::Inconclusive;
  result.reason = std::move(reason);
  return {kind, std::move(result)};
}

Judgement restsOn(Result result, const std::string& id) {
  result.assumes.push_back(id);
  return inconclusive(Kind::Doubtful, std::move(result), "the difference rests on " + id);
}

} // namespace

Witness withOnly(Witness witness, unsigned lane, const Launch& launch) {
  witness.inputs[execName(launch)] = {llvm::APInt::getOneBitSet(launch.exec.width(), lane)};
  return witness;
}

Judge::Judge(Comparison& comparison, const Recording& source, const Recording& target, InstructionSet set)
    : comparison_(comparison), source_(source), actual_(target.outcome.result.elements),
      plan_(comparison, source, target, set, /*keepArguments=*/true), batch_(plan_, 1) {
  batch_.exact = true;
  batch_.loggedWaves = 1;
  batch_.mostIterations = mostIterations;
  // The scalar forms only repeat a run that has ended.
  if (set != InstructionSet::Scalar)
    batch_.spareWork = spareWork;
}

Judge& Judge::allowLongRuns() {
  batch_.mostIterations = 10 * mostIterations;
  return *this;
}

bool Judge::run(const Witness& witness) {
  batch_.fill(witness);
  batch_.runBoth();
  return batch_.liveLanes(0) != 0;
}

Result Judge::report(const Witness& witness, unsigned lane) {
  Result result{.verdict = Verdict::Miscompile,
                .method = "test",
                .assumes = {plan_.assumptions.begin(), plan_.assumptions.end()}};
  result.counterexample = {.lane = lane,
                           .exec = batch_.liveLanes(0),
                           .arguments = showInputs(batch_, comparison_, lane),
                           .witness = witness};
  // Leave out the memory that this run did not touch.
  result.counterexample->witness.memory = batch_.witness(0).memory;
  return result;
}

Result Judge::report(const Witness& witness, const Difference& difference) {
  Result result = report(witness, difference.lane);
  result.reason = reasonFor(batch_, difference);
  result.counterexample->expected = showDifference(batch_, source_.outcome.result, Side::Source, difference);
  result.counterexample->actual = showDifference(batch_, source_.outcome.result, Side::Target, difference);
  locate(difference, *result.counterexample);
  return result;
}

/// Adds the source's line and, if the run was traced, the instructions that lead to the difference.
void Judge::locate(const Difference& difference, Counterexample& counterexample) {
  const Batch::Log& log = batch_.log(Side::Target, 0);
  const LoggedAccess* store = nullptr;
  if (difference.kind == Difference::Kind::Memory) {
    if (const LoggedAccess* expected = lastStore(batch_, Side::Source, difference))
      counterexample.sourceLine = sourceLineOf(expected->step->instruction);
    store = lastStore(batch_, Side::Target, difference);
    counterexample.line = store ? store->step->line : 0;
  }
  if (log.notes.empty() || log.notes.size() == Batch::mostNotes ||
      (!store && difference.kind != Difference::Kind::Result))
    return;
  const unsigned lane = store ? store->lane : difference.lane;
  const Term wrong = !store                                        ? actual_[difference.index]
                     : lastStore(batch_, Side::Source, difference) ? store->step->value.term
                                                                   : store->step->address.term;
  const size_t notes = store ? log.notesBefore[store - log.accesses.data()] : log.notes.size();
  counterexample.excerpt =
      traceBack(wrong, plan_.part(Side::Target).steps, traceOf(batch_, Side::Target, lane, notes),
                traceOf(batch_, Side::Source, lane), /*roughly=*/false);
  if (store)
    addLine(counterexample.excerpt, comparison_, store->step->line, memoryName(store->address));
}

/// The choices of the source, other than disputed rules, that a difference may depend on, the latest last.
std::vector<Term> Judge::choicesBehind(const Difference& difference) {
  std::vector<Term> roots;
  if (difference.kind == Difference::Kind::Result)
    roots.push_back(source_.outcome.result.elements[difference.index]);
  else if (const LoggedAccess* store = difference.kind == Difference::Kind::Memory
                                           ? lastStore(batch_, Side::Source, difference)
                                           : nullptr)
    roots.push_back(store->step->value.term);
  std::vector<Term> choices = variablesOf(roots);
  std::erase_if(
      choices, [](Term each) { return !dependsOn(each, Role::Option) && !dependsOn(each, Role::Arbitrary); });
  // Through a loop or memory, any of them may reach it.
  if (choices.empty())
    choices = source_.options;
  std::ranges::sort(choices, {},
                    [](Term each) { return std::pair(dependsOn(each, Role::Option), each.id()); });
  return choices;
}

/// Whether the bits that tests leave uncompared are all that the source's choices can reach. That holds if
/// its only choices are of arbitrary bits, such as a NaN's payload, and those steer nothing.
bool Judge::looseBitsAreAll() const {
  const auto isChoice = [](const TestPlan::Input& input) {
    return input.side == Side::Source &&
           (input.variable.role == Role::Option || input.variable.role == Role::Doubt);
  };
  const auto escapes = [](const Step& step) {
    const auto isOpen = [](const Slot& slot) { return slot && dependsOn(slot.term, Role::Arbitrary); };
    return step.kind == Step::Kind::LoopStart || isOpen(step.lanes) || isOpen(step.address) ||
           (step.reads() && step.loose);
  };
  return !source_.hasObjects && llvm::none_of(plan_.inputs, isChoice) &&
         llvm::none_of(source_.steps, escapes) && llvm::none_of(source_.outcome.poison, dependsOnChoice);
}

/// The disputed fact, if any, under whose other reading the target gives something else here.
std::string Judge::targetDoubt(const Difference& difference) {
  const Reading before = batch_.read(difference);
  std::map<std::string, std::vector<const TestPlan::Input*>> facts;
  for (const TestPlan::Input& input : plan_.inputs)
    if (input.variable.role == Role::Doubt && input.side == Side::Target)
      facts[doubtId(input.variable)].push_back(&input);
  for (const auto& [id, sites] : facts) {
    for (const TestPlan::Input* site : sites)
      batch_.set(*site, llvm::APInt(1, 1));
    batch_.runSource();
    batch_.runTarget();
    const Reading after = batch_.read(difference);
    if (after.wrong == 0 || ((after.actual ^ before.actual) & before.wrong) != 0)
      return id;
    for (const TestPlan::Input* site : sites)
      batch_.set(*site, llvm::APInt(1, 0));
  }
  return {};
}

Judgement Judge::examineLane(const Witness& witness, llvm::ArrayRef<Difference> differences,
                             const Deadline& deadline) {
  Difference shown = differences.front();
  const unsigned lane = shown.lane;
  // Bits that the source leaves open make a poor exhibit.
  batch_.exact = false;
  const auto* firm =
      std::ranges::find_if(differences, [&](const Difference& each) { return batch_.read(each).wrong != 0; });
  if (firm != differences.end())
    shown = *firm;
  batch_.exact = true;
  Result result = report(witness, shown);

  if (plan_.sourceChooses && (batch_.liveLanes(0) >> lane & 1) != 0) {
    const Exclusion exclusion =
        excludeChoices(comparison_, batch_.witness(0), lane, observe(batch_, lane, differences), deadline);
    if (exclusion.kind == Exclusion::Kind::Allowed)
      return {};
    if (exclusion.kind == Exclusion::Kind::AllowedIfDoubt)
      return restsOn(std::move(result), exclusion.doubt);
    if (exclusion.kind == Exclusion::Kind::Unknown && (firm == differences.end() || !looseBitsAreAll())) {
      const std::vector<Term> choices = choicesBehind(shown);
      const llvm::Instruction* chooser = choices.empty() ? nullptr : source_.chooserOf(choices.back());
      return inconclusive(Kind::Unexplained, std::move(result),
                          "a difference that the source's choices may explain" +
                              (chooser ? ", such as that of " + quote(*chooser) : ""));
    }
  }
  // Only this lane's choices were excluded, and another's may steer its store to where this one looks.
  const auto strays = [](const Step& step) {
    return step.writes() && dependsOn(step.address.term, Role::Arbitrary);
  };
  if (!llvm::has_single_bit(batch_.liveLanes(0)) && !source_.hasObjects &&
      llvm::any_of(source_.steps, strays))
    return inconclusive(Kind::Unexplained, std::move(result),
                        "a difference that another lane's choice of an address may explain");
  if (const std::string id = targetDoubt(shown); !id.empty())
    return restsOn(std::move(result), id);
  return {Kind::Wrong, std::move(result)};
}

Judgement Judge::examineAsGiven(const Witness& witness, const Deadline& deadline) {
  if (!run(witness))
    return {Kind::Undefined};
  const std::vector<Difference> all = batch_.differences();
  const AccessLog& sourceLog = batch_.log(Side::Source, 0).accesses;
  const std::optional<AccessFault> fault = findAccessFault(sourceLog, batch_.log(Side::Target, 0).accesses);
  if ((fault || !all.empty()) && lanesRace(sourceLog))
    return {Kind::Race};
  if (all.empty() && fault) {
    Result result = report(witness, fault->lane);
    result.reason = fault->reason;
    result.counterexample->expected = {memoryName(fault->address), "", "the source's accesses",
                                       "the source's accesses"};
    result.counterexample->actual = {memoryName(fault->address), "", fault->reason, fault->reason};
    const auto chosen = [](const Step& step) {
      return (step.address && dependsOn(step.address.term, Role::Arbitrary)) ||
             (step.lanes && dependsOnChoice(step.lanes.term) && step.address);
    };
    if (std::ranges::any_of(source_.steps, chosen) || source_.hasObjects)
      return {};
    return {Kind::Wrong, std::move(result)};
  }

  batch_.exact = false;
  std::vector<unsigned> lanes;
  for (const bool firm : {true, false})
    for (const Difference& difference : all)
      if ((batch_.read(difference).wrong != 0) == firm &&
          std::ranges::find(lanes, difference.lane) == lanes.end())
        lanes.push_back(difference.lane);
  batch_.exact = true;
  Judgement worst;
  for (const unsigned lane : llvm::ArrayRef(lanes).take_front(mostLanesExamined)) {
    if (lane != lanes.front())
      run(witness);
    std::vector<Difference> own = batch_.differences();
    std::erase_if(own, [&](const Difference& difference) { return difference.lane != lane; });
    if (Judgement judgement = examineLane(witness, own, deadline); judgement.kind > worst.kind)
      worst = std::move(judgement);
    if (worst.kind != Kind::Agrees)
      break;
  }
  return worst;
}

Judgement Judge::examine(const Witness& witness, std::optional<unsigned> suspect, const Deadline& deadline) {
  const Launch& launch = comparison_.launch();
  // Where every wave starts full, the compiler may rely on that, and only a full wave can show a fault.
  if (launch.group && launch.group->size && volumeOf(*launch.group->size) % launch.exec.width() == 0) {
    Witness full = witness;
    full.inputs[execName(launch)] = {llvm::APInt::getAllOnes(launch.exec.width())};
    if (Judgement judgement = examineAsGiven(full, deadline); judgement.kind == Kind::Agrees)
      return judgement;
  }
  const auto exec = witness.inputs.find(execName(launch));
  if (!suspect || exec == witness.inputs.end() || !exec->second[0][*suspect])
    return examineAsGiven(witness, deadline);
  const auto stillDiffers = [&](const Witness& smaller) {
    if (!run(smaller))
      return false;
    batch_.exact = false;
    const bool differs =
        !batch_.differences().empty() ||
        findAccessFault(batch_.log(Side::Source, 0).accesses, batch_.log(Side::Target, 0).accesses);
    batch_.exact = true;
    return differs;
  };
  Witness pair = witness;
  const llvm::APInt& lanes = exec->second[0];
  const unsigned other = lanes.countr_zero() == *suspect ? lanes.getActiveBits() - 1 : lanes.countr_zero();
  pair.inputs[exec->first] = {llvm::APInt::getOneBitSet(lanes.getBitWidth(), *suspect) |
                              llvm::APInt::getOneBitSet(lanes.getBitWidth(), other)};
  for (const Witness& smaller :
       {inLaneZero(witness, *suspect, launch), withOnly(witness, *suspect, launch), pair})
    if (stillDiffers(smaller))
      return examineAsGiven(smaller, deadline);
  return examineAsGiven(witness, deadline);
}

void Judge::dropUnreadWords(Witness& witness) {
  constexpr uint64_t mostWork = 50'000'000;
  const auto outcomeOf = [&](const Witness& input) {
    std::vector<uint64_t> outcome;
    if (run(input))
      for (const Difference& difference : batch_.differences()) {
        const Reading reading = batch_.read(difference);
        const bool inMemory = difference.kind == Difference::Kind::Memory;
        outcome.insert(outcome.end(),
                       {batch_.liveLanes(0), difference.lane, reading.expected, reading.actual,
                        inMemory ? batch_.memory().cells()[difference.index].address : difference.index});
      }
    return outcome;
  };
  std::vector<std::string> names;
  for (const std::string& name : llvm::make_first_range(witness.inputs))
    if (name.starts_with("implicit[") || name.starts_with("queue["))
      names.push_back(name);
  const uint64_t limit = batch_.statistics.work + mostWork;
  const std::vector<uint64_t> whole = names.empty() ? std::vector<uint64_t>() : outcomeOf(witness);
  for (const std::string& name : names) {
    if (whole.empty() || batch_.statistics.work > limit)
      return;
    auto word = witness.inputs.extract(name);
    if (outcomeOf(witness) != whole)
      witness.inputs.insert(std::move(word));
  }
}

Replay Judge::replay(const Witness& witness, const Deadline& deadline) {
  if (const auto limit = witness.inputs.find(iterationLimitInput);
      limit != witness.inputs.end() && !limit->second.empty())
    batch_.mostIterations = limit->second[0].getLimitedValue(mostIterations);
  const Judgement judgement = examineAsGiven(witness, deadline);
  Replay replay{judgement.result};
  run(witness);
  const bool severalLanes = judgement.kind == Kind::Agrees && !llvm::has_single_bit(batch_.liveLanes(0));
  if (severalLanes && lanesRace(batch_.log(Side::Source, 0).accesses)) {
    replay.result = {.verdict = Verdict::Inconclusive, .reason = "the source's lanes race"};
  } else if (judgement.kind == Kind::Agrees && sharesLds(source_) &&
             (!batch_.differences().empty() || llvm::any_of(source_.steps, [](const Step& step) {
               return step.kind == Step::Kind::Synchronise;
             }))) {
    replay.result = {
        .verdict = Verdict::Inconclusive,
        .reason = "the source reads LDS that other work-items would write; give --group-size to run them"};
  } else if (judgement.kind == Kind::Agrees) {
    replay.result = {.verdict = Verdict::Tested, .method = "test", .inputs = 1};
  } else if (judgement.kind == Kind::Race) {
    replay.result = {.verdict = Verdict::Inconclusive, .reason = "the source's lanes race"};
  } else if (judgement.kind == Kind::Undefined) {
    const Batch::Statistics& statistics = batch_.statistics;
    replay.result = {.verdict = Verdict::Undefined,
                     .reason =
                         "the source has undefined behaviour on this input" + whereUndefined(statistics)};
    if (!statistics.unmodelled.empty())
      replay.result = {.verdict = Verdict::Unsupported, .reason = statistics.unmodelled};
    else if (statistics.sourceTooSlow || statistics.targetTooSlow)
      replay.result = {.verdict = Verdict::Inconclusive, .reason = "a loop passed the step limit"};
  }
  const std::optional<Counterexample>& counterexample = replay.result.counterexample;
  const unsigned lane =
      counterexample ? counterexample->lane : batch_.value(plan_.exec, 0, 0).countr_zero() % plan_.exec.width;
  replay.arguments = showInputs(batch_, comparison_, lane);
  replay.sourceTrace = linesOf(traceOf(batch_, Side::Source, lane));
  replay.targetTrace = linesOf(traceOf(batch_, Side::Target, lane));
  if (judgement.kind != Kind::Undefined) {
    replay.expected = showOutputs(batch_, source_.outcome.result, Side::Source, lane);
    replay.actual = showOutputs(batch_, source_.outcome.result, Side::Target, lane);
  }
  return replay;
}

} // namespace wavecheck
