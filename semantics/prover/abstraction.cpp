#include "semantics/prover/abstraction.h"

#include "semantics/term/operators.h"
#include "semantics/term/scalar.h"
#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace wavecheck {

bool isOpaque(Term term) { return term.is(Op::Var) || hasTrait(term, OpTraits::Opaque); }

std::vector<Term> conjunctsOf(Term condition) {
  std::vector<Term> open{condition}, conjuncts;
  llvm::SmallDenseSet<unsigned, 8> seen;
  while (!open.empty()) {
    const Term next = open.back();
    open.pop_back();
    if (next.isOnes() || !seen.insert(next.id()).second)
      continue;
    if (next.is(Op::And))
      open.insert(open.end(), {next[0], next[1]});
    else if (next.is(Op::Not) && next[0].is(Op::Or))
      open.insert(open.end(), {~next[0][0], ~next[0][1]});
    else
      conjuncts.push_back(next);
  }
  return conjuncts;
}

std::vector<Term> withoutPayloads(Term root) {
  std::vector<Term> terms = postOrder(root);
  llvm::DenseSet<unsigned> needed{root.id()};
  for (const Term term : llvm::reverse(terms))
    if (needed.contains(term.id()))
      for (const Term operand : term.operands().drop_back(term.is(Op::WithNaN)))
        needed.insert(operand.id());
  std::erase_if(terms, [&](Term term) { return !needed.contains(term.id()); });
  return terms;
}

Cone coneOf(Term root, llvm::function_ref<bool(Term)> isLeaf) {
  Cone cone;
  llvm::DenseSet<unsigned> seen;
  const auto done = [&](Term term) {
    if (!term.isConstant() && isLeaf(term) && seen.insert(term.id()).second)
      cone.leaves.push_back(term);
    return seen.contains(term.id());
  };
  visitOperandsFirst(root, done, [&](Term term) {
    seen.insert(term.id());
    cone.inner.push_back(term);
  });
  return cone;
}

bool isTransparent(Term term) {
  return term.is(Op::Extract) || term.is(Op::SExt) || term.is(Op::Not) || term.is(Op::Flush) ||
         term.is(Op::WithNaN) || term.is(Op::FConvert) || term.width() == 1 ||
         (term.is(Op::Concat) && (term[0].isConstant() || term[1].isConstant())) ||
         (hasTrait(term, OpTraits::Logic) && term.operands().back().isConstant());
}

std::function<bool(Term)> sharedFrontier(Term a, Term b) {
  llvm::DenseSet<unsigned> underA, shared;
  for (const Term term : postOrder(a))
    underA.insert(term.id());
  for (const Term term : postOrder(b))
    if (!isTransparent(term) && underA.contains(term.id()))
      shared.insert(term.id());
  return [shared = std::move(shared)](Term term) { return isOpaque(term) || shared.contains(term.id()); };
}

Term rebuild(Term root, const Cone& cone, Graph& into, llvm::function_ref<Term(size_t)> leaf) {
  llvm::DenseMap<unsigned, Term> copies;
  for (size_t i = 0; i < cone.leaves.size(); ++i)
    copies[cone.leaves[i].id()] = leaf(i);
  for (const Term term : cone.inner) {
    Term operands[3];
    std::ranges::transform(term.operands(), operands,
                           [&](Term operand) { return copies.lookup(operand.id()); });
    copies[term.id()] = term.isConstant()
                            ? into.constant(term.value())
                            : into.make(term.op(), term.width(),
                                        llvm::ArrayRef(operands, term.operands().size()), term.detail());
  }
  return copies.lookup(root.id());
}

Term standIn(Term leaf, size_t number, Graph& into) {
  const unsigned width = leaf.width();
  const Term variable =
      into.input("x" + std::to_string(number) + "." + std::to_string(width), width, Scope::Lane);
  return (variable & ~into.constant(width, leaf.node().knownZeros)) |
         into.constant(width, leaf.node().knownOnes);
}

Term generalise(Term root, const Cone& cone, Graph& into) {
  return rebuild(root, cone, into, [&](size_t index) { return standIn(cone.leaves[index], index, into); });
}

Model modelOf(const Cone& cone, llvm::function_ref<llvm::APInt(size_t)> value) {
  Model model;
  for (size_t i = 0; i < cone.leaves.size(); ++i)
    if (const Term leaf = cone.leaves[i]; leaf.is(Op::Var))
      model.variables[leaf.graph().variable(leaf).name] = value(i);
    else if (leaf.is(Op::LaneId))
      model.lane = value(i).getZExtValue();
  for (size_t i = 0; i < cone.leaves.size(); ++i) {
    const Term leaf = cone.leaves[i];
    if (leaf.is(Op::LaneBit) && leaf[0].is(Op::Var))
      model.variables.try_emplace(leaf.graph().variable(leaf[0]).name, leaf[0].width(), 0)
          .first->second.setBitVal(model.lane, value(i).isOne());
    if (!leaf.is(Op::InitialByte))
      continue;
    // Pointers that the condition does not read are set apart, so that its bytes are different bytes.
    for (const Term variable : variablesOf(leaf))
      if (variable.width() >= 48)
        model.variables.try_emplace(variable.graph().variable(variable).name, variable.width(),
                                    uint64_t{variable.detail() + 1} << 24);
    model.memory[ScalarEvaluator(model)(leaf[0]).getZExtValue()] = value(i).getZExtValue();
  }
  return model;
}

} // namespace wavecheck
