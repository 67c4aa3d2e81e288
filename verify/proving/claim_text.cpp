#include "verify/proving/claim_text.h"

#include "semantics/solver/solver.h"
#include "semantics/term/graph.h"
#include "semantics/term/operators.h"
#include "semantics/term/walk.h"

#include <llvm/ADT/DenseSet.h>

namespace wavecheck {
namespace {

/// To a solver, other lanes' values and approximations are unknowns, and only so many reads of memory are
/// related to each other.
bool isRelaxed(Term query) {
  constexpr unsigned mostBytesRelated = 96;
  unsigned bytes = 0;
  return std::ranges::any_of(postOrder(query), [&](Term term) {
    return hasTrait(term, OpTraits::AcrossLanes) ||
           llvm::is_contained({Op::Math, Op::Mix, Op::FRem}, term.op()) ||
           (term.is(Op::InitialByte) && ++bytes > mostBytesRelated);
  });
}

} // namespace

Term ProvedClaims::given() const {
  Term all = active.like(1);
  for (const Term fact : facts)
    all = all & fact;
  if (!loopsEnd)
    for (const Term again : beyondBound)
      all = all & ~again;
  return all;
}

std::vector<Term> ProvedClaims::failures() const {
  std::vector<Term> conditions = loopsEnd ? beyondBound : std::vector<Term>();
  for (const Claim& claim : claims)
    conditions.push_back((claim.lanes == Claim::Lanes::Active ? active : ~active) & claim.premise &
                         ne(claim.expected, claim.actual));
  return conditions;
}

std::string claimsAsSmtLib(const ProvedClaims& proof) {
  const Term given = proof.given();
  std::string text;
  llvm::DenseSet<unsigned> written;
  for (const Term failure : proof.failures()) {
    const Term query = given & failure;
    if (query.isZero() || !written.insert(query.id()).second)
      continue;
    text += "(set-logic QF_BVFP)\n(echo \"" + std::string(isRelaxed(query) ? "relaxed" : "exact") + "\")\n" +
            toSmtLib(query) + "(reset)\n";
  }
  return text;
}

} // namespace wavecheck
