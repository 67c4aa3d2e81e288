#pragma once

#include "semantics/term/term.h"

#include <vector>

// What is known of the operators that have no circuit. Each condition given here holds on every input.
namespace wavecheck {

/// What `term` is for special operands, or in this lane.
std::vector<Term> axiomsOf(Term term);

/// Whether the axioms for two such terms speak of their operands' magnitudes, whatever their signs.
bool relatesMagnitudes(Term term);

/// How two uses of one operator agree if their operands do.
std::vector<Term> axiomsOf(Term first, Term second);

} // namespace wavecheck
