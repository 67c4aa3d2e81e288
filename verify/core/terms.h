#pragma once

#include "semantics/term/graph.h"
#include "semantics/term/traverse.h"

#include <set>

namespace wavecheck {

/// The assumption that a Doubt variable stands for.
inline std::string doubtId(const Variable& variable) {
  return variable.name.substr(0, variable.name.find('?'));
}

inline bool dependsOnChoice(Term term) {
  return dependsOn(term, Role::Option) || dependsOn(term, Role::Arbitrary) || dependsOn(term, Role::Doubt);
}

/// Each bit of `flags` as a byte of ones or zeros.
inline Term spreadToBytes(Term flags) {
  if (flags.is(Op::SExt) && flags[0].width() == 1)
    return sext(flags[0], 8 * flags.width());
  std::vector<Term> bytes(flags.width());
  for (unsigned i = 0; i < flags.width(); ++i)
    bytes[i] = sext(bit(flags, i), 8);
  return join(bytes);
}

/// The values of a source's Option variables, in the order in which it made them.
using Strategy = std::vector<uint32_t>;

} // namespace wavecheck
