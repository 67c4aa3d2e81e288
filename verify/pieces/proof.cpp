#include "verify/pieces/proof.h"

#include "semantics/prover/lemmas/lemmas.h"
#include "support/errors.h"
#include "support/files.h"
#include "verify/core/terms.h"
#include "verify/pieces/choices.h"
#include "verify/proving/conclusion.h"

namespace wavecheck {
namespace pieces {
namespace {

ProofAttempt unproved(std::string reason) {
  return {{.verdict = Verdict::Tested, .reason = std::move(reason)}};
}

bool readsMemory(Term term) {
  return llvm::any_of(postOrder(term), [](Term each) { return each.is(Op::InitialByte); });
}

class Proof {
public:
  Proof(Comparison& comparison, const ProofOptions& options, const Deadline& deadline)
      : comparison_(comparison), options_(options), deadline_(deadline),
        prover_(comparison.launch().graph->waveSize(), options.maySolve, options.smtFolder),
        bench_(comparison.launch(), prover_, options.maySolve, deadline) {
    if (options.audit)
      prover_.startAuditing();
  }

  ProofAttempt run() {
    constexpr unsigned mostRounds = 8;
    source_ = walkSource(comparison_, bench_);
    // A proof of a source that is never defined would be empty.
    if (const Term always = bench_.launch.active().like(1);
        !options_.knownDefined && holds(impossibility(bench_.launch.active(), always, 0), /*tryHard=*/false))
      return {neverDefined()};
    if (!source_.loops.empty()) {
      machine_ = surveyMachineLoops(comparison_, bench_);
      if (!std::ranges::equal(source_.loops, machine_.loops, {}, &SourceLoop::end, &MachineLoop::end))
        return unproved("the loops and barriers of the two sides do not pair up");
      guesses_ = guessRelations(source_, machine_.loops, bench_);
      establishInvariants();
    }
    for (unsigned round = 0; round < mostRounds && !deadline_.passed(); ++round) {
      target_ = walkTarget(comparison_, source_, machine_, guesses_.relations, bench_);
      makeChoicesEverywhere();
      if (dropFalseRelations())
        continue;
      for (const Obligation& obligation : target_.obligations)
        if (!obligation.relation && !holds(obligation, /*tryHard=*/true))
          return failure();
      return proved();
    }
    return unproved(deadline_.passed() ? "the prover ran out of time"
                                       : "no relation was found that holds round a loop");
  }

private:
  /// Drops guesses about the source's values until the rest hold by induction, and makes those facts.
  void establishInvariants() {
    std::vector<Invariant>& invariants = guesses_.invariants;
    for (size_t before = 0; before != invariants.size();) {
      before = invariants.size();
      std::vector<size_t> sizes;
      sizes.reserve(source_.stretches.size());
      for (const Stretch& stretch : source_.stretches)
        sizes.push_back(stretch.facts.size());
      for (const Invariant& invariant : invariants) {
        const SourceLoop& loop = source_.loops[invariant.loop];
        source_.stretches[loop.firstStretch].facts.push_back(~loop.guard() | invariant.holds);
        if (const Term last = loop.diverges() ? loop.atLast(invariant.holds, bench_) : Term())
          source_.stretches[loop.lastStretch + 1].facts.push_back(~loop.entry | last);
      }
      equalities_.clear();
      ofSource_.clear();
      const auto isEstablished = [&](const Invariant& invariant) {
        const SourceLoop& loop = source_.loops[invariant.loop];
        for (const Obligation& each :
             {impossibility(loop.entry, ~loop.atFirst(invariant.holds), loop.firstStretch - 1),
              impossibility(loop.again, ~loop.atNext(invariant.holds), loop.lastStretch)})
          if (!holds(ofSource_.emplace_back(each), /*tryHard=*/false))
            return false;
        return true;
      };
      std::erase_if(invariants, std::not_fn(isEstablished));
      for (size_t stretch = 0; stretch < sizes.size() && before != invariants.size(); ++stretch)
        source_.stretches[stretch].facts.resize(sizes[stretch]);
    }
    for (const Invariant& invariant : invariants)
      if (invariant.variable)
        bench_.workshop.probes.tie(bench_(invariant.variable), bench_(invariant.value));
    if (invariants.empty())
      ofSource_.clear();
  }

  Term chosen(Term term) { return choose_ ? (*choose_)(bench_.settled(term)) : term; }

  void makeChoicesEverywhere() {
    choose_.emplace(makeChoices(source_, target_, bench_));
    equalities_.clear();
    for (Obligation obligation : ofSource_) {
      obligation.isProved = !dependsOnChoice(bench_.settled(obligation.claim.premise));
      target_.obligations.push_back(obligation);
    }
    for (const Stretch& stretch : source_.stretches)
      llvm::append_range(target_.obligations, stretch.restated);
    for (Obligation& obligation : target_.obligations)
      for (Term* term : {&obligation.context, &obligation.claim.premise, &obligation.claim.expected,
                         &obligation.claim.actual})
        *term = chosen(*term);
  }

  bool holds(const Obligation& obligation, bool tryHard) {
    if (obligation.isProved)
      return true;
    const auto [entry, isNew] = equalities_.try_emplace(obligation.stretch, bench_.workshop);
    for (const Term fact : isNew ? source_.factsOf(obligation.stretch) : std::vector<Term>())
      entry->second.addFact(bench_(chosen(fact)));
    return bench_.holds(entry->second, obligation, tryHard);
  }

  /// Says whether there was one.
  bool dropFalseRelations() {
    std::set<size_t> dropped;
    // What was loaded fails along with the counter that gave its address, and what leaves with both.
    for (unsigned rank = 0; rank < 3 && dropped.empty(); ++rank)
      for (const Obligation& obligation : target_.obligations)
        if (const std::optional<size_t> relation = obligation.relation;
            relation && !dropped.contains(*relation) &&
            (guesses_.relations[*relation].exit       ? 2
             : readsMemory(obligation.claim.expected) ? 1
                                                      : 0) == rank &&
            !holds(obligation, /*tryHard=*/false))
          dropped.insert(*relation);
    for (const size_t relation : dropped)
      guesses_.relations[relation].forms.pop_front();
    return !dropped.empty();
  }

  /// A loop's state in a counterexample may be one that no run reaches, but its inputs are worth a test. The
  /// smaller they are, the sooner that ends.
  ProofAttempt failure() {
    const auto& difference = bench_.workshop.difference;
    if (!difference)
      return unproved(deadline_.passed() ? "the prover ran out of time" : "the prover could not decide");
    for (const unsigned bits : {8, 17}) {
      std::vector<Term> facts = difference->facts;
      for (const Variable& input : prover_.graph().variables())
        if (input.hint.kind == Hint::Kind::Integer && input.term.width() > bits)
          facts.push_back(ult(input.term, int64_t{1} << bits));
      const Answer answer =
          prover_.findDifference(difference->a.graph().boolean(true), difference->a, difference->b, facts,
                                 deadline_.within(bench_.workshop.lemmaSeconds));
      if (answer.status != Satisfiability::Satisfiable)
        continue;
      ProofAttempt attempt = refutedBy(answer.model, prover_.graph());
      attempt.result.reason = bits > 8 ? needsLongRun : "a piece of the proof fails";
      return attempt;
    }
    return unproved("a piece of the proof fails");
  }

  /// Gives what has been proved to those who check it again.
  void handOver() {
    std::string text;
    for (size_t stretch = 0; stretch < source_.stretches.size(); ++stretch) {
      std::vector<Term> facts = source_.factsOf(stretch);
      for (Term& fact : facts)
        fact = chosen(fact);
      std::vector<Claim> claims;
      for (const Obligation& obligation : target_.obligations)
        if (obligation.stretch == stretch) {
          claims.push_back(obligation.claim);
          if (obligation.inEveryLane)
            claims.emplace_back(obligation.claim).lanes = Claim::Lanes::Inactive;
        }
      const ProvedClaims proof{claims, facts, bench_.launch.active()};
      if (options_.audit)
        auditClaims(proof);
      if (!options_.claimFile.empty())
        text += claimsAsSmtLib(proof);
    }
    if (!options_.claimFile.empty())
      writeFile(options_.claimFile, text);
  }

  ProofAttempt proved() {
    if (std::string objection = options_.review ? options_.review(target_.counterparts) : "";
        !objection.empty())
      return unproved(std::move(objection));
    if (options_.audit || !options_.claimFile.empty())
      handOver();
    std::set<std::string> assumes = target_.assumptions;
    assumes.insert(bench_.assumptions.begin(), bench_.assumptions.end());
    assumes.insert(source_.whole->assumptions().begin(), source_.whole->assumptions().end());
    if (llvm::any_of(source_.stretches, [](const Stretch& stretch) { return sharesMemory(stretch.effects); }))
      assumes.insert("no-races");
    for (const std::string& id : assumptionsOf(prover_.reliance()))
      assumes.insert(id);
    return {{.verdict = Verdict::Proved,
             .method = nameOf(prover_.method()),
             .assumes = {assumes.begin(), assumes.end()}}};
  }

  Comparison& comparison_;
  const ProofOptions& options_;
  const Deadline& deadline_;
  Prover prover_;
  Bench bench_;
  SourcePieces source_;
  MachineLoops machine_;
  Guesses guesses_;
  std::vector<Obligation> ofSource_; ///< Those that establish the invariants.
  TargetPieces target_;
  std::optional<Substitution> choose_;
  std::map<size_t, Equalities> equalities_; ///< By stretch.
};

} // namespace
} // namespace pieces

ProofAttempt proveInPieces(Comparison& comparison, const ProofOptions& options, const Deadline& deadline) {
  try {
    return attemptOrExplain([&] { return pieces::Proof(comparison, options, deadline).run(); });
  } catch (const InputError& error) {
    // The code has been walked before, so this comes of a value that only seems to differ between lanes.
    return pieces::unproved(error.what());
  }
}

} // namespace wavecheck
