#include "verify/proving/strategy.h"

#include "semantics/term/operators.h"
#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"
#include "verify/core/terms.h"

#include <llvm/ADT/DenseSet.h>

#include <map>

namespace wavecheck {
namespace {

constexpr unsigned widestOption = 2;
constexpr size_t mostTermsRebuilt = 200'000;

bool rounds(Term term) { return hasTrait(term, OpTraits::Rounds) || isApproximation(term); }

/// For each narrow option, in the order they were made, the outermost selection that it decides.
std::map<unsigned, std::pair<Term, Term>> sitesOf(llvm::ArrayRef<Term> terms) {
  std::map<unsigned, std::pair<Term, Term>> sites;
  for (const Term term : terms) {
    if (!term.is(Op::Ite) || term[0].node().roles != 1U << unsigned(Role::Option) || term.width() == 1)
      continue;
    for (const Term option : variablesOf(term[0]))
      if (option.width() <= widestOption)
        sites[option.id()] = {option, term};
  }
  return sites;
}

} // namespace

void preferTargetsOperations(llvm::ArrayRef<Claim> claims, Graph& scratch, OptionValues& values) {
  std::vector<Term> expected, actual;
  for (const Claim& claim : claims)
    if (dependsOn(claim.expected, Role::Option)) {
      expected.push_back(claim.expected);
      actual.push_back(claim.actual);
    }
  const auto normaliser = [&] {
    return Substitution(scratch, [&](Term term, llvm::ArrayRef<Term>) {
      if (term.is(Op::LaneBit) && term[0].is(Op::Var))
        return scratch.boolean(true);
      if (!term.is(Op::Var) || !dependsOnChoice(term))
        return Term();
      const Term value = values.lookup(term.id());
      return value ? scratch.constant(value.value()) : scratch.constant(term.width(), 0);
    });
  };
  std::ranges::transform(actual, actual.begin(), normaliser());
  llvm::DenseSet<unsigned> inTarget;
  for (const Term term : postOrder(actual))
    inTarget.insert(term.id());

  const std::vector<Term> terms = postOrder(expected);
  size_t rebuilt = 0;
  const auto matches = [&](Term site) {
    rebuilt += terms.size();
    return std::ranges::all_of(postOrder(normaliser()(site)),
                               [&](Term term) { return !rounds(term) || inTarget.contains(term.id()); });
  };
  for (const auto& [id, place] : sitesOf(terms)) {
    const auto [option, site] = place;
    if (rebuilt > mostTermsRebuilt || matches(site))
      continue;
    const Term tested = values.lookup(id);
    bool found = false;
    for (int64_t value = 0; value < 1 << option.width() && !found; ++value) {
      values[id] = option.like(value);
      found = matches(site);
    }
    if (!found)
      values[id] = tested;
  }
}

} // namespace wavecheck
