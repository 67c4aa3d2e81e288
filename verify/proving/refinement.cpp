#include "verify/proving/refinement.h"

#include "semantics/prover/lemmas/lemmas.h"
#include "semantics/prover/proof_cache.h"
#include "semantics/prover/prover.h"
#include "semantics/term/scalar.h"
#include "support/errors.h"
#include "support/files.h"
#include "verify/proving/address_matcher.h"
#include "verify/proving/alternatives.h"
#include "verify/proving/atomicity.h"
#include "verify/proving/conclusion.h"
#include "verify/proving/counterparts.h"
#include "verify/proving/interference.h"
#include "verify/proving/strategy.h"
#include "verify/proving/tolerances.h"
#include "verify/proving/translation.h"
#include "verify/proving/wave_atomics.h"

#include <llvm/ADT/DenseSet.h>

namespace wavecheck {
namespace {

constexpr unsigned mostIterationsInAll = 600;

/// `again`, for a lane: a wave goes round again only if some lane has its bit in the mask that is tested.
Term laneGoesOn(Term again) {
  // That lane need not be one that meets a condition of its own.
  if (again.perLane())
    return again;
  if (again.is(Op::And))
    for (const unsigned i : {1, 0})
      if (const Term lane = laneGoesOn(again[i]); lane != again[i])
        return lane & again[1 - i];
  const bool testsMask = again.is(Op::Not) && again[0].is(Op::Eq) && again[0][1].isZero() &&
                         again[0][0].width() == again.graph().waveSize();
  return testsMask ? laneBit(again[0][0]) : again;
}

/// `condition`, without the parts of its logic that are among the facts. Many of the rules that machine code
/// must keep are word for word rules that the source keeps.
Term givenFacts(Term condition, const llvm::DenseSet<unsigned>& facts, unsigned depth = 4) {
  if (facts.contains(condition.id()) || facts.contains((~condition).id()))
    return condition.like(facts.contains(condition.id()));
  if (depth == 0 || !(condition.is(Op::And) || condition.is(Op::Or)))
    return condition;
  const Term first = givenFacts(condition[0], facts, depth - 1),
             second = givenFacts(condition[1], facts, depth - 1);
  return condition.is(Op::And) ? first & second : first | second;
}

class Refinement {
public:
  Refinement(Comparison& comparison, const ProofOptions& options, const Deadline& deadline)
      : comparison_(comparison), options_(options), deadline_(deadline), launch_(comparison.launch()),
        graph_(*launch_.graph), source_(launch_, Side::Source), target_(launch_, Side::Target),
        prover_(graph_.waveSize(), options.maySolve, options.smtFolder) {
    if (options.audit)
      prover_.startAuditing();
    if (!options.electedAtomics.empty())
      electLanes(source_, options.electedAtomics);
  }

  ProofAttempt run() {
    ProofAttempt attempt = attemptProof();
    attempt.wantsSolver |= prover_.wantsSolver() && attempt.result.verdict != Verdict::Proved;
    return attempt;
  }

  /// After a proof, shows the same of the runs in which each compare-and-swap loop has to go round again.
  ProofAttempt withRetries(ProofAttempt proof) const {
    auto guesses = firstGuesses(source_, target_);
    if (!guesses || proof.result.verdict != Verdict::Proved || isRestarted_)
      return proof;
    ProofOptions options = options_;
    options.iterations = 2;
    options.knownDefined = true;
    options.claimFile.clear();
    Refinement again(comparison_, options, deadline_);
    again.target_.isOutdated = std::move(guesses);
    const ProofAttempt retry = again.run();
    return retry.result.verdict == Verdict::Proved
               ? proof
               : ProofAttempt{unproved("a compare-and-swap loop was not proved to try again rightly").result,
                              retry.wantsSolver};
  }

private:
  ProofAttempt attemptProof() {
    const Outcome expected = runSource();
    if (!options_.knownDefined && isNeverDefined())
      return {neverDefined()};
    const Outcome actual = runTarget();
    if (llvm::is_contained(electedAtomics(target_), true) &&
        !llvm::is_contained(electedAtomics(source_), true)) {
      isRestarted_ = true;
      ProofOptions options = options_;
      options.electedAtomics = electedAtomics(target_);
      return options_.electedAtomics.empty() ? proveRefinement(comparison_, options, deadline_)
                                             : unproved("one lane makes an atomic operation for all");
    }
    std::optional<std::vector<Claim>> claims =
        target_.isOutdated ? retryClaims(launch_, source_, expected, target_, actual)
                           : refinementClaims(launch_, source_, expected, target_, actual);
    if (!claims)
      return unproved("the volatile accesses could not be paired");
    if (std::string obstacle = obstacleAmongLanes(source_, target_); !obstacle.empty())
      return unproved(std::move(obstacle));
    if (!target_.isOutdated)
      llvm::append_range(*claims, claimsAmongLanes(graph_, source_, target_));
    fixChoices(*claims);
    if (options_.onlyZ3)
      return askZ3(*claims);

    Translation translation(launch_, prover_.graph(), [](Term) { return Term(); }, facts_);
    for (const Term guess : target_.outdated)
      prover_.noteGuess(translation(guess));
    const Answer longRun = findLongRun(translation);
    const bool ends = longRun.status == Satisfiability::Unsatisfiable;
    if (!ends && !canEndWithinBound(translation))
      return unproved("a loop runs too long to unroll");
    ProofAttempt attempt = discharge(*claims, translation, ends);
    while (attempt.suspect && alternatives_ &&
           alternatives_->explain(*attempt.suspect, attempt.lane, *claims))
      attempt = discharge(*claims, translation, ends);
    if (attempt.result.verdict != Verdict::Proved)
      return attempt;
    if (options_.review && !target_.isOutdated) {
      Counterparts counterparts;
      addCounterparts(source_, target_, counterparts);
      if (std::string objection = options_.review(counterparts); !objection.empty())
        return unproved(std::move(objection));
    }
    if (ends) {
      handOver(*claims, /*loopsEnd=*/true);
      return attempt;
    }
    // The bound is on the source's loops. Code that outlasts them may never end.
    const Answer outlasts = findLongerRun(target_, translation, /*sourceEnds=*/true, deadline_);
    if (outlasts.status != Satisfiability::Unsatisfiable) {
      attempt = outlasts.status == Satisfiability::Satisfiable ? refuted(outlasts.model, translation)
                                                               : ProofAttempt();
      attempt.result.reason = "the machine code may loop for longer than the source";
      return attempt;
    }
    // Tests may never have left the bound, so they are given a run that does.
    if (longRun.status == Satisfiability::Satisfiable) {
      ProofAttempt beyond = refuted(longRun.model, translation);
      attempt.suspect = std::move(beyond.suspect);
      attempt.lane = beyond.lane;
    }
    handOver(*claims, /*loopsEnd=*/false);
    attempt.result.verdict = Verdict::Bounded;
    attempt.result.iterations = options_.iterations;
    return attempt;
  }

  /// Gives what has been proved to those who check it again.
  void handOver(llvm::ArrayRef<Claim> claims, bool loopsEnd) const {
    ProvedClaims proof{claims, facts_, launch_.active(), source_.beyondBound, loopsEnd};
    llvm::append_range(proof.beyondBound, target_.beyondBound);
    if (options_.audit)
      auditClaims(proof);
    if (!options_.claimFile.empty())
      writeFile(options_.claimFile, claimsAsSmtLib(proof));
  }

  static ProofAttempt unproved(std::string reason) {
    return {{.verdict = Verdict::Tested, .reason = std::move(reason)}};
  }

  void limitLoops(SymbolicEffects& side) {
    side.unrollsAgain = [this, total = 0U](Term, unsigned undecided) mutable {
      // A compare-and-swap of the source is shown a wrong guess, which no test of one wave need have met.
      const auto retries = [this](const SymbolicAccess& access) {
        return access.isAtomic && access.mayRetry && followsLoad(access, source_);
      };
      return (undecided + 1 < options_.iterations ||
              (undecided == 0 && llvm::any_of(source_.accesses, retries))) &&
             ++total < mostIterationsInAll && !deadline_.passed();
    };
  }

  Outcome runSource() {
    const size_t earlier = graph_.variables().size();
    limitLoops(source_);
    Translation translation(launch_, prover_.graph(), [](Term) { return Term(); }, {});
    const Deadline forAddresses = deadline_.within(deadline_.left() / 4);
    source_.restate = AddressMatcher(source_, translation, prover_, forAddresses);
    source_.start();
    Outcome outcome = comparison_.runSource(source_);
    source_.restate = nullptr;
    std::vector<Term> options;
    for (const Variable& variable : llvm::ArrayRef(graph_.variables()).drop_front(earlier))
      if (variable.role == Role::Option)
        options.push_back(variable.term);
    // An unrolled loop has other sites than the tester's, and takes the usual choices.
    for (size_t i = 0; i < options.size() && options.size() == options_.strategy.size(); ++i)
      chosen_[options[i].id()] = options[i].like(options_.strategy[i]);
    for (const Term undefined : source_.undefined)
      facts_.push_back(~undefined);
    if (std::ranges::any_of(source_.accesses, &SymbolicAccess::isAtomic))
      facts_.push_back(eq(offsetOfTurn(graph_), 0));
    return outcome;
  }

  Outcome runTarget() {
    Translation translation(
        launch_, prover_.graph(), [this](Term variable) { return narrowChoice(variable); },
        factsWithoutChoices());
    const Deadline forAddresses = deadline_.within(deadline_.left() / 2);
    target_.restate = AddressMatcher(source_, translation, prover_, forAddresses);
    target_.promises = &source_;
    limitLoops(target_);
    target_.start();
    Outcome outcome = comparison_.runTarget(target_);
    target_.restate = nullptr;
    return outcome;
  }

  std::vector<Term> factsWithoutChoices() const {
    std::vector<Term> facts = facts_;
    std::erase_if(facts, [](Term fact) { return dependsOn(fact, Role::Arbitrary); });
    return facts;
  }

  /// The value of an Option or a Doubt. A doubt that a proof meets is one of its assumptions.
  Term narrowChoice(Term variable) {
    if (dependsOn(variable, Role::Doubt))
      assumptions_.insert(doubtId(graph_.variable(variable)));
    else if (!dependsOn(variable, Role::Option))
      return {};
    const Term chosen = chosen_.lookup(variable.id());
    return chosen ? chosen : variable.like(0);
  }

  void substituteEverywhere(std::vector<Claim>& claims, const std::function<Term(Term)>& value,
                            const llvm::DenseMap<unsigned, Term>& others = llvm::DenseMap<unsigned, Term>()) {
    Substitution substitute(graph_, [&](Term term, llvm::ArrayRef<Term>) {
      return term.is(Op::Var) ? value(term) : others.lookup(term.id());
    });
    for (Claim& claim : claims)
      for (Term* term : {&claim.premise, &claim.expected, &claim.actual})
        *term = substitute(*term);
    for (std::vector<Term>* terms : {&facts_, &source_.beyondBound, &target_.beyondBound})
      for (Term& term : *terms)
        term = substitute(term);
  }

  void fixChoices(std::vector<Claim>& claims) {
    const auto narrow = [this](Term variable) { return narrowChoice(variable); };
    // The target's addresses were restated as the source's under the choices so far, so those must stay.
    std::vector<Term> addresses;
    addresses.reserve(target_.accesses.size());
    for (const SymbolicAccess& access : target_.accesses)
      addresses.push_back(access.access.address);
    const OptionValues restatedUnder = chosen_;
    if (!options_.keepStrategy)
      preferTargetsOperations(claims, prover_.graph(), chosen_);
    for (const Term variable : variablesOf(addresses))
      chosen_[variable.id()] = restatedUnder.lookup(variable.id());
    std::vector<Claim> open = claims;
    std::vector<Term> pinned = pinnedTerms(source_, target_);
    auto errors =
        followTargetsErrors(launch_, claims, llvm::to_vector(llvm::concat<Term>(facts_, pinned)), narrow);
    if (std::ranges::any_of(postOrder(addresses), [&](Term term) { return errors.contains(term.id()); }))
      errors.clear();
    substituteEverywhere(claims, narrow, errors);
    for (Claim& claim : claims)
      if (claim.lanes == Claim::Lanes::Active)
        claim.actual = given(launch_.active(), claim.actual);
    const auto usual = [narrow, picks = pickArbitraryValues(claims)](Term variable) {
      const Term pick = picks.lookup(variable.id());
      return pick ? pick : dependsOn(variable, Role::Arbitrary) ? variable.like(0) : narrow(variable);
    };
    substituteEverywhere(claims, usual);
    if (errors.empty())
      alternatives_.emplace(std::move(open), std::move(pinned), usual);
    else
      assumptions_.insert("approximation-bounds");
  }

  Satisfiability canHold(Term condition, llvm::ArrayRef<Term> facts, const Deadline& deadline) {
    return prover_.findDifference(condition, condition.like(0), condition.like(1), facts, deadline).status;
  }

  /// Any one choice that makes the source undefined is enough, so this tries the usual ones.
  bool isNeverDefined() {
    const auto usual = [](Term variable) { return dependsOnChoice(variable) ? variable.like(0) : Term(); };
    Translation translation(launch_, prover_.graph(), usual, facts_);
    Term defined = prover_.graph().boolean(true);
    for (const Term fact : translation.facts(Claim::Lanes::Active))
      defined = defined & fact;
    return canHold(defined, {}, deadline_.within(deadline_.left() / 3)) == Satisfiability::Unsatisfiable;
  }

  /// An input on which one of a side's loops goes on where unrolling stopped.
  Answer findLongerRun(const SymbolicEffects& side, Translation& translation, bool sourceEnds,
                       const Deadline& deadline) {
    for (const Term again : side.beyondBound)
      for (const Claim::Lanes lanes : {Claim::Lanes::Active, Claim::Lanes::Inactive}) {
        const Term inLane = laneGoesOn(again);
        if (lanes == Claim::Lanes::Inactive && !inLane.perLane())
          continue;
        Term goesOn = translation(inLane, lanes);
        for (const Term inSource : sourceEnds ? source_.beyondBound : std::vector<Term>())
          goesOn = goesOn & ~translation(inSource, lanes);
        Answer answer = prover_.findDifference(goesOn, goesOn.like(0), goesOn.like(1),
                                               translation.facts(lanes), deadline);
        if (answer.status != Satisfiability::Unsatisfiable)
          return answer;
      }
    return {Satisfiability::Unsatisfiable};
  }

  Answer findLongRun(Translation& translation) {
    const Deadline deadline = deadline_.within(deadline_.left() / 3);
    Answer answer = findLongerRun(source_, translation, false, deadline);
    return answer.status == Satisfiability::Unsatisfiable
               ? findLongerRun(target_, translation, false, deadline)
               : answer;
  }

  Term withinBound(Translation& translation, Claim::Lanes lanes) {
    Term within = prover_.graph().boolean(true);
    for (const SymbolicEffects* side : {&source_, &target_})
      for (const Term again : side->beyondBound)
        within = within & ~translation(again, lanes);
    return within;
  }

  /// A proof up to a bound that no input stays within would say nothing.
  bool canEndWithinBound(Translation& translation) {
    return canHold(withinBound(translation, Claim::Lanes::Active), translation.facts(Claim::Lanes::Active),
                   deadline_.within(deadline_.left() / 3)) == Satisfiability::Satisfiable;
  }

  ProofAttempt askZ3(llvm::ArrayRef<Claim> claims) {
    Term fails = graph_.boolean(false);
    for (const Claim& claim : claims) {
      const Term lanes = claim.lanes == Claim::Lanes::Active ? launch_.active() : ~launch_.active();
      fails = fails | (lanes & claim.premise & ne(claim.expected, claim.actual));
    }
    for (const SymbolicEffects* side : {&source_, &target_})
      for (const Term again : side->beyondBound)
        fails = fails | again;
    for (const Term fact : facts_)
      fails = fails & fact;
    const bool holds = solve(fails, {.seconds = deadline_.left()}).status == Satisfiability::Unsatisfiable;
    return holds ? proved({Method::Solve}) : unproved("Z3 did not prove it");
  }

  ProofAttempt discharge(llvm::ArrayRef<Claim> claims, Translation& translation, bool loopsEnd) {
    std::vector<Claim> open;
    std::vector<Term> obligation;
    llvm::DenseSet<unsigned> facts;
    for (const Term fact : translation.facts(Claim::Lanes::Active))
      facts.insert(fact.id());
    for (const Claim& claim : claims) {
      Term premise = translation(claim.premise, claim.lanes);
      if (claim.lanes == Claim::Lanes::Active && givenFacts(premise, facts).isZero())
        continue;
      // A wave that must be full has no inactive lane.
      if (claim.lanes == Claim::Lanes::Inactive && translation.facts(claim.lanes).back().isZero())
        continue;
      if (!loopsEnd)
        premise = premise & withinBound(translation, claim.lanes);
      const Claim normal{premise,
                         translation(claim.expected, claim.lanes),
                         translation(claim.actual, claim.lanes),
                         claim.lanes,
                         claim.isOfOrder,
                         claim.obstacle};
      if (const Term failure = premise & ne(normal.expected, normal.actual); !failure.isZero()) {
        open.push_back(normal);
        obligation.push_back(failure & translation.facts(claim.lanes).back());
      }
    }
    const ProofCache cache(open.empty() ? "" : options_.cacheFolder, obligation,
                           translation.facts(Claim::Lanes::Active),
                           translation.facts(Claim::Lanes::Inactive));
    if (const std::optional<CachedProof> cached = cache.find())
      return proved(*cached);
    for (const Claim& claim : open) {
      const Answer answer = prover_.findDifference(claim.premise, claim.expected, claim.actual,
                                                   translation.facts(claim.lanes), deadline_);
      if (answer.status == Satisfiability::Unknown)
        return unproved(deadline_.passed() ? "the prover ran out of time" : "the prover could not decide");
      if (answer.status == Satisfiability::Satisfiable && !claim.obstacle.empty())
        return unproved(std::string(claim.obstacle));
      if (answer.status == Satisfiability::Satisfiable && claim.isOfOrder)
        return {{.verdict = Verdict::Inconclusive,
                 .method = "order",
                 .reason = "the code makes an access on the wrong side of an acquire or a release, which is "
                           "wrong unless nothing needs that access"}};
      if (answer.status == Satisfiability::Satisfiable)
        return refuted(inTestedSurroundings(claim, answer.model, translation), translation);
    }
    const CachedProof proof{prover_.method(), prover_.reliance()};
    cache.store(proof);
    return proved(proof);
  }

  ProofAttempt proved(const CachedProof& proof) {
    for (const SymbolicEffects* side : {&source_, &target_})
      assumptions_.insert(side->assumptions().begin(), side->assumptions().end());
    if (sharesMemory(source_))
      assumptions_.insert("no-races");
    for (const std::string& id : assumptionsOf(proof.reliance | prover_.reliance()))
      assumptions_.insert(id);
    return {{.verdict = Verdict::Proved,
             .method = nameOf(proof.method),
             .assumes = {assumptions_.begin(), assumptions_.end()}}};
  }

  /// A counterexample that depends on where the apertures or the stack lie replays only if they lie as in
  /// tests.
  Model inTestedSurroundings(const Claim& claim, const Model& model, const Translation& translation) {
    const auto isFixed = [](const Variable& variable) { return variable.hint.kind == Hint::Kind::Fixed; };
    Graph& graph = prover_.graph();
    if (std::ranges::none_of(variablesOf({claim.premise, claim.expected, claim.actual}),
                             [&](Term variable) { return isFixed(graph.variable(variable)); }))
      return model;
    std::vector<Term> facts = translation.facts(claim.lanes);
    for (const Variable& variable : llvm::make_filter_range(graph.variables(), isFixed))
      facts.push_back(eq(variable.term, int64_t(variable.hint.number)));
    const Answer answer = prover_.findDifference(claim.premise, claim.expected, claim.actual, facts,
                                                 deadline_.within(deadline_.left() / 2));
    return answer.status == Satisfiability::Satisfiable ? answer.model : model;
  }

  ProofAttempt refuted(const Model& model, const Translation& translation) {
    ProofAttempt attempt = refutedBy(model, prover_.graph());
    Witness& witness = *attempt.suspect;
    ScalarEvaluator evaluate(model);
    for (const auto& [variable, value] : translation.solved())
      if (const auto found = witness.inputs.find(prover_.graph().variable(variable).name);
          found != witness.inputs.end())
        found->second = {evaluate(value)};
    return attempt;
  }

  Comparison& comparison_;
  const ProofOptions& options_;
  const Deadline& deadline_;
  const Launch& launch_;
  Graph& graph_;
  SymbolicEffects source_;
  SymbolicEffects target_;
  Prover prover_;
  std::vector<Term> facts_;
  bool isRestarted_ = false; ///< Another proof has taken this one's place.
  OptionValues chosen_;
  std::optional<Alternatives> alternatives_;
  std::set<std::string> assumptions_;
};

} // namespace

ProofAttempt proveRefinement(Comparison& comparison, const ProofOptions& options, const Deadline& deadline) {
  return attemptOrExplain([&] {
    Refinement refinement(comparison, options, deadline);
    return refinement.withRetries(refinement.run());
  });
}

} // namespace wavecheck
