#include "verify/pieces/target_walk.h"

#include "support/errors.h"
#include "verify/core/terms.h"
#include "verify/pieces/addresses.h"
#include "verify/proving/atomicity.h"
#include "verify/proving/counterparts.h"

namespace wavecheck::pieces {
namespace {

using Values = std::vector<Term>;

[[noreturn]] void refuseUnpaired() {
  throw Unsupported("the loops and barriers of the two sides do not pair up");
}

bool isPlain(const SymbolicAccess& access) { return !access.isAtomic && !access.access.isVolatile; }

class TargetWalk final : public CutEffects {
public:
  TargetWalk(const Launch& launch, const SourcePieces& source, const MachineLoops& machine,
             llvm::ArrayRef<Relation> relations, Bench& bench)
      : CutEffects(launch, Side::Target, machine.words), source_(source), machine_(machine.loops),
        relations_(relations), bench_(bench) {
    pieces.firstVariable = graph_.variables().size();
    restate = [this](const Access& access) { return (*addresses_)(access, known_); };
    begin();
  }

  TargetPieces pieces;

  void finish(const Outcome& actual) {
    cut(Cut::Kind::Return, source_.outcome, actual);
    pieces.assumptions = assumptions();
  }

  Values cutLoop(Values first, const Iteration& iteration) override {
    if (nextLoop_ >= machine_.size() || first.size() != machine_[nextLoop_].first.size())
      refuseUnpaired();
    const size_t index = nextLoop_++;
    Loop loop{index, source_.loops[index], machine_[index], first, first};
    enter(loop);
    loop.next = iteration(loop.head);
    if (loop.next.entries != 1 || loop.next.again.isZero() || loop.next.perPlace != loop.known.next.perPlace)
      refuseUnpaired();
    repeat(loop);
    Values after = leave(loop);
    cut(Cut::Kind::Repeat);
    return after;
  }

private:
  struct Loop {
    size_t index;
    const SourceLoop& source;
    const MachineLoop& known;
    Values first, head;
    LoopState next;

    Term entered() const { return laneBit(first[execSlot()]); }
    Term running() const { return entered() & source.goesOn; }
  };

  void require(Obligation obligation, std::optional<size_t> relation = {}) {
    obligation.stretch = stretch_;
    obligation.relation = relation;
    pieces.obligations.push_back(obligation);
  }
  void requireEqual(Term premise, Term a, Term b, std::optional<size_t> relation = {}) {
    if (a != b)
      require(equality(premise, a, b, 0), relation);
  }
  void ruleOut(Term premise, Term condition) { require(impossibility(premise, condition, 0)); }

  /// Calls `action` with the number and the form of each relation for a loop's head, or for one of its exits.
  void forEachRelation(const Loop& loop, std::optional<size_t> exit,
                       llvm::function_ref<void(size_t, const Place&, const Form&)> action) const {
    for (const auto& [number, relation] : llvm::enumerate(relations_))
      if (relation.loop == loop.index && relation.exit == exit && !relation.forms.empty())
        action(number, relation.place, relation.forms.front());
  }

  /// The fields of a register at the head, for the source's values that `shift` gives.
  static std::vector<Form::Field> fieldsOf(const Loop& loop, const Place& place, const Form& form,
                                           llvm::function_ref<Term(Term)> shift) {
    std::vector<Form::Field> fields = form.fields;
    for (Form::Field& field : fields)
      field.value = shift(field.value);
    if (!form.isGrowth)
      return fields;
    const Term first = given(loop.entered(), place.read(loop.first));
    return {
        {0, fields.empty() ? first : first + (fields[0].value - loop.source.atFirst(form.fields[0].value))}};
  }

  void requireFields(Term lanes, llvm::ArrayRef<Form::Field> fields, Term held, size_t relation) {
    for (const Form::Field& field : fields)
      requireEqual(lanes, field.value, extract(held, field.low, field.value.width()), relation);
  }

  static Term withFields(Term value, llvm::ArrayRef<Form::Field> fields) {
    for (const Form::Field& field : fields)
      value = insert(value, field.low, field.value);
    return value;
  }

  /// The same lanes enter on both sides, at least one of them, and each relation holds for them.
  void enter(Loop& loop) {
    const Term reached = loop.first[0], exec = loop.first[execSlot()];
    ruleOut(loop.source.entry, ~reached);
    requireEqual(reached, loop.source.entry, loop.entered());
    ruleOut(reached, eq(exec, 0));
    forEachRelation(loop, {}, [&](size_t number, const Place& place, const Form& form) {
      if (!form.isGrowth)
        requireFields(loop.source.entry,
                      fieldsOf(loop, place, form, [&](Term term) { return loop.source.atFirst(term); }),
                      given(loop.entered(), place.read(loop.first)), number);
    });
    cut(Cut::Kind::Entry);

    for (size_t slot = 1; slot < loop.known.next.perPlace; ++slot)
      if (loop.known.changes(slot) && slot != execSlot()) {
        if (!loop.first[slot])
          refuseUnpaired();
        loop.head[slot] = graph_.junk(
            loop.first[slot].width(),
            loop.known.current[slot].perLane() || loop.first[slot].perLane() ? Scope::Lane : Scope::Wave);
      }
    for (const Place& place : loop.known.changing)
      if (place.isMask)
        place.write(loop.head, graph_.junk(1, Scope::Lane));
    loop.head[execSlot()] = exec & ballot(loop.source.goesOn);
    loop.head[0] = reached & ne(loop.head[execSlot()], 0);
    forEachRelation(loop, {}, [&](size_t, const Place& place, const Form& form) {
      const Term any = place.read(loop.head);
      const Term related = withFields(any, fieldsOf(loop, place, form, [](Term term) { return term; }));
      if (related.perLane() && !any.perLane())
        refuseUnpaired();
      place.write(loop.head, any.perLane() ? ite(loop.running(), related, any) : related);
    });
  }

  /// The same lanes go round again on both sides, and all that held at the head holds again.
  void repeat(const Loop& loop) {
    const Values& next = loop.next.values;
    const Term again = loop.next.again;
    ruleOut(loop.source.again, ~again);
    requireEqual(again & loop.running(), loop.source.again, laneBit(next[execSlot()]));
    ruleOut(again & ~loop.running(), laneBit(next[execSlot()]));
    ruleOut(again, eq(next[execSlot()], 0));
    ruleOut(loop.source.guard(), loop.source.vanishes);
    for (size_t slot = 1; slot < loop.next.perPlace; ++slot) {
      if (next[slot] == loop.head[slot] || slot == execSlot())
        continue;
      if (!next[slot] || !loop.head[slot])
        refuseUnpaired();
      if (!loop.known.changes(slot))
        requireEqual(again, loop.head[slot], next[slot]);
      else if (next[slot].perLane() && !loop.known.current[slot].perLane())
        refuseUnpaired();
    }
    forEachRelation(loop, {}, [&](size_t number, const Place& place, const Form& form) {
      requireFields(loop.source.again,
                    fieldsOf(loop, place, form, [&](Term term) { return loop.source.atNext(term); }),
                    place.read(next), number);
    });
  }

  /// Whether an iteration plainly leaves a register as it is in the lanes that do not run it.
  bool sparesIdleLanes(const Loop& loop, const Place& place, llvm::ArrayRef<Term> leaving) {
    const Term before = place.read(loop.head), idle = ~loop.running();
    if (!before.perLane())
      return false;
    View& view = addresses_->equalities().view(bench_(idle));
    const std::array afters{place.read(loop.next.values), place.read(leaving)};
    const auto isSame = [&](Term after) {
      const Term a = view(bench_(before)), b = view(bench_(after));
      return a == b || (a.width() == 1 && !view.allows(a ^ b));
    };
    if (!llvm::all_of(afters, isSame))
      return false;
    for (const Term after : afters)
      requireEqual(idle, before, after);
    return true;
  }

  /// What a register holds at the end in the lanes that took one exit of the source.
  Term valueAtExit(const Loop& loop, size_t number, const Place& place, llvm::ArrayRef<Term> leaving) {
    const Exit& exit = loop.source.exits[number];
    // A lane leaves either with the whole wave, or while others go round again.
    const Term last = place.read(leaving), held = ite(loop.next.again, place.read(loop.next.values), last);
    Term value = graph_.junk(held.width(), Scope::Lane);
    bool isRelated = false;
    forEachRelation(loop, number, [&](size_t relation, const Place& related, const Form& form) {
      if (related.slot != place.slot)
        return;
      Substitution now(graph_);
      for (const auto& [after, leavesWith] : exit.values)
        now.replace(after, leavesWith);
      std::vector<Form::Field> fields = form.fields;
      for (Form::Field& field : fields)
        field.value = now(field.value);
      requireFields(exit.leaves, fields, held, relation);
      value = withFields(value, form.fields);
      isRelated = true;
    });
    if (isRelated)
      return value;
    std::vector<std::pair<Term, Term>> candidates;
    if (const Term seen = addresses_->equalities().view(bench_(exit.leaves))(bench_(held));
        seen.isConstant()) {
      candidates.emplace_back(graph_.constant(seen.value()), graph_.constant(seen.value()));
    } else if (place.isMask) {
      candidates = {{held.like(1), held.like(1)}, {held.like(0), held.like(0)}};
      for (const auto& [after, leavesWith] : exit.values)
        if (after.width() == 1)
          candidates.insert(candidates.end(), {{after, leavesWith}, {~after, ~leavesWith}});
    }
    for (const auto& [after, leavesWith] : candidates)
      if (const Obligation same = equality(exit.leaves, leavesWith, held, 0);
          bench_.holds(addresses_->equalities(), same)) {
        require(same);
        return after;
      }
    return value;
  }

  /// The state after the loop. This iteration is taken to be the wave's last.
  Values leave(const Loop& loop) {
    Values after = loop.next.values;
    const std::vector<size_t> exits = exitsOf(loop.next);
    if (loop.source.diverges() && exits.size() > 1)
      throw Unsupported("a proof cannot follow a wave that leaves a divergent loop in several ways");
    Term vanishes = ~loop.next.again, remaining = loop.first[0];
    after[0] = graph_.boolean(false);
    for (const size_t exit : exits) {
      const llvm::ArrayRef<Term> leaving = llvm::ArrayRef(loop.next.values).slice(exit, loop.next.perPlace);
      vanishes = vanishes & ~leaving[0];
      after[exit] = exit == exits.back() ? remaining : remaining & leaving[0];
      remaining = remaining & ~leaving[0];
      for (const Place& place : loop.known.changing) {
        if (!leaving[place.slot] || !sparesIdleLanes(loop, place, leaving))
          continue;
        Term value = loop.source.diverges() ? Term() : given(loop.entered(), place.read(leaving));
        for (const auto& [number, taken] : llvm::enumerate(loop.source.exits)) {
          const Term there = valueAtExit(loop, number, place, leaving);
          value = value ? ite(taken.taken, there, value) : there;
        }
        if (value)
          place.write(llvm::MutableArrayRef(after).drop_front(exit),
                      ite(loop.entered(), value, place.read(loop.first)));
      }
    }
    ruleOut(loop.head[0], vanishes);
    return after;
  }

  Term meetBarrier(Cut::Kind kind, Term guard) override {
    const Cut& end = source_.stretches[stretch_].end;
    if (end.kind != kind)
      refuseUnpaired();
    ruleOut(end.guard, ~guard);
    ruleOut(guard, guard.perLane() ? ~end.guard : eq(ballot(end.guard), 0));
    pieces.counterparts[line_].insert(end.barrier);
    cut(kind);
    return end.isFirst;
  }

  void cut(Cut::Kind kind, const Outcome& expected = {}, const Outcome& actual = {}) {
    const Stretch& stretch = source_.stretches[stretch_];
    if (stretch.end.kind != kind)
      refuseUnpaired();
    if (kind != Cut::Kind::Return)
      ruleOutOwnStores();
    SymbolicEffects& source = *model_;
    std::optional<std::vector<Claim>> claims = refinementClaims(launch_, source, expected, *this, actual);
    if (!claims)
      throw Unsupported("the volatile accesses could not be paired");
    if (const std::string obstacle = obstacleAmongLanes(source, *this); !obstacle.empty())
      throw Unsupported(obstacle);
    if (firstGuesses(source, *this))
      throw Unsupported("an atomic follows a load of its place, with no loop to try again");
    llvm::append_range(*claims, claimsAmongLanes(graph_, source, *this));
    addCounterparts(source, *this, pieces.counterparts);
    for (const Obligation& restated : addresses_->proved)
      require(restated);
    llvm::DenseSet<unsigned> guards;
    for (const SymbolicAccess& access : llvm::concat<const SymbolicAccess>(source.accesses, accesses))
      for (const Term part : conjunctsOf(access.access.guard))
        guards.insert(part.id());
    for (const Claim& claim : *claims) {
      Term context = graph_.boolean(true);
      for (const Term part : conjunctsOf(claim.premise))
        context = guards.contains(part.id()) ? context & part : context;
      require({claim, context});
    }
    pieces.endVariables.push_back(graph_.variables().size());
    if (kind == Cut::Kind::Return)
      return;
    beginStretch(stretch.end.memory);
    ++stretch_;
    begin();
  }

  void begin() {
    addresses_.emplace(bench_);
    for (const Term fact : source_.factsOf(stretch_))
      addresses_->addFact(fact);
    const Stretch& stretch = source_.stretches[stretch_];
    model_.emplace(stretch.effects);
    promises = model_->promises = &*model_;
    // The compiler may make a load later than the source does, if nothing ever writes there.
    for (const size_t earlier : llvm::ArrayRef(stretch.scope).drop_back())
      for (const SymbolicAccess& access : source_.stretches[earlier].effects.accesses)
        if (access.kind == SymbolicAccess::Kind::Load && access.access.invariant && isPlain(access) &&
            llvm::all_of(stretch.effects.accesses, isPlain))
          model_->borrow(access);
    known_.clear();
    llvm::append_range(known_, llvm::make_pointer_range(model_->accesses));
  }

  const SourcePieces& source_;
  llvm::ArrayRef<MachineLoop> machine_;
  llvm::ArrayRef<Relation> relations_;
  Bench& bench_;
  size_t stretch_ = 0;
  size_t nextLoop_ = 0;
  std::optional<AddressRestater> addresses_;
  std::optional<SymbolicEffects> model_; ///< The source's side of this stretch.
  std::vector<const SymbolicAccess*> known_;
};

} // namespace

TargetPieces walkTarget(Comparison& comparison, const SourcePieces& source, const MachineLoops& machine,
                        llvm::ArrayRef<Relation> relations, Bench& bench) {
  TargetWalk walk(comparison.launch(), source, machine, relations, bench);
  walk.start();
  walk.finish(comparison.runTarget(walk));
  if (walk.wordsWritten() != machine.words)
    refuseUnpaired();
  return std::move(walk.pieces);
}

} // namespace wavecheck::pieces
