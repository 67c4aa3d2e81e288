#pragma once

#include "semantics/term/float_format.h"
#include "semantics/term/term.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>
#include <vector>

namespace wavecheck {

/// Calls `visit` on `root` and all below it that is not `done`, operands first. After `visit`, a term must
/// count as done. It does not recurse, so depth is no concern.
void visitOperandsFirst(Term root, llvm::function_ref<bool(Term)> done, llvm::function_ref<void(Term)> visit);

inline bool isApproximation(Term term) {
  return term.is(Op::Math) && FloatDetail::unpack(term.detail()).approximate;
}

/// A value for each term of one graph, by id.
template <typename Value>
class TermMap {
public:
  Value& operator[](Term term) {
    if (values_.size() <= term.id())
      values_.resize(std::max<size_t>(term.id() + 1, values_.size() * 2));
    return values_[term.id()];
  }

private:
  std::vector<Value> values_;
};

} // namespace wavecheck
