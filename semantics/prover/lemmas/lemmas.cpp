#include "semantics/prover/lemmas/lemmas.h"

#include "semantics/prover/abstraction.h"

namespace wavecheck {
namespace {

bool startsLemma(Term term) {
  return isApproximation(term) && FloatDetail::unpack(term.detail()).function <= MathFunction::Sqrt;
}

llvm::DenseSet<unsigned> sharedApproximations(Term a, Term b) {
  llvm::DenseSet<unsigned> inA, shared;
  for (const Term term : withoutPayloads(a))
    inA.insert(term.id());
  for (const Term term : withoutPayloads(b))
    if (startsLemma(term) && inA.contains(term.id()))
      shared.insert(term.id());
  return shared;
}

std::vector<Term> denormalModes(const Question& question) {
  Graph& graph = question.a().graph();
  std::vector<Term> modes;
  for (const Term term : question.terms())
    if (term.is(Op::Var) && term.width() == 2 && !term.perLane())
      modes.push_back(term);
  for (const uint64_t keeps : {3, 0, 1, 2})
    modes.push_back(graph.constant(2, keeps));
  return modes;
}

} // namespace

std::vector<std::string> assumptionsOf(unsigned reliance) {
  std::vector<std::string> ids;
  for (const auto& [bit, id] : {std::pair{OnBounds, "approximation-bounds"},
                                {OnHardSingles, "hard-reciprocals"},
                                {OnHardDoubles, "hard-doubles"},
                                {OnExactHalves, "exact-half-approximations"}})
    if ((reliance & bit) != 0)
      ids.emplace_back(id);
  return ids;
}

std::vector<Term> LemmaSearch::approximations() const {
  std::vector<Term> found;
  std::ranges::copy_if(question.terms(), std::back_inserter(found),
                       [&](Term term) { return startsLemma(term) && !shared.contains(term.id()); });
  return found;
}

bool LemmaSearch::use(const Match& match) {
  const bool replaced = question.replace(match.equalities);
  reliance |= replaced ? match.reliance : 0;
  return replaced;
}

bool Lemmas::mayApplyTo(Term term) {
  visitOperandsFirst(
      term, [&](Term each) { return contents_[each] != Content::Unknown; },
      [&](Term each) {
        const auto isApproximate = [&](Term operand) { return contents_[operand] == Content::Approximate; };
        const bool found =
            startsLemma(each) || (!looksAtWave(each) && std::ranges::any_of(each.operands(), isApproximate));
        contents_[each] = found ? Content::Approximate : Content::Exact;
      });
  return contents_[term] == Content::Approximate;
}

unsigned Lemmas::apply(Question& question, const Deadline& deadline) {
  question.dropSettledConditions();
  LemmaSearch search{question, matcher_, deadline, sharedApproximations(question.a(), question.b()),
                     denormalModes(question)};
  // An integer's divisor may come from a float's quotient, and must first be what the source has.
  replaceFloatExpansions(search);
  replaceIntegerExpansions(search);
  return search.reliance;
}

} // namespace wavecheck
