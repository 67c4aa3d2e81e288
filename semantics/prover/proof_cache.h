#pragma once

#include "semantics/prover/prover.h"

#include <optional>

namespace wavecheck {

struct CachedProof {
  Method method = Method::Normalise;
  unsigned reliance = 0; ///< As Prover::reliance.
};

/// One obligation's entry in a folder of proofs. The key is this build of wavecheck and the normalised
/// terms themselves, so a change to the compiler's output, a meaning or the prover finds no entry. Only
/// successes are kept.
class ProofCache {
public:
  /// An empty `folder` turns the cache off.
  ProofCache(const std::string& folder, llvm::ArrayRef<Term> failures, llvm::ArrayRef<Term> activeFacts,
             llvm::ArrayRef<Term> inactiveFacts);

  std::optional<CachedProof> find() const;
  /// A cache that cannot be written costs time, never a verdict.
  void store(const CachedProof& proof) const;

private:
  std::string path_;
};

} // namespace wavecheck
