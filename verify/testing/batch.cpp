#include "verify/testing/batch.h"

#include "verify/core/knowledge.h"
#include "verify/testing/step_values.h"

#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

namespace wavecheck {
namespace {

using Kind = Step::Kind;

constexpr uint64_t allLanes = ~uint64_t{0};
constexpr size_t source = size_t(Side::Source), target = size_t(Side::Target);

} // namespace

Batch::Batch(const TestPlan& plan, size_t waves)
    : plan_(plan), lanes_(plan.launch.graph->waveSize()), evaluator_(plan.tape, waves), live_(waves) {
  for (const Step& step : plan.part(Side::Target).steps)
    reached_.emplace_back(step.kind == Kind::Reach ? waves : 0);
}

bool Batch::isZeroThroughout(const Column& column) const {
  return std::ranges::all_of(column.planes, [&](uint32_t index) {
    const uint32_t* plane = evaluator_.plane(index);
    return std::reduce(plane, plane + evaluator_.entries(column.perLane), 0U, std::bit_or()) == 0;
  });
}

llvm::APInt Batch::value(const Column& column, size_t wave, unsigned lane) const {
  return evaluator_.read(column, column.perLane ? wave * lanes_ + lane : wave);
}

void Batch::set(const TestPlan::Input& input, const llvm::APInt& value) {
  for (size_t word = 0; word < input.column.planes.size(); ++word)
    std::fill_n(evaluator_.plane(input.column.planes[word]), evaluator_.entries(input.column.perLane),
                uint32_t(value.getRawData()[word / 2] >> 32 * (word % 2)));
}

void Batch::fill(Sampler& sampler) {
  sampler_ = &sampler;
  privateSeed_ = sampler.bits();
  sampler.startBatch(waves(), lanes_);
  for (const TestPlan::Input& input : plan_.inputs) {
    if (input.variable.role == Role::Input)
      sampler.fill(evaluator_, input.column, input.variable.hint);
    else
      set(input, llvm::APInt(input.column.width, 0));
    statistics.work +=
        (input.variable.hint.kind == Hint::Kind::Junk ? 4 : 30) * evaluator_.entries(input.column.perLane);
  }
  if (plan_.launch.given)
    fillGivenArguments(sampler);
  memory_.clear();
}

void Batch::fillGivenArguments(Sampler& sampler) {
  for (const GivenInputs::Argument& given : plan_.launch.given->arguments)
    for (const TestPlan::Input& input : plan_.inputs)
      for (size_t entry = 0;
           input.variable.term == given.variable && entry < evaluator_.entries(input.column.perLane); ++entry)
        set(input, entry,
            llvm::APInt(64, given.values->pick(given.format, sampler.bits())).trunc(input.column.width));
}

void Batch::fill(const Witness& witness) {
  sampler_ = nullptr;
  givenMemory_ = witness.memory;
  for (const TestPlan::Input& input : plan_.inputs) {
    const auto& [name, role, scope, hint, term] = input.variable;
    const auto found = witness.inputs.find(name);
    const bool given = role == Role::Input && found != witness.inputs.end() && !found->second.empty();
    const uint64_t usual = hint.kind == Hint::Kind::Fixed      ? hint.number
                           : hint.kind == Hint::Kind::LaneMask ? 1
                                                               : 0;
    set(input, (given ? found->second[0] : llvm::APInt(64, usual)).zextOrTrunc(term.width()));
    for (size_t lane = 1;
         given && input.column.perLane && lane < std::min<size_t>(found->second.size(), lanes_); ++lane)
      evaluator_.write(input.column, lane, found->second[lane].zextOrTrunc(term.width()));
  }
  memory_.clear();
}

Witness Batch::witness(size_t wave) const {
  Witness witness;
  for (const TestPlan::Input& input : plan_.inputs) {
    if (input.variable.role != Role::Input)
      continue;
    std::vector<llvm::APInt>& values = witness.inputs[input.variable.name];
    for (unsigned lane = 0; lane < (input.column.perLane ? lanes_ : 1); ++lane)
      values.push_back(value(input.column, wave, lane));
  }
  for (const Cell& cell : memory_.cells())
    for (unsigned byte = 0; cell.wave == wave && byte < 8; ++byte)
      if (const uint8_t held = cell.initial >> 8 * byte; held != 0)
        witness.memory[cell.address + byte] = held;
  return witness;
}

void Batch::settle() {
  constexpr unsigned rounds = 3;
  for (size_t wave = 0; wave < waves(); ++wave)
    live_[wave] = word64(plan_.exec, wave);
  for (unsigned round = 1;; ++round) {
    runSource();
    bool again = false;
    for (size_t wave = 0; wave < waves(); ++wave) {
      if (live_[wave] == 0 || !sourceStopped(wave))
        continue;
      const uint64_t rest = live_[wave] & ~(halted_[source][wave] | undefined_[source][wave]);
      // A given input is run as it is, or not at all.
      live_[wave] = round < rounds && sampler_ && rest != live_[wave] ? rest : 0;
      if (live_[wave] != 0) {
        evaluator_.write(plan_.exec, wave, llvm::APInt(lanes_, rest));
        again = true;
      }
    }
    if (!again)
      return;
  }
}

void Batch::runBoth() {
  settle();
  runTarget();
  std::vector<uint64_t> rest(waves());
  for (size_t wave = 0; sampler_ && wave < waves(); ++wave) {
    rest[wave] = halted_[target][wave] == 0 ? 0 : live_[wave] & ~halted_[target][wave];
    if (rest[wave] != 0)
      evaluator_.write(plan_.exec, wave, llvm::APInt(lanes_, rest[wave]));
  }
  if (std::ranges::any_of(rest, [](uint64_t lanes) { return lanes != 0; })) {
    settle();
    runTarget();
  }
}

void Batch::compute(size_t from, size_t to) {
  evaluator_.run(from, to);
  statistics.work += std::exchange(evaluator_.work, 0);
}

void Batch::run(Side side) {
  const auto index = size_t(side);
  undefined_[index].assign(waves(), 0);
  halted_[index].assign(waves(), 0);
  logs_[index].resize(std::min(loggedWaves, waves()));
  llvm::for_each(logs_[index], std::mem_fn(&Log::clear));
  iterations_[index] = 0;
  const uint64_t work = statistics.work;
  // The source's latest run is the measure of the target's.
  sourceWork_ = side == Side::Source ? 0 : sourceWork_ != 0 ? sourceWork_ : work - workAtStart_;
  workAtStart_ = work;
  barriers_[index].assign(waves(), {});
  if (side == Side::Target)
    llvm::for_each(reached_, [](llvm::BitVector& waves) { waves.reset(); });
  memory_.undo(side);

  const TestPlan::Part& part = plan_.part(side);
  std::vector<Loop> loops;
  Loop none;
  size_t position = part.start;
  for (size_t i = 0; i < part.steps.size(); ++i) {
    const Step& step = part.steps[i];
    compute(std::exchange(position, step.position), step.position);
    if (step.kind == Kind::LoopStart || step.kind == Kind::AtomicRead)
      loops.emplace_back();
    if (perform(side, step, loops.empty() ? none : loops.back())) {
      i = step.partner;
      position = part.steps[i].position;
      if (step.kind == Kind::AtomicWrite)
        perform(side, part.steps[i], loops.back());
    } else if (step.kind == Kind::LoopEnd || step.kind == Kind::AtomicWrite) {
      loops.pop_back();
    }
  }
  compute(position, part.end);
  if (side == Side::Source)
    for (const Cell& cell : memory_.cells())
      if (cell.breaksPromise())
        undefined_[source][cell.wave] = allLanes;
}

uint64_t Batch::lanesOf(Side side, const Step& step, size_t wave) const {
  const uint64_t stopped = undefined_[size_t(side)][wave] | halted_[size_t(side)][wave];
  if ((live_[wave] & ~stopped) == 0 ||
      (side == Side::Target && stopped != 0 && step.kind != Kind::Unmodelled))
    return 0;
  return word64(step.lanes.column, wave) & ~stopped;
}

void Batch::halt(Side side, size_t wave, uint64_t lanes, std::string_view unmodelled) {
  if (lanes == 0)
    return;
  halted_[size_t(side)][wave] |= lanes;
  if (!unmodelled.empty())
    statistics.unmodelled = unmodelled;
  else
    (side == Side::Source ? statistics.sourceTooSlow : statistics.targetTooSlow) = true;
}

void Batch::copy(const Column& from, const Column& to) {
  for (size_t word = 0; word < to.planes.size(); ++word) {
    const uint32_t* in = evaluator_.plane(from.planes[word]);
    uint32_t* out = evaluator_.plane(to.planes[word]);
    if (from.perLane == to.perLane)
      std::copy_n(in, evaluator_.entries(to.perLane), out);
    else
      for (size_t wave = 0; wave < waves(); ++wave)
        std::fill_n(out + wave * lanes_, lanes_, in[wave]);
  }
  statistics.work += evaluator_.entries(to.perLane);
}

bool Batch::repeatLoop(Side side, const Step& step, Loop& loop) {
  for (const Carried& carried : step.carried)
    copy(carried.next.column, carried.last.column);
  ++loop.iterations;
  // The machine may loop where the source does not: over lanes, over bits or over a block of memory.
  const uint64_t limit =
      side == Side::Source ? mostIterations : 70 * iterations_[source] + 20 * uint64_t{mostIterations};
  const bool worksTooLong =
      side == Side::Target && spareWork && statistics.work - workAtStart_ > 200 * sourceWork_ + *spareWork;
  const bool tooSlow = ++iterations_[size_t(side)] > limit || worksTooLong;
  bool again = false;
  for (size_t wave = 0; wave < waves(); ++wave) {
    const uint64_t lanes = lanesOf(side, step, wave);
    if (tooSlow)
      halt(side, wave, lanes);
    again |= lanes != 0;
  }
  statistics.iterations = std::max(statistics.iterations, loop.iterations);
  if (!again || tooSlow)
    return false;
  for (const Carried& carried : step.carried)
    copy(carried.last.column, carried.current.column);
  return true;
}

/// Lanes go in order, but all those that touch different cells go together.
void Batch::chooseAtomicLanes(const Step& step, Loop& loop) {
  for (size_t wave = 0; wave < waves(); ++wave) {
    loop.going[wave] = nextAtomicLanes(evaluator_, step.address.column, wave * lanes_, loop.waiting[wave]);
    loop.waiting[wave] &= ~loop.going[wave];
  }
}

void Batch::noteReach(const Step& step) {
  llvm::BitVector& waves = reached_[&step - plan_.part(Side::Target).steps.data()];
  for (size_t wave = 0; wave < waves.size(); ++wave)
    if (word64(step.lanes.column, wave) != 0)
      waves.set(wave);
}

void Batch::addLinesRun(llvm::ArrayRef<uint64_t> compared, LinesRun& lines) {
  for (auto [step, waves] : llvm::zip(plan_.part(Side::Target).steps, reached_))
    if (!waves.empty() && llvm::any_of(waves.set_bits(), [&](size_t wave) { return compared[wave] != 0; })) {
      lines.insert(step.lines.begin(), step.lines.end());
      waves.clear();
    }
}

void Batch::passBarrier(Side side, const Step& step, size_t wave, uint64_t lanes) {
  if (step.value)
    evaluator_.plane(step.value.column.planes[0])[wave] = 1;
  if (!step.isBarrier())
    return;
  Barriers& made = barriers_[size_t(side)][wave];
  ++made.count;
  made.digest = made.digest * 31 + 2 * unsigned(step.event) + unsigned(step.isNamed);
  made.diverged |= (live_[wave] & ~lanes) != 0;
}

bool Batch::perform(Side side, const Step& step, Loop& loop) {
  if (step.kind == Kind::Reach) {
    noteReach(step);
    return false;
  }
  if (step.kind == Kind::LoopEnd)
    return repeatLoop(side, step, loop);
  if (step.kind == Kind::LoopStart) {
    for (const Carried& carried : step.carried)
      if (carried.first)
        copy(carried.first.column, carried.current.column);
    return false;
  }
  if (step.kind == Kind::AtomicRead) {
    for (size_t wave = loop.waiting.size(); wave < waves(); ++wave)
      loop.waiting.push_back(lanesOf(side, step, wave));
    loop.going.resize(waves());
    chooseAtomicLanes(step, loop);
  }
  if (step.kind == Kind::Undefined && isZeroThroughout(step.lanes.column))
    return false;
  uint64_t undefinedLanes = 0;
  const bool atomic = step.kind == Kind::AtomicRead || step.kind == Kind::AtomicWrite;
  for (size_t wave = 0; wave < waves(); ++wave) {
    const uint64_t lanes = atomic ? loop.going[wave] : lanesOf(side, step, wave);
    if (lanes == 0)
      continue;
    if (step.kind == Kind::Undefined) {
      undefined_[size_t(side)][wave] |= lanes;
      undefinedLanes += std::popcount(lanes);
    } else if (step.kind == Kind::Synchronise) {
      passBarrier(side, step, wave, lanes);
    } else if (step.kind == Kind::Unmodelled) {
      halt(side, wave, lanes, step.text);
    } else if (step.kind != Kind::Note) {
      access(side, step, wave, lanes);
    } else if (wave < loggedWaves && logs_[size_t(side)][wave].notes.size() < mostNotes) {
      Note& note = logs_[size_t(side)][wave].notes.emplace_back(Note{&step, lanes});
      for (unsigned lane = 0; lane < lanes_; ++lane)
        note.values.push_back(value(step.value.column, wave, lane));
    }
  }
  if (undefinedLanes != 0 && side == Side::Source)
    statistics.undefined[&step] += undefinedLanes;
  else if (undefinedLanes != 0)
    fault_ = &step;
  return step.kind == Kind::AtomicWrite &&
         std::ranges::any_of(loop.waiting, [](uint64_t lanes) { return lanes != 0; });
}

Reading Batch::read(const Difference& at) {
  if (at.kind == Difference::Kind::Memory) {
    Cell& cell = memory_.cells()[at.index];
    const uint64_t stored = cell.own[source] ? 0 : cell.sides[source].mask,
                   made = cell.own[target] ? 0 : cell.sides[target].mask;
    initialise(cell, stored & ~made, nullptr, 0);
    const uint64_t expected = cell.valueFor(Side::Source), actual = cell.valueFor(Side::Target);
    const uint64_t free = cell.sides[source].poison | (exact ? 0 : cell.loose);
    return {expected, actual,
            (((expected ^ actual) | cell.sides[target].poison) & stored & ~free) | (made & ~stored)};
  }
  if (at.kind == Difference::Kind::Undefined)
    return {0, 0, undefined_[target][at.wave]};
  if (at.kind == Difference::Kind::Barriers) {
    const Barriers &expected = barriers_[source][at.wave], &actual = barriers_[target][at.wave];
    return {expected.digest, actual.digest, expected.diverged ? 0 : expected.digest ^ actual.digest};
  }
  if (at.kind == Difference::Kind::Preserved)
    return {0, 0, word64(plan_.preserved[at.index].lanesChanged, at.wave) >> at.lane & 1};
  const TestPlan::Element& element = plan_.elements[at.index];
  const auto word = [&](const Column& column, unsigned index) -> uint64_t {
    return evaluator_.plane(column.planes[index])[column.perLane ? at.wave * lanes_ + at.lane : at.wave];
  };
  Reading reading{word(element.expected, at.word), word(element.actual, at.word)};
  reading.wrong = element.actualPoison && word(element.actualPoison.column, 0)
                      ? UINT32_MAX
                      : reading.expected ^ reading.actual;
  if (element.loose && !exact)
    reading.wrong &= ~word(element.loose.column, at.word);
  if (element.poison && word(element.poison.column, 0))
    reading.wrong = 0;
  return reading;
}

void Batch::compareElement(uint32_t index, std::vector<Difference>& found) {
  const TestPlan::Element& element = plan_.elements[index];
  const bool perLane = element.expected.perLane || element.actual.perLane || element.poison.column.perLane ||
                       element.loose.column.perLane || element.actualPoison.column.perLane;
  const size_t lanes = perLane ? lanes_ : 1;
  // One wave's words of a column, or zeros for a missing one.
  using Row = std::array<uint32_t, 64>;
  const auto row = [&](const Column& column, size_t word, size_t wave, Row& spare) -> const uint32_t* {
    if (column.perLane)
      return evaluator_.plane(column.planes[word]) + wave * lanes_;
    if (!column.planes.empty())
      std::fill_n(spare.begin(), lanes, evaluator_.plane(column.planes[word])[wave]);
    return spare.data();
  };
  Row spare[5] = {}, wrong;
  const Column none;
  for (size_t word = 0; word < element.expected.planes.size(); ++word) {
    if (!element.actualPoison && element.expected.perLane == element.actual.perLane &&
        std::memcmp(evaluator_.plane(element.expected.planes[word]),
                    evaluator_.plane(element.actual.planes[word]),
                    evaluator_.entries(element.actual.perLane) * sizeof(uint32_t)) == 0)
      continue;
    for (uint32_t wave = 0; wave < waves(); ++wave) {
      const uint32_t *expected = row(element.expected, word, wave, spare[0]),
                     *actual = row(element.actual, word, wave, spare[1]);
      if (!element.actualPoison && std::memcmp(expected, actual, lanes * sizeof(uint32_t)) == 0)
        continue;
      const uint32_t* loose = row(exact ? none : element.loose.column, word, wave, spare[2]);
      const uint32_t *poison = row(element.poison.column, 0, wave, spare[3]),
                     *actualPoison = row(element.actualPoison.column, 0, wave, spare[4]);
      uint32_t any = 0;
      for (size_t lane = 0; lane < lanes; ++lane)
        any |= wrong[lane] =
            ((expected[lane] ^ actual[lane]) | -actualPoison[lane]) & ~loose[lane] & (poison[lane] - 1);
      for (uint64_t rest = any == 0 ? 0 : liveLanes(wave); rest != 0; rest = perLane ? rest & (rest - 1) : 0)
        if (const unsigned lane = std::countr_zero(rest); wrong[perLane ? lane : 0] != 0)
          found.push_back({Difference::Kind::Result, uint8_t(lane), uint16_t(word), wave, index});
    }
  }
}

std::vector<Difference> Batch::differences() {
  std::vector<Difference> found;
  for (uint32_t wave = 0; wave < waves(); ++wave) {
    if (liveLanes(wave) == 0)
      continue;
    // A fault of the whole wave is put in a lane that runs the source, whose choices may excuse it.
    if (const uint64_t faulty = undefined_[target][wave], live = faulty & live_[wave]; faulty != 0)
      found.push_back(
          {Difference::Kind::Undefined, uint8_t(std::countr_zero(live != 0 ? live : faulty)), 0, wave});
    if (const Difference at{Difference::Kind::Barriers, uint8_t(std::countr_zero(live_[wave])), 0, wave};
        barriers_[source][wave].digest != barriers_[target][wave].digest && read(at).wrong != 0)
      found.push_back(at);
    for (uint32_t index = 0; index < plan_.preserved.size(); ++index)
      if (const uint64_t changed = word64(plan_.preserved[index].lanesChanged, wave))
        found.push_back({Difference::Kind::Preserved, uint8_t(std::countr_zero(changed)), 0, wave, index});
  }
  for (uint32_t index = 0; index < plan_.elements.size(); ++index)
    compareElement(index, found);
  for (uint32_t index = 0; index < memory_.cells().size(); ++index) {
    const Cell& cell = memory_.cells()[index];
    const Difference at{Difference::Kind::Memory, cell.writer, 0, cell.wave, index};
    if ((cell.sides[source].mask | cell.sides[target].mask) != 0 && liveLanes(cell.wave) != 0 &&
        read(at).wrong != 0)
      found.push_back(at);
  }
  return found;
}

} // namespace wavecheck
