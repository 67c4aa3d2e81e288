#include "verify/testing/plan.h"

#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"
#include "verify/core/knowledge.h"
#include "verify/core/terms.h"

namespace wavecheck {
namespace {

using Kind = Step::Kind;

bool fills(const Step& step) { return step.reads() || step.kind == Kind::Synchronise; }

/// The slots that a step reads.
std::vector<Slot*> operandsOf(Step& step) {
  std::vector<Slot*> slots{&step.lanes, &step.address};
  if (!fills(step))
    slots.insert(slots.end(), {&step.value, &step.poison, &step.loose});
  for (Carried& carried : step.carried)
    slots.push_back(step.kind == Kind::LoopStart ? &carried.first : &carried.next);
  std::erase_if(slots, [](const Slot* slot) { return !*slot; });
  return slots;
}

/// Drops the loop-carried values that nothing reads, and returns every term that is still needed.
std::vector<Term> prune(std::vector<Step>& steps, std::vector<Term> wanted) {
  std::erase(wanted, Term());
  TermMap<const Carried*> sources;
  for (Step& step : steps) {
    for (const Carried& carried : step.carried)
      sources[carried.current.term] = sources[carried.last.term] = &carried;
    for (const Slot* slot : {&step.lanes, &step.address, &step.value, &step.poison, &step.loose})
      if (*slot)
        wanted.push_back(slot->term);
  }
  TermMap<char> needed;
  std::vector<Term> terms;
  while (!wanted.empty()) {
    const Term root = wanted.back();
    wanted.pop_back();
    visitOperandsFirst(
        root, [&](Term term) { return needed[term] != 0; },
        [&](Term term) {
          needed[term] = 1;
          terms.push_back(term);
          if (const Carried* carried = sources[term]) {
            wanted.push_back(carried->next.term);
            if (carried->first && term == carried->current.term)
              wanted.push_back(carried->first.term);
          }
        });
  }
  for (Step& step : steps) {
    std::erase_if(step.carried,
                  [&](const Carried& each) { return !needed[each.current.term] && !needed[each.last.term]; });
    for (Carried& carried : step.carried)
      if (!needed[carried.current.term])
        carried.first = {};
  }
  return terms;
}

std::vector<Term> resultTerms(const Recording& recording) {
  std::vector<Term> terms = recording.outcome.result.elements;
  terms.insert(terms.end(), recording.outcome.poison.begin(), recording.outcome.poison.end());
  terms.insert(terms.end(), recording.loose.begin(), recording.loose.end());
  for (const Outcome::Preserved& preserved : recording.outcome.preserved)
    terms.insert(terms.end(), {preserved.before, preserved.after, preserved.where});
  return terms;
}

} // namespace

TestPlan::TestPlan(const Comparison& comparison, const Recording& source, const Recording& target,
                   InstructionSet set, bool keepArguments)
    : launch(comparison.launch()), tape(*launch.graph, set), parts_{{source.steps}, {target.steps}} {
  auto& [first, second] = parts_;
  const std::vector<Term> sourceTerms = prune(first.steps, resultTerms(source));
  const std::vector<Term> targetTerms = prune(second.steps, resultTerms(target));
  survey(sourceTerms, targetTerms);
  sourceChooses |= source.hasObjects;
  for (const Recording* side : {&source, &target})
    assumptions.insert(side->assumptions.begin(), side->assumptions.end());
  const auto keepIfSet = [&](const std::vector<Term>& terms, size_t i) {
    return i < terms.size() && terms[i] && !terms[i].isZero() ? Slot{terms[i], tape.keep(terms[i])} : Slot();
  };

  exec = tape.keep(launch.exec);
  copySegments(sourceTerms, targetTerms);
  for (size_t i = 0; launch.given && i < launch.given->buffers.size(); ++i)
    buffers.push_back({tape.keep(launch.given->buffers[i].flatAddress), launch.given->buffers[i].known});
  for (size_t i = 0; keepArguments && i < comparison.arguments().size(); ++i) {
    std::vector<Column>& columns = arguments.emplace_back();
    for (const Term element : comparison.arguments()[i].elements)
      columns.push_back(tape.keep(element));
  }
  compileSteps(first);
  const std::vector<Term>& expected = source.outcome.result.elements;
  assert(expected.size() == target.outcome.result.elements.size());
  for (size_t i = 0; i < expected.size(); ++i)
    elements.push_back({.expected = tape.keep(expected[i]),
                        .poison = keepIfSet(source.outcome.poison, i),
                        .loose = keepIfSet(source.loose, i)});
  first.end = second.start = tape.position();
  const size_t sourceVariables = tape.variables().size();

  compileSteps(second);
  for (size_t i = 0; i < expected.size(); ++i) {
    elements[i].actual = tape.keep(target.outcome.result.elements[i]);
    elements[i].actualPoison = keepIfSet(target.outcome.poison, i);
    assert(elements[i].actual.width == elements[i].expected.width);
  }
  for (const auto& [name, before, after, where] : target.outcome.preserved) {
    const Term changed = ballot(where & ne(given(where, after), before));
    if (!changed.isZero())
      preserved.push_back({name, tape.keep(changed), tape.keep(before), tape.keep(after)});
  }
  second.end = tape.position();

  for (size_t i = 0; i < tape.variables().size(); ++i) {
    const Term term = tape.variables()[i];
    if (const Variable& variable = launch.graph->variable(term); variable.role != Role::Internal)
      inputs.push_back({variable, tape.keep(term), i < sourceVariables ? Side::Source : Side::Target});
  }
  // Arguments come in their order, so that a value can be made from the ones before it.
  std::ranges::sort(inputs, {}, [](const Input& input) { return input.variable.term.id(); });
  tape.finish();
}

std::optional<uint32_t> TestPlan::segmentWord(const Evaluator& evaluator, size_t wave,
                                              uint64_t address) const {
  for (const SegmentCopy& segment : segments)
    if (const uint64_t index = (address - wordOf(evaluator, segment.base, wave)) / 4;
        index < segment.words.size()) {
      const Slot& word = segment.words[index];
      return word.term.isConstant() ? word.term.value().getZExtValue() : wordOf(evaluator, word.column, wave);
    }
  return std::nullopt;
}

std::optional<uint64_t> TestPlan::givenElement(const Evaluator& evaluator, size_t wave, unsigned lane,
                                               const Access& load, uint64_t address, uint64_t random) const {
  const unsigned bytes = elementBytesOf(load);
  const bool isFloat = load.element.kind == Hint::Kind::Float && widthOf(load.element.format) == 8 * bytes;
  for (const auto& [start, known] : buffers)
    if (const std::optional<uint64_t> element = known->element(
            address - wordOf(evaluator, start, start.perLane ? wave * exec.width + lane : wave), bytes,
            isFloat ? std::optional(load.element.format) : std::nullopt, random))
      return element;
  return std::nullopt;
}

void TestPlan::copySegments(llvm::ArrayRef<Term> source, llvm::ArrayRef<Term> target) {
  for (const Segment& segment : launch.segments) {
    const Term input = variablesOf(segment.base).front();
    if (!llvm::is_contained(source, input) && !llvm::is_contained(target, input))
      continue;
    SegmentCopy& copy = segments.emplace_back(SegmentCopy{tape.keep(segment.base)});
    for (const Term word : segment.words)
      copy.words.push_back({word, word.isConstant() ? Column() : tape.keep(word)});
  }
}

void TestPlan::survey(llvm::ArrayRef<Term> source, llvm::ArrayRef<Term> target) {
  for (const Term term : source) {
    if (term.isConstant() && term.width() > 4 && term.width() <= 64)
      constants.push_back(term.value());
    variesByLane |=
        term.is(Op::LaneId) || (term.is(Op::Var) && term.perLane() && dependsOn(term, Role::Input));
    sourceChooses |= dependsOnChoice(term);
  }
  targetCombinesLanes =
      std::ranges::any_of(target, [](Term term) { return term.is(Op::ReadLane) || term.is(Op::Popcount); });
  if (std::ranges::any_of(target, isApproximation))
    assumptions.insert("rounded-approximations");
}

void TestPlan::compileSteps(Part& part) {
  for (Step& step : part.steps) {
    // The second pass keeps the first operands alive while the last are computed.
    const std::vector<Slot*> operands = operandsOf(step);
    for (int pass = 0; pass < 2; ++pass)
      for (Slot* slot : operands)
        slot->column = tape.use(slot->term);
    for (Slot* slot : {&step.value, &step.poison, &step.loose})
      if (fills(step) && *slot)
        slot->column = tape.use(slot->term);
    for (Carried& carried : step.carried) {
      carried.current.column = tape.use(carried.current.term);
      carried.last.column = tape.use(carried.last.term);
    }
    step.position = tape.position();
    if (step.kind == Kind::LoopEnd || step.kind == Kind::AtomicWrite)
      tape.closeLoop(part.steps[step.partner].position);
  }
}

} // namespace wavecheck
