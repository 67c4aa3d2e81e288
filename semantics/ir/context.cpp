#include "semantics/ir/context.h"

#include "support/errors.h"

namespace wavecheck::ir {

Term Context::freeze(const Element& element) {
  const Term bits = undefs.settle(element.bits);
  const Term isPoison = undefs.settle(element.poison);
  hasFrozenChoice |= bits != element.bits || !isPoison.isZero();
  return isPoison.isZero() ? bits : ite(isPoison, bits ^ graph.arbitrary(bits.width()), bits);
}

void Context::undefinedIf(Term condition) {
  const Term here = guard & condition;
  if (!here.isZero())
    effects.undefinedIf(here);
}

void Context::requireWholeWave() {
  if (wholeWave)
    throw Unsupported("matrix operation in whole-wave mode");
  effects.assume("whole-waves");
  undefinedIf(ne(ballot(guard), -1));
}

Term Context::require(const Element& element) {
  undefinedIf(element.poison | undefs.isUnsettled(element.bits));
  return element.bits;
}

} // namespace wavecheck::ir
