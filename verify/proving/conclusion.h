#pragma once

#include "semantics/prover/prover.h"
#include "verify/proving/claim_text.h"
#include "verify/proving/refinement.h"

// How a proof ends, by whichever way it went.
namespace wavecheck {

/// As a verdict's `method`.
std::string nameOf(Method method);

/// Whether the source makes an access that another work-item could race with.
bool sharesMemory(const SymbolicEffects& source);

/// The attempt that ends with this model of the prover's graph. Tests have fixed surroundings, so a model's
/// own choice of those is left out.
ProofAttempt refutedBy(const Model& model, const Graph& graph);

/// Throws FailedAudit if a claim fails on some random wave.
void auditClaims(const ProvedClaims& proof);

/// Runs a proof, and turns a limit that it meets, or a failed audit, into a verdict.
ProofAttempt attemptOrExplain(llvm::function_ref<ProofAttempt()> proof);

} // namespace wavecheck
