#include "semantics/ir/context.h"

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

Term Context::require(const Element& element) {
  undefinedIf(element.poison | undefs.isUnsettled(element.bits));
  return element.bits;
}

} // namespace wavecheck::ir
