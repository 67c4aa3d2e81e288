#include "verify/groups/group_run.h"

#include "semantics/state/sampler.h"
#include "verify/core/terms.h"
#include "verify/testing/step_values.h"

#include <llvm/Support/xxhash.h>

#include <cstring>

namespace wavecheck {
namespace {

using Kind = Step::Kind;
using Field = GroupLaunch::Field;

constexpr uint64_t workOfStep = 100;
/// A wave that goes round a loop this often lets the others have a turn, in case it polls and counts its
/// tries.
constexpr uint64_t iterationsInTurn = 4096;

uint64_t valueOf(const GroupLaunch::Input& field, const GroupInput& input, unsigned wave) {
  switch (field.field) {
  case Field::WaveIndex: return wave;
  case Field::GroupId: return input.id[field.axis];
  case Field::GroupSize: return input.size[field.axis];
  case Field::GroupCount: return input.groups[field.axis];
  case Field::GridSize: return uint64_t{input.groups[field.axis]} * input.size[field.axis];
  case Field::Dimensions: return 3;
  case Field::ItemId:
  case Field::Zero: break;
  }
  return 0;
}

} // namespace

GroupRun::GroupRun(const TestPlan& plan, const KernelUses& uses)
    : plan_(plan), uses_(uses), lanes_(plan.launch.graph->waveSize()) {}

/// What no input sets stays the same from run to run: junk, and the addresses that the loader picks.
void GroupRun::addWave() {
  Wave& wave = waves_.emplace_back(plan_.tape);
  wave.index = waves_.size() - 1;
  for (const TestPlan::Input& input : plan_.inputs) {
    const Variable& variable = input.variable;
    if (variable.hint.kind == Hint::Kind::Fixed) {
      wave.registers.write(input.column, 0,
                           llvm::APInt(64, variable.hint.number).zextOrTrunc(input.column.width));
      continue;
    }
    const bool isRegister = variable.hint.kind == Hint::Kind::Junk;
    Random random(llvm::xxh3_64bits(variable.name.starts_with("junk") ? "" : variable.name) +
                  (isRegister ? wave.index : 0));
    for (const auto [word, plane] : llvm::enumerate(input.column.planes))
      std::generate_n(wave.registers.plane(plane), wave.registers.entries(input.column.perLane), [&] {
        return random() &
               llvm::maskTrailingOnes<uint32_t>(std::min<size_t>(32, input.column.width - 32 * word));
      });
  }
}

void GroupRun::setInputs(Wave& wave) {
  const unsigned first = wave.index * lanes_, active = std::min(lanes_, input_->items() - first);
  wave.exec = llvm::maskTrailingOnes<uint64_t>(active);
  wave.registers.write(plan_.exec, 0, llvm::APInt(lanes_, wave.exec));
  for (const auto [scalar, value] : llvm::zip(uses_.scalars, input_->scalars))
    wave.registers.write(scalar.input->column, 0, value);
  for (const auto& [input, field] : uses_.launchInputs) {
    if (field.field != Field::ItemId) {
      wave.registers.write(input->column, 0,
                           llvm::APInt(64, valueOf(field, *input_, wave.index)).trunc(input->column.width));
      continue;
    }
    uint32_t* ids = wave.registers.plane(input->column.planes[0]);
    for (unsigned lane = 0; lane < lanes_; ++lane)
      ids[lane] = lane < active ? input_->idOfItem(first + lane)[field.axis] : 0;
  }
}

void GroupRun::start(const GroupInput& input) {
  input_ = &input;
  waveCount_ = llvm::divideCeil(input.items(), lanes_);
  while (waves_.size() < waveCount_)
    addWave();
  for (unsigned wave = 0; wave < waveCount_; ++wave)
    setInputs(waves_[wave]);
  memory_.clear();
  lastWaveFirst = input.lastWaveFirst;
  lastLaneFirst = false;
  choose(Role::Option, 0);
  dispute({});
}

void GroupRun::setAll(const TestPlan::Input& input, const llvm::APInt& value) {
  for (unsigned wave = 0; wave < waveCount_; ++wave)
    waves_[wave].registers.write(input.column, 0, value);
}

void GroupRun::choose(Role role, uint64_t seed) {
  Random random(seed);
  const auto pattern = [](uint64_t bits) { return uint32_t(bits & 0xff) * 0x01010101U; };
  unwritten_[0] = unwritten_[1] = pattern(Random(input_->seed)() | 0x10);
  if (role == Role::Arbitrary && seed != 0)
    unwritten_[size_t(Side::Source)] = pattern(seed > 2 ? random() : seed - 2);
  for (const TestPlan::Input& input : plan_.inputs) {
    if (input.variable.role != Role::Option && input.variable.role != Role::Arbitrary)
      continue;
    // The backend tends to treat all sites alike, so the first two seeds move them in step.
    llvm::SmallVector<uint64_t, 2> words((input.column.width + 63) / 64);
    std::ranges::generate(words, [&] {
      return input.variable.role != role ? 0 : seed > 2 ? random() : seed == 1 ? UINT64_MAX : seed / 2;
    });
    setAll(input, llvm::APInt(input.column.width, words));
  }
}

void GroupRun::dispute(std::string_view id) {
  for (const TestPlan::Input& input : plan_.inputs)
    if (input.variable.role == Role::Doubt)
      setAll(input, llvm::APInt(1, !id.empty() && doubtId(input.variable) == id));
}

void GroupRun::stop(Ending::Kind kind, const Step& step, unsigned item) {
  if (!ending_ && !(ignoresRaces && (kind == Ending::Kind::Race || kind == Ending::Kind::Divergent)))
    ending_ = {kind, &step, item};
}

GroupRun::Ending GroupRun::run(Side side, uint64_t mostWork) {
  const TestPlan::Part& part = plan_.part(side);
  side_ = side;
  steps_ = &part.steps;
  ending_.reset();
  workLimit_ = work + mostWork;
  strays_ = 0;
  latestPage_ = UINT64_MAX;
  logs[size_t(side)].clear();
  traces[size_t(side)].clear();
  memory_.undo(side);
  ordering_.start(waveCount_, lanes_);
  barriers_.start(waveCount_);
  if (side == Side::Source) {
    released_.clear();
    contenders_.clear();
    readUnwritten_ = anyContested_ = false;
    footprint_ = 0;
    sourcePages_.clear();
  } else {
    strayLoad_.reset();
    reaches_.assign(part.steps.size(), {});
  }
  for (Wave& wave : llvm::make_range(waves_.begin(), waves_.begin() + waveCount_)) {
    wave.step = 0;
    wave.position = part.start;
    wave.waiting = wave.ended = false;
    wave.queued = 0;
    wave.loops.clear();
    wave.latestLanes.resize(std::max(wave.latestLanes.size(), part.steps.size()));
    wave.reached.assign(side == Side::Target ? part.steps.size() : 0, 0);
    wave.passages[size_t(side)].clear();
  }

  while (true) {
    const uint64_t before = progress_;
    const Wave* unfinished = nullptr;
    for (unsigned turn = 0; turn < waveCount_ && !ending_; ++turn) {
      Wave& wave = waves_[lastWaveFirst ? waveCount_ - 1 - turn : turn];
      if (!wave.ended)
        resume(wave);
      unfinished = wave.ended ? unfinished : &wave;
    }
    if (unfinished && progress_ == before)
      stop(Ending::Kind::Stuck, part.steps[unfinished->step - 1], unfinished->index * lanes_);
    if (ending_ || !unfinished)
      return ending_.value_or(Ending());
  }
}

void GroupRun::resume(Wave& wave) {
  const std::vector<Step>& steps = *steps_;
  if (wave.waiting && !barriers_.release(wave.index, steps[wave.step - 1].isNamed))
    return;
  progress_ += std::exchange(wave.waiting, false) ? 1 : 0;
  const auto computeUpTo = [&](size_t position) {
    wave.registers.run(std::exchange(wave.position, position), position);
    work += std::exchange(wave.registers.work, 0) + workOfStep;
  };
  while (wave.step < steps.size()) {
    const Step& step = steps[wave.step++];
    computeUpTo(step.position);
    if (!perform(wave, step) || ending_)
      return;
  }
  computeUpTo(plan_.part(side_).end);
  wave.ended = true;
  barriers_.end(wave.index);
  ++progress_;
}

void GroupRun::copy(Wave& wave, const Column& from, const Column& to) const {
  for (size_t word = 0; word < to.planes.size(); ++word) {
    const uint32_t* in = wave.registers.plane(from.planes[word]);
    uint32_t* out = wave.registers.plane(to.planes[word]);
    if (from.perLane)
      std::copy_n(in, lanes_, out);
    else
      std::fill_n(out, to.perLane ? lanes_ : 1, *in);
  }
}

bool GroupRun::repeatLoop(Wave& wave, const Step& step, uint64_t lanes) {
  for (const Carried& carried : step.carried)
    copy(wave, carried.next.column, carried.last.column);
  work += 2 * step.carried.size() * lanes_;
  Loop& loop = wave.loops.back();
  if (lanes == 0) {
    progress_ += loop.iterations > 0 ? 1 : 0;
    wave.loops.pop_back();
    return true;
  }
  if (work > workLimit_ || memory_.isFull() || ordering_.isExhausted())
    stop(Ending::Kind::TooSlow, step, itemOf(wave, lanes));
  const auto isUnchanged = [&](const Carried& carried) {
    const Column &before = carried.current.column, &after = carried.last.column;
    return std::ranges::equal(before.planes, after.planes, [&](uint32_t a, uint32_t b) {
      return std::memcmp(wave.registers.plane(a), wave.registers.plane(b),
                         4 * wave.registers.entries(after.perLane)) == 0;
    });
  };
  const bool spins =
      std::exchange(loop.changes, wave.changes) == wave.changes && llvm::all_of(step.carried, isUnchanged);
  progress_ += spins ? 0 : 1;
  for (const Carried& carried : step.carried)
    copy(wave, carried.last.column, carried.current.column);
  wave.step = step.partner + 1;
  wave.position = (*steps_)[step.partner].position;
  return ++loop.iterations % iterationsInTurn != 0 && !spins;
}

bool GroupRun::synchronise(Wave& wave, const Step& step, uint64_t lanes) {
  if (!step.isBarrier()) {
    ordering_.fence(wave.index);
    return true;
  }
  if (const uint64_t absent = wave.exec & ~lanes; absent != 0)
    stop(Ending::Kind::Divergent, step, itemOf(wave, absent));
  const uint64_t operands = step.isNamed ? wordOf(wave.registers, step.address.column, 0) : 0;
  const Barriers::Event event =
      barriers_.describe(wave.index, step.event, step.isNamed, operands, operands >> 32);
  std::vector<Passage>& passages = wave.passages[size_t(side_)];
  passages.push_back({event, &step});
  if (side_ == Side::Target && passages.size() > wave.passages[0].size())
    stop(Ending::Kind::Astray, step, itemOf(wave, lanes));
  if (step.value)
    *wave.registers.plane(step.value.column.planes[0]) = barriers_.isEmpty(event);
  ++wave.changes;
  ++progress_;
  wave.waiting = step.event == Synchronisation::Kind::Wait;
  barriers_.perform(wave.index, event);
  return !wave.waiting;
}

void GroupRun::chooseAtomicLanes(Wave& wave, const Step& step) {
  const Column& addresses = step.address.column;
  wave.going =
      nextAtomicLanes(wave.registers, addresses, 0, wave.queued, lastLaneFirst && side_ == Side::Source);
  work += workOfStep / 2 * (addresses.perLane ? std::popcount(wave.queued) : int(wave.queued != 0));
  wave.queued &= ~wave.going;
}

bool GroupRun::perform(Wave& wave, const Step& step) {
  uint64_t lanes = step.lanes ? wordOf(wave.registers, step.lanes.column, 0) : 0;
  if (lanes != 0)
    wave.latestLanes[wave.step - 1] = lanes;
  switch (step.kind) {
  case Kind::LoopStart:
    wave.loops.push_back({.changes = wave.changes});
    for (const Carried& carried : step.carried)
      if (carried.first)
        copy(wave, carried.first.column, carried.current.column);
    return true;
  case Kind::LoopEnd: return repeatLoop(wave, step, lanes);
  case Kind::AtomicRead:
    wave.queued = wave.queued != 0 ? wave.queued : lanes;
    chooseAtomicLanes(wave, step);
    lanes = wave.going;
    break;
  case Kind::AtomicWrite:
    lanes = wave.going;
    if (wave.queued != 0) {
      wave.step = step.partner;
      wave.position = (*steps_)[step.partner].position;
    }
    break;
  default: break;
  }
  if (lanes == 0)
    return true;

  switch (step.kind) {
  case Kind::Undefined: stop(Ending::Kind::Undefined, step, itemOf(wave, lanes)); break;
  case Kind::Unmodelled: stop(Ending::Kind::Unmodelled, step, itemOf(wave, lanes)); break;
  case Kind::Synchronise: return synchronise(wave, step, lanes);
  case Kind::Reach: {
    Reach& reach = reaches_[wave.step - 1];
    reach.times = std::max(reach.times, ++wave.reached[wave.step - 1]);
    reach.lanes += llvm::popcount(lanes);
    ((wave.exec & ~lanes) == 0 ? reach.fully : reach.partly) = true;
    break;
  }
  case Kind::Note:
    if (const unsigned lane = watchedItem.value_or(UINT32_MAX) - wave.index * lanes_;
        lane < lanes_ && (lanes >> lane & 1) != 0 && traces[size_t(side_)].size() < mostLogged)
      traces[size_t(side_)].push_back(
          {&step, wave.registers.read(step.value.column, step.value.column.perLane ? lane : 0)});
    break;
  default: access(wave, step, lanes);
  }
  return true;
}

} // namespace wavecheck
