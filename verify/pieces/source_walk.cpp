#include "verify/pieces/source_walk.h"

#include "semantics/term/operators.h"
#include "support/errors.h"
#include "verify/pieces/addresses.h"
#include "verify/pieces/bench.h"
#include "verify/pieces/lds_layout.h"

#include <llvm/IR/Instructions.h>
#include <llvm/Support/SaveAndRestore.h>

namespace wavecheck::pieces {
namespace {

/// Whether memory may be different afterwards.
bool disturbsMemory(const SymbolicAccess& access) {
  return !access.surelyOwn && (access.kind == SymbolicAccess::Kind::Store || access.access.isVolatile);
}

class SourceWalk final : public CutEffects {
public:
  SourceWalk(const Launch& launch, Bench& bench, SourcePieces& pieces, StackWords words)
      : CutEffects(launch, Side::Source, std::move(words)), bench_(bench), pieces_(pieces) {
    placeInLds_ = [this](uint64_t /*bytes*/, uint64_t alignment) {
      if (!ldsVariable_)
        throw Unsupported("a proof cannot place this LDS variable");
      const uint32_t place =
          layout_.placeOf(*std::exchange(ldsVariable_, nullptr), *root_, alignment, launch_.staticLdsBytes);
      return bench_.fix(variable(32, false, {.kind = Hint::Kind::Fixed, .number = place}), place);
    };
    restate = [this](const Access& access) { return isTrial_ ? access.address : plainest(access); };
    begin({});
  }

  void finish() { cut({}); }

  void atVariable(const llvm::GlobalVariable& global) override { ldsVariable_ = &global; }

  void atInstruction(const llvm::Instruction& instruction) override {
    // Frozen poison keeps the bits that were computed, so that addresses can be compared at once.
    if (freezeStart_)
      for (const Variable& made : llvm::ArrayRef(graph_.variables()).drop_front(*freezeStart_))
        if (made.role == Role::Arbitrary)
          bench_.fix(made.term, 0);
    freezeStart_ =
        llvm::isa<llvm::FreezeInst>(instruction) ? std::optional(graph_.variables().size()) : std::nullopt;
    root_ = root_ ? root_ : instruction.getFunction();
    SymbolicEffects::atInstruction(instruction);
  }

  std::vector<Term> cutLoop(std::vector<Term> values, const Iteration& iteration) override {
    cut({.kind = Cut::Kind::Entry});
    const size_t index = pieces_.loops.size(), firstStretch = pieces_.stretches.size();
    const std::vector<size_t> outerScope = scope_;
    const Term outerMemory = pieces_.stretches.back().end.memory;
    const bool isInTrial = isTrial_;
    const llvm::SaveAndRestore trial(isTrial_, true);
    Shape shape{std::vector<std::optional<Scope>>(values.size())};
    SourceLoop loop;
    LoopState next;
    // The body is tried until it is clear what changes, and only then walked with care.
    for (bool isSettled = false;; isTrial_ = isInTrial || !isSettled) {
      while (pieces_.stretches.size() > firstStretch)
        pieces_.stretches.pop_back();
      pieces_.loops.resize(index + 1);
      scope_ = outerScope;
      std::vector<Term> head = values;
      loop = startIteration(shape, head);
      const Term memory = pieces_.stretches.back().end.memory = shape.disturbs ? freshMemory() : outerMemory;
      begin(memory);
      next = iteration(head);
      cut({.kind = Cut::Kind::Repeat}, shape.disturbs);
      const Shape before = shape;
      shape.disturbs |= pieces_.stretches.back().end.memory != memory;
      learn(shape, values, head, next);
      isSettled = shape == before;
      if (isSettled && isTrial_ == isInTrial)
        break;
    }
    loop.again = next.again;
    for (Carried& carried : loop.carried)
      carried.next = next.values[carried.slot];
    loop.firstStretch = firstStretch;
    loop.lastStretch = pieces_.stretches.size() - 1;
    loop.end = pieces_.loops.size();
    lookAhead(loop);
    leave(loop, next);
    for (Carried& carried : loop.carried)
      carried.last = loop.diverges() ? variable(carried.current.width(), true) : Term();
    if (loop.diverges())
      scope_ = outerScope;
    pieces_.loops[index] = loop;
    begin(pieces_.stretches.back().end.memory);
    if (loop.diverges())
      recallLastIteration(loop);
    else
      undefinedIf(loop.again);
    return std::move(next.values);
  }

private:
  struct Shape {
    std::vector<std::optional<Scope>> changes; ///< For each slot that does, whether lanes may differ in it.
    bool diverges = false;
    bool disturbs = false;

    bool operator==(const Shape&) const = default;
  };

  SourceLoop startIteration(const Shape& shape, std::vector<Term>& head) {
    SourceLoop loop{.entry = head[0], .firstVariable = graph_.variables().size()};
    loop.goesOn = shape.diverges ? variable(1, true) : graph_.boolean(true);
    head[0] = loop.guard();
    for (size_t slot = 1; slot < head.size(); ++slot)
      if (const std::optional<Scope> scope = shape.changes[slot]) {
        loop.carried.push_back({slot, head[slot], variable(head[slot].width(), *scope == Scope::Lane)});
        head[slot] = loop.carried.back().current;
      }
    loop.endOfHead = graph_.variables().size();
    return loop;
  }

  /// A choice of bits may later be made for each lane on its own.
  bool mayVaryByLane(Term value) {
    return value.perLane() || dependsOn(bench_.settled(value), Role::Arbitrary);
  }

  void learn(Shape& shape, llvm::ArrayRef<Term> first, llvm::ArrayRef<Term> head, const LoopState& next) {
    if (next.entries != 1 || first.size() != next.places * next.perPlace)
      throw Unsupported("a proof cannot follow a loop with several entries");
    if (next.again.isZero())
      throw Unsupported("a loop of the source never goes round");
    for (size_t slot = 1; slot < next.perPlace; ++slot) {
      if (next.values[slot] == head[slot] || (!next.values[slot] && !shape.changes[slot]))
        continue;
      if (!first[slot] || !next.values[slot])
        throw Unsupported("a value of a loop is missing in some iteration");
      if (shape.changes[slot] != Scope::Lane)
        shape.changes[slot] =
            mayVaryByLane(first[slot]) || mayVaryByLane(next.values[slot]) ? Scope::Lane : Scope::Wave;
    }
    Conditions& conditions = bench_.workshop.conditions;
    const Literal again = conditions.of(next.again);
    shape.diverges |= again != conditions.both(conditions.of(head[0]), conditions.ofWave(again));
    // The graph notes the choices in a ballot that it takes to be the same in all lanes.
    for (const Term atom : atomsOf(next.again))
      ballot(atom);
  }

  /// The source is also defined in the iteration that is about to begin.
  void lookAhead(const SourceLoop& loop) {
    Term all = graph_.boolean(true);
    for (const Term fact : pieces_.stretches[loop.firstStretch].facts)
      if (const size_t end = bench_.endOfVariables(fact); end > loop.firstVariable && end <= loop.endOfHead)
        all = all & fact;
    pieces_.stretches[loop.firstStretch - 1].facts.push_back(loop.atFirst(all));
    pieces_.stretches[loop.lastStretch].facts.push_back(~loop.again | loop.atNext(all));
  }

  /// Turns what leaves in one iteration into what has left when the loop is over.
  void leave(SourceLoop& loop, LoopState& state) {
    std::vector<size_t> exits;
    loop.vanishes = loop.guard() & ~loop.again;
    for (size_t place = state.perPlace; place < state.values.size(); place += state.perPlace)
      if (!state.values[place].isZero()) {
        exits.push_back(place);
        loop.vanishes = loop.vanishes & ~state.values[place];
      }
    state.values[0] = graph_.boolean(false);
    Term remaining = graph_.boolean(true);
    for (const size_t place : exits) {
      const Term leaves = state.values[place];
      const Term choice = place == exits.back() ? Term() : loop.diverges() ? variable(1, true) : leaves;
      const Term taken = choice ? remaining & choice : remaining;
      state.values[place] = loop.entry & taken;
      remaining = remaining & ~taken;
      if (!loop.diverges())
        continue;
      Exit& exit = loop.exits.emplace_back(Exit{leaves, choice, taken});
      llvm::DenseMap<unsigned, Term> variables;
      for (Term& value : llvm::MutableArrayRef(state.values).slice(place + 1, state.perPlace - 1))
        if (value && bench_.endOfVariables(value) > loop.firstVariable) {
          Term& after = variables[value.id()];
          if (!after)
            exit.values.emplace_back(after = variable(value.width(), true), value);
          value = after;
        }
    }
  }

  /// The compiler may work out what a counter ends at from the test that ends the loop.
  void recallLastIteration(const SourceLoop& loop) {
    const auto recall = [&](Term lanes, Term fact) {
      if (const Term last = loop.atLast(fact, bench_))
        undefinedIf(loop.entry & lanes & ~last);
    };
    for (const Exit& exit : loop.exits) {
      for (const Term part : conjunctsOf(exit.leaves))
        recall(exit.taken, part);
      for (const auto& [after, value] : exit.values)
        if (const Term last = loop.atLast(value, bench_))
          undefinedIf(loop.entry & exit.taken & ne(after, last));
    }
    for (const Term fact : pieces_.stretches[loop.firstStretch].facts)
      recall(loop.entry.like(1), fact);
  }

  Term freshMemory() { return variable(64, false, {.kind = Hint::Kind::Fixed}); }

  Term meetBarrier(Cut::Kind kind, Term guard) override {
    cut({.kind = kind, .guard = guard, .barrier = instruction_}, true);
    Cut& end = pieces_.stretches.back().end;
    end.isFirst = kind == Cut::Kind::Signal ? variable(1, false) : graph_.boolean(true);
    begin(end.memory);
    return end.isFirst;
  }

  void meetFence() override { isFenced_ = true; }

  void cut(Cut end, bool disturbs = false) {
    if (end.kind != Cut::Kind::Return)
      ruleOutOwnStores();
    scope_.push_back(pieces_.stretches.size());
    Stretch& stretch =
        pieces_.stretches.emplace_back(Stretch{*this, end, {}, scope_, {}, graph_.variables().size()});
    for (Obligation same : addresses_ ? addresses_->proved : std::vector<Obligation>()) {
      same.stretch = scope_.back();
      stretch.restated.push_back(same);
    }
    for (const Term condition : undefined)
      stretch.facts.push_back(~condition);
    disturbs |= isFenced_ || llvm::any_of(accesses, disturbsMemory);
    stretch.end.memory = disturbs ? freshMemory() : memory_;
  }

  void begin(Term memory) {
    beginStretch(memory);
    isFenced_ = false;
    addresses_.reset();
    factsGiven_ = 0;
  }

  /// An address as an earlier one plus a constant, so that loads and stores pair up by their form.
  Term plainest(const Access& access) {
    if (!addresses_) {
      addresses_ = std::make_unique<AddressRestater>(bench_);
      for (const size_t earlier : scope_)
        for (const Term fact : pieces_.stretches[earlier].facts)
          addresses_->addFact(fact);
    }
    for (; factsGiven_ < undefined.size(); ++factsGiven_)
      addresses_->addFact(~undefined[factsGiven_]);
    std::vector<const SymbolicAccess*> earlier;
    for (const SymbolicAccess& each : accesses)
      if (each.access.object == access.object)
        earlier.push_back(&each);
    return (*addresses_)(access, earlier);
  }

  Bench& bench_;
  SourcePieces& pieces_;
  LdsLayout layout_;
  const llvm::Function* root_ = nullptr;
  const llvm::GlobalVariable* ldsVariable_ = nullptr;
  std::optional<size_t> freezeStart_;
  std::vector<size_t> scope_;
  std::unique_ptr<AddressRestater> addresses_;
  size_t factsGiven_ = 0;
  bool isFenced_ = false;
  bool isTrial_ = false;
};

Term shifted(const SourceLoop& loop, Term term, Term Carried::* value, Term goesOn) {
  Substitution shift(term.graph());
  if (loop.diverges())
    shift.replace(loop.goesOn, goesOn);
  for (const Carried& carried : loop.carried)
    shift.replace(carried.current, carried.*value);
  return shift(term);
}

} // namespace

Term SourceLoop::atFirst(Term term) const { return shifted(*this, term, &Carried::first, entry.like(1)); }
Term SourceLoop::atNext(Term term) const { return shifted(*this, term, &Carried::next, again); }

Term SourceLoop::atLast(Term term, Bench& bench) const {
  const auto looksAround = [](Term each) { return hasTrait(each, OpTraits::AcrossLanes); };
  if (bench.endOfVariables(term) > endOfHead || llvm::any_of(postOrder(term), looksAround))
    return {};
  return shifted(*this, term, &Carried::last, entry.like(1));
}

std::vector<Term> SourcePieces::factsOf(size_t stretch) const {
  std::vector<Term> facts;
  for (const size_t each : stretches[stretch].scope)
    llvm::append_range(facts, stretches[each].facts);
  return facts;
}

SourcePieces walkSource(Comparison& comparison, Bench& bench) {
  for (StackWords words;;) {
    SourcePieces pieces;
    auto walk = std::make_unique<SourceWalk>(comparison.launch(), bench, pieces, words);
    walk->start();
    pieces.outcome = comparison.runSource(*walk);
    walk->finish();
    if (walk->wordsWritten() != words) {
      words = walk->wordsWritten();
      continue;
    }
    pieces.whole = std::move(walk);
    return pieces;
  }
}

} // namespace wavecheck::pieces
