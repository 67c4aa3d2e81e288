#include "verify/testing/recording.h"

#include "semantics/term/operators.h"
#include "semantics/term/walk.h"
#include "verify/core/terms.h"
#include "verify/testing/endless_loop.h"
#include "verify/testing/loose_bits.h"

#include <map>

namespace wavecheck {
namespace {

using Kind = Step::Kind;

/// What the stack slots and the source's objects are known to hold. Forwarding it keeps spilled values as the
/// terms they were, uniform ones uniform.
class KnownSlots {
public:
  void forget() { slots_.clear(); }

  void write(const Access& access, Bytes value) {
    const Location location = locate(access.address);
    for (unsigned done = 0; done < access.bytes; done += 4) {
      const unsigned bytes = std::min(4U, access.bytes - done);
      const Key key{location.base.id(), location.offset + done};
      Known known{{extract(value.bits, 8 * done, 8 * bytes), extract(value.poison, done, bytes)},
                  access.guard};
      if (const auto old = slots_.find(key);
          old != slots_.end() && old->second.value.poison.width() == bytes) {
        const Bytes before = old->second.value;
        known = {{ite(access.guard, known.value.bits, before.bits),
                  ite(access.guard, known.value.poison, before.poison)},
                 access.guard | old->second.where};
      }
      for (auto slot = slots_.lower_bound({key.first, key.second - 3});
           slot != slots_.end() && slot->first < Key{key.first, key.second + bytes};)
        slot = slot->first.second + slot->second.value.poison.width() > key.second ? slots_.erase(slot)
                                                                                   : std::next(slot);
      slots_[key] = known;
    }
  }

  std::optional<Bytes> read(const Access& access) const {
    const Location location = locate(access.address);
    std::vector<Term> bits, poison;
    for (int64_t at = location.offset, end = at + access.bytes; at < end; at += poison.back().width()) {
      const auto after = slots_.upper_bound({location.base.id(), at});
      if (after == slots_.begin() || std::prev(after)->first.first != location.base.id())
        return {};
      const auto slot = std::prev(after);
      const auto& [value, where] = slot->second;
      const int64_t skipped = at - slot->first.second,
                    bytes = std::min(end - at, value.poison.width() - skipped);
      if (bytes <= 0 || !implies(access.guard, where))
        return {};
      bits.push_back(extract(given(access.guard, value.bits), 8 * skipped, 8 * bytes));
      poison.push_back(extract(given(access.guard, value.poison), skipped, bytes));
    }
    return Bytes{join(bits), join(poison)};
  }

private:
  using Key = std::pair<unsigned, int64_t>;
  struct Known {
    Bytes value;
    Term where;
  };

  std::map<Key, Known> slots_;
};

class Recorder final : public SideEffects {
public:
  Recorder(const Launch& launch, Side side, RecordingOptions options)
      : SideEffects(launch, side), options_(options) {}

  std::vector<Step> steps;
  LooseBits looseBits;
  std::vector<unsigned> linesAlwaysRun;
  std::map<size_t, const llvm::Instruction*> choosers;

  void dereferenceable(const Access& access) override { add(Kind::Readable, access); }
  void undefinedIf(Term condition) override { stopIf(Kind::Undefined, condition, {}); }
  void faultIf(Term condition, std::string_view reason) override {
    stopIf(Kind::Undefined, condition, reason);
  }
  void unmodelledIf(Term condition, std::string_view reason) override {
    stopIf(Kind::Unmodelled, condition, reason);
  }
  bool tracing() const override { return options_.tracing; }
  bool estimatesRewrites() const override { return options_.wholeGroups; }

  void atInstruction(const llvm::Instruction& instruction) override {
    choosers[graph_.variables().size()] = instruction_ = &instruction;
  }

  void atLine(unsigned line, Term lanes) override {
    line_ = line;
    if (side_ == Side::Source || lanes.isZero())
      return;
    if (lanes.isOnes() || lanes == launch_.exec)
      return linesAlwaysRun.push_back(line);
    // Scalar and vector instructions take turns, each kind with its own mask.
    for (const size_t index : latestReaches_)
      if (index < steps.size() && steps[index].kind == Kind::Reach && steps[index].lanes.term == lanes)
        return steps[index].lines.push_back(line);
    latestReaches_ = {steps.size(), latestReaches_[0]};
    steps.push_back({.kind = Kind::Reach, .lanes = {lanes}, .lines = {line}});
  }

  Term synchronise(const Synchronisation& event) override {
    using Event = Synchronisation::Kind;
    const Event kind = launch_.isOnlyWave && !event.isNamed ? Event::Fence : event.kind;
    if (event.guard.isZero() || (kind == Event::Fence && side_ == Side::Target))
      return graph_.boolean(true);
    const auto orZero = [&](Term word) { return word ? word : graph_.constant(32, 0); };
    const Term isFirst = kind == Event::Signal ? variable(1, false) : Term();
    steps.push_back({.kind = Kind::Synchronise,
                     .lanes = {ballot(event.guard)},
                     .address = {event.isNamed ? concat(orZero(event.members), orZero(event.name)) : Term()},
                     .value = {isFirst},
                     .event = kind,
                     .isNamed = event.isNamed,
                     .instruction = instruction_,
                     .line = line_});
    sharesLds_ = true;
    return isFirst ? isFirst : graph_.boolean(true);
  }

  void trace(const TraceNote& note) override {
    steps.push_back({.kind = Kind::Note,
                     .lanes = {ballot(note.guard)},
                     .value = {note.value},
                     .text = note.instruction,
                     .name = note.name,
                     .line = note.line});
  }

  /// Tries the body until it is clear which values change, and whether they differ between lanes.
  std::vector<Term> loop(std::vector<Term> values,
                         const std::function<LoopState(std::vector<Term>)>& iteration) override {
    const size_t start = steps.size(), olderTerms = graph_.size();
    std::vector<Term> current = values;
    LoopState next;
    ++loopDepth_;
    for (bool changed = true; changed;) {
      steps.resize(start);
      steps.push_back({.kind = Kind::LoopStart});
      known_.forget();
      next = iteration(current);
      changed = false;
      for (size_t i = 0; i < values.size(); ++i) {
        const Term after = next.values[i];
        if (!after || after == current[i] ||
            (current[i] != values[i] && (current[i].perLane() || !after.perLane())))
          continue;
        // What leaves the loop has no value on entry, and may yet be the same every time.
        if (!current[i] && (after.id() < olderTerms || !dependsOn(after, Role::Internal)))
          current[i] = values[i] = after;
        else
          current[i] = variable(after.width(), after.perLane() || (values[i] && values[i].perLane()));
        changed = true;
      }
    }
    --loopDepth_;
    if (side_ == Side::Target)
      faultIf(neverEnds(current, next, olderTerms), "the code never ends");
    known_.forget();
    for (size_t i = 0; i < values.size(); ++i) {
      if (current[i] == values[i])
        continue;
      const Term last = variable(current[i].width(), current[i].perLane());
      steps[start].carried.push_back(
          {{values[i]}, {current[i]}, {next.values[i] ? next.values[i] : current[i]}, {last}});
      values[i] = last;
    }
    steps.push_back({.kind = Kind::LoopEnd, .lanes = {ballot(next.again)}, .carried = steps[start].carried});
    return values;
  }

private:
  Term variable(unsigned width, bool perLane) {
    const std::string name = "tmp." + std::to_string(graph_.variables().size());
    return graph_.addVariable({name, Role::Internal, perLane ? Scope::Lane : Scope::Wave}, width);
  }

  void stopIf(Kind kind, Term condition, std::string_view reason) {
    if (!condition.isZero())
      steps.push_back({.kind = kind,
                       .lanes = {ballot(condition)},
                       .text = std::string(reason),
                       .instruction = instruction_,
                       .line = line_});
  }

  Step& add(Kind kind, const Access& access) {
    return steps.emplace_back(Step{.kind = kind,
                                   .access = access,
                                   .lanes = {ballot(access.guard)},
                                   .address = {flatAddress(access)},
                                   .surelyOwn = isSurelyOwn(access),
                                   .mayBeOwn = mayBeOwn(access),
                                   .instruction = instruction_,
                                   .line = line_});
  }

  bool isUnsharedSlot(const Access& access) const {
    return isFixedSlot(access) && (access.space == Space::Private || !sharesLds_);
  }

  Bytes read(const Access& access) override {
    if (isUnsharedSlot(access))
      if (const std::optional<Bytes> value = known_.read(access))
        return *value;
    const bool perLane =
        access.address.perLane() || access.space == Space::Private || access.space == Space::Flat;
    Step& step = add(Kind::Load, access);
    step.value.term = variable(8 * access.bytes, perLane);
    if (storedPoison_ || (loopDepth_ > 0 && side_ == Side::Source))
      step.poison.term = variable(access.bytes, perLane);
    if (side_ == Side::Source && (storedLoose_ || step.mayBeOwn))
      looseBits.set(step.value.term, step.loose.term = variable(8 * access.bytes, perLane));
    return {step.value.term, step.poison ? step.poison.term : graph_.constant(access.bytes, 0)};
  }

  void fillStore(Step& step, Bytes value) {
    step.value.term = value.bits;
    if (value.poison && !value.poison.isZero())
      step.poison.term = value.poison;
    if (side_ == Side::Source)
      step.loose.term = looseBits(value.bits);
    storedPoison_ |= bool(step.poison);
    storedLoose_ |= bool(step.loose);
  }

  void write(const Access& access, Bytes value) override {
    fillStore(add(Kind::Store, access), value);
    if (isUnsharedSlot(access))
      known_.write(access, value);
    else if (mayBeOwn(access))
      known_.forget();
  }

  Term update(const Access& access, const std::function<Term(Term)>& change) override {
    const Term old = variable(8 * access.bytes, true);
    Step& first = add(Kind::AtomicRead, access);
    first.value.term = old;
    if (side_ == Side::Source)
      first.text = "an atomic operation that finds poison in memory";
    if (side_ == Side::Source && (storedLoose_ || first.mayBeOwn))
      looseBits.set(old, first.loose.term = variable(8 * access.bytes, true));
    const Term changed = change(old);
    fillStore(add(Kind::AtomicWrite, access), {changed, {}});
    if (mayBeOwn(access))
      known_.forget();
    return old;
  }

  RecordingOptions options_;
  bool sharesLds_ = options_.wholeGroups; ///< Another work-item may have replaced what this one stored.
  const llvm::Instruction* instruction_ = nullptr;
  unsigned line_ = 0;
  std::array<size_t, 2> latestReaches_{};
  KnownSlots known_;
  unsigned loopDepth_ = 0;
  bool storedPoison_ = false;
  bool storedLoose_ = false;
};

/// Stores to a side's own memory matter only if something loads from there.
void dropUnreadStores(std::vector<Step>& steps) {
  const auto reads = [](const Step& step) { return step.mayBeOwn && step.reads(); };
  if (std::ranges::none_of(steps, reads))
    std::erase_if(steps, [](const Step& step) { return step.surelyOwn && step.kind == Kind::Store; });
}

/// Gives values as active lanes hold them. Without the masking of earlier writes, uniform ones are computed
/// once for a wave.
void dropMasking(const Launch& launch, Recording& recording) {
  Substitution inActiveLane(*launch.graph, [&](Term term, llvm::ArrayRef<Term>) {
    return term == launch.active() ? term.like(1) : hasTrait(term, OpTraits::AcrossLanes) ? term : Term();
  });
  for (Term& element : recording.outcome.result.elements)
    element = inActiveLane(element);
  for (Step& step : recording.steps)
    if (step.kind == Kind::Store && step.lanes.term == launch.exec)
      step.value.term = inActiveLane(step.value.term);
}

void pairSteps(std::vector<Step>& steps) {
  std::vector<size_t> open;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].kind == Kind::LoopStart || steps[i].kind == Kind::AtomicRead) {
      open.push_back(i);
    } else if (steps[i].kind == Kind::LoopEnd || steps[i].kind == Kind::AtomicWrite) {
      steps[i].partner = open.back();
      open.pop_back();
    }
  }
}

} // namespace

const llvm::Instruction* Recording::chooserOf(Term choice) const {
  const auto after = choosers.upper_bound(choice.detail());
  return after == choosers.begin() ? nullptr : std::prev(after)->second;
}

Recording record(Comparison& comparison, Side side, RecordingOptions options) {
  const Launch& launch = comparison.launch();
  const size_t earlierVariables = launch.graph->variables().size();
  Recorder recorder(launch, side, options);
  recorder.start();
  Recording recording;
  recording.outcome = side == Side::Source ? comparison.runSource(recorder) : comparison.runTarget(recorder);
  for (Term& element : recording.outcome.result.elements) {
    element = given(launch.active(), element);
    recording.loose.push_back(side == Side::Source ? recorder.looseBits(element) : Term());
  }
  for (const Variable& variable : llvm::ArrayRef(launch.graph->variables()).drop_front(earlierVariables))
    if (variable.role == Role::Option)
      recording.options.push_back(variable.term);
  recording.steps = std::move(recorder.steps);
  dropUnreadStores(recording.steps);
  if (side == Side::Target && !options.tracing)
    dropMasking(launch, recording);
  pairSteps(recording.steps);
  recording.assumptions = recorder.assumptions();
  recording.linesAlwaysRun = std::move(recorder.linesAlwaysRun);
  recording.choosers = std::move(recorder.choosers);
  recording.hasObjects = recorder.hasObjects();
  return recording;
}

} // namespace wavecheck
