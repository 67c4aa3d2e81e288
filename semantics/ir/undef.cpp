#include "semantics/ir/undef.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace wavecheck::ir {
namespace {

/// Copying at each use would grow exponentially, so larger terms keep one choice for all their uses.
constexpr size_t largestCopiedTerm = 48;

} // namespace

Term Undefs::make(unsigned width) {
  const Term choice = graph_.arbitrary(width);
  mark(choice, Mark::Undef);
  return choice;
}

Term Undefs::isUnsettled(Term term) {
  return isUndef(term) ? graph_.boolean(true) : ne(term, anotherUse(term));
}

void Undefs::mark(Term term, Mark value) {
  if (term.id() >= marks_.size())
    marks_.resize(term.id() + 1, Mark::Unknown);
  marks_[term.id()] = value;
}

bool Undefs::dependsOnUndef(Term root) {
  if (marks_.empty())
    return false;
  std::vector<Term> pending{root};
  while (!pending.empty()) {
    const Term term = pending.back();
    if (markOf(term) != Mark::Unknown) {
      pending.pop_back();
      continue;
    }
    const size_t before = pending.size();
    bool dependent = false;
    for (const Term operand : term.operands()) {
      if (markOf(operand) == Mark::Unknown)
        pending.push_back(operand);
      dependent |= markOf(operand) >= Mark::Dependent;
    }
    if (pending.size() == before)
      mark(term, dependent ? Mark::Dependent : Mark::Free);
  }
  return markOf(root) != Mark::Free;
}

/// The terms under `root` that depend on undef, operands first, or none if there are more than `limit`.
std::vector<Term> Undefs::dependentPart(Term root, size_t limit) {
  std::vector<Term> part{root};
  std::unordered_set<unsigned> seen{root.id()};
  for (size_t next = 0; next < part.size(); ++next) {
    if (part.size() > limit)
      return {};
    for (const Term operand : part[next].operands())
      if (markOf(operand) != Mark::Free && seen.insert(operand.id()).second)
        part.push_back(operand);
  }
  std::sort(part.begin(), part.end(), [](Term a, Term b) { return a.id() < b.id(); });
  return part;
}

Term Undefs::chooseAgain(Term term, Mark kind) {
  if (!dependsOnUndef(term))
    return term;
  Term result = term;
  std::unordered_map<unsigned, Term> copies;
  for (const Term original : dependentPart(term, kind == Mark::Undef ? largestCopiedTerm : SIZE_MAX)) {
    if (isUndef(original)) {
      result = graph_.arbitrary(original.width());
      mark(result, kind);
    } else {
      std::vector<Term> operands;
      for (const Term operand : original.operands())
        operands.push_back(markOf(operand) == Mark::Free ? operand : copies.at(operand.id()));
      result = graph_.make(original.op(), original.width(), operands, original.detail());
    }
    copies.emplace(original.id(), result);
  }
  return result;
}

} // namespace wavecheck::ir
