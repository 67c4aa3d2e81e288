#pragma once

#include "semantics/ir/operation.h"

#include <vector>

// Under !fpmath, afn or arcp a quotient or root may be off, by an amount that depends on the operands. A
// proof fixes each choice once for all inputs, so the backend's formulas are offered as choices of their own.

namespace wavecheck::ir {

/// What an operation may give in place of its own result.
struct Formulas {
  std::vector<Float> usual; ///< The backend's habits, the likeliest first.
  std::vector<Float> others;

  /// `result` or any of them, at the source's choice.
  Float besides(Float result) const;
};

/// May give `s` the origin of a product.
Formulas quotientFormulas(Site& s);
Formulas rootFormulas(const Site& s);

} // namespace wavecheck::ir
