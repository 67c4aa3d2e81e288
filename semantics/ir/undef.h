#pragma once

#include "semantics/term/graph.h"

#include <vector>

namespace wavecheck::ir {

/// Tells `undef` from the source's other choices: each use of a value that depends on it chooses anew.
class Undefs {
public:
  explicit Undefs(Graph& graph) : graph_(graph) {}

  Term make(unsigned width);
  bool isUndef(Term term) const { return markOf(term) == Mark::Undef; }
  /// `term` as another use may see it.
  Term anotherUse(Term term) { return chooseAgain(term, Mark::Undef); }
  /// `term` with choices that all its uses share.
  Term settle(Term term) { return chooseAgain(term, Mark::Free); }
  /// The condition that two uses of `term` see different values.
  Term isUnsettled(Term term);

private:
  enum class Mark : uint8_t { Unknown, Free, Dependent, Undef };

  Mark markOf(Term term) const { return term.id() < marks_.size() ? marks_[term.id()] : Mark::Unknown; }
  void mark(Term term, Mark value);
  bool dependsOnUndef(Term root);
  std::vector<Term> dependentPart(Term root, size_t limit);
  Term chooseAgain(Term term, Mark kind);

  Graph& graph_;
  std::vector<Mark> marks_; ///< By term id. Empty until the first undef.
};

} // namespace wavecheck::ir
