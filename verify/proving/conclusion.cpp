#include "verify/proving/conclusion.h"

#include "semantics/prover/audit.h"
#include "support/errors.h"

namespace wavecheck {

std::string nameOf(Method method) {
  constexpr const char* names[] = {"normalise", "diagram", "enumerate", "solve"};
  return names[size_t(method)];
}

bool sharesMemory(const SymbolicEffects& source) {
  return std::ranges::any_of(source.accesses, [](const SymbolicAccess& access) {
    return !access.surelyOwn && !access.inSegment && access.kind != SymbolicAccess::Kind::Readable;
  });
}

ProofAttempt refutedBy(const Model& model, const Graph& graph) {
  ProofAttempt attempt{{.verdict = Verdict::Tested, .reason = "the prover's counterexample did not replay"}};
  Witness& witness = attempt.suspect.emplace();
  attempt.lane = model.lane;
  witness.memory = model.memory;
  for (const Variable& variable : graph.variables())
    if (variable.hint.kind != Hint::Kind::Fixed && variable.role != Role::Internal)
      witness.inputs[variable.name] = {model(variable.term, 0)};
  return attempt;
}

void auditClaims(const ProvedClaims& proof) {
  Term fails = proof.active.like(0);
  for (const Term failure : proof.failures())
    fails = fails | failure;
  auditImpossible(fails, proof.given(), "a claim that was proved");
}

ProofAttempt attemptOrExplain(llvm::function_ref<ProofAttempt()> proof) {
  try {
    return proof();
  } catch (const Unsupported& limit) {
    return {{.verdict = Verdict::Tested, .reason = limit.what()}};
  } catch (const FailedAudit& fault) {
    return {{.verdict = Verdict::Unsupported, .reason = std::string(checkerFailure) + fault.what()}};
  }
}

} // namespace wavecheck
