#include "verify/proving/address_matcher.h"

#include "semantics/prover/simulate.h"

namespace wavecheck {
namespace {

/// There are this many with any values, and as many with small ones, which most preconditions allow.
constexpr unsigned probes = 3;

} // namespace

AddressMatcher::AddressMatcher(const SymbolicEffects& source, Translation& translation, Prover& prover,
                               const Deadline& deadline)
    : translation_(translation), prover_(prover), deadline_(deadline) {
  for (uint64_t seed = 0; seed < 2 * probes; ++seed)
    probes_.push_back(randomProbe(seed, /*isSmall=*/seed >= probes));
  for (const SymbolicAccess& access : source.accesses)
    if (!access.surelyOwn && restated_.try_emplace(access.at.base.id(), access.at.base).second)
      bases_.push_back(access.at.base);
}

Term AddressMatcher::operator()(const Access& access) {
  const Location location = locate(access.address);
  // What is proved below holds for the lanes that made the call. That no others make a per-lane access is
  // one of the claims.
  if (location.base.perLane() && !access.guard.perLane())
    return access.address;
  Term known = restated_.lookup(location.base.id());
  if (!known)
    known = match(location.base, access.guard);
  return known + location.offset;
}

Term AddressMatcher::match(Term base, Term guard) {
  const Term mine = translation_(base);
  for (const Term candidate : bases_) {
    if (candidate.width() != base.width())
      continue;
    const Term theirs = translation_(candidate);
    const auto gap = [&](ScalarEvaluator& probe) { return probe(mine) - probe(theirs); };
    const llvm::APInt offset = gap(probes_.back());
    const auto agrees = [&](ScalarEvaluator& probe) { return gap(probe) == offset; };
    if (!std::ranges::all_of(llvm::drop_begin(probes_, probes), agrees))
      continue;
    const Term moved = theirs + prover_.graph().constant(offset);
    const bool alwaysAgrees = std::ranges::all_of(probes_, agrees);
    // This holds only under the access's guard, so it is not kept for other accesses.
    if (alwaysAgrees && prover_.areEqualByLemmas(translation_(guard), moved, mine,
                                                 translation_.facts(Claim::Lanes::Active), deadline_))
      return candidate + base.graph().constant(offset);
    if ((alwaysAgrees && prover_.areEqual(moved, mine, deadline_)) ||
        (!deadline_.passed() && prover_.areEqualGiven(moved, mine, translation_.facts(Claim::Lanes::Active))))
      return restated_[base.id()] = candidate + base.graph().constant(offset);
  }
  bases_.push_back(base);
  return restated_[base.id()] = base;
}

} // namespace wavecheck
