#include "semantics/term/walk.h"

#include "semantics/term/graph.h"
#include "semantics/term/operators.h"
#include "semantics/term/traverse.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallString.h>

namespace wavecheck {

void visitOperandsFirst(Term root, llvm::function_ref<bool(Term)> done,
                        llvm::function_ref<void(Term)> visit) {
  if (done(root))
    return;
  llvm::SmallVector<std::pair<Term, unsigned>, 32> stack{{root, 0}};
  while (!stack.empty()) {
    auto& [term, next] = stack.back();
    if (next == term.operands().size()) {
      visit(stack.pop_back_val().first);
    } else if (const Term operand = term[next++]; !done(operand)) {
      stack.emplace_back(operand, 0);
    }
  }
}

std::vector<Term> postOrder(llvm::ArrayRef<Term> roots) {
  std::vector<Term> order;
  llvm::DenseSet<unsigned> seen;
  for (const Term root : roots)
    visitOperandsFirst(
        root, [&](Term term) { return seen.contains(term.id()); },
        [&](Term term) {
          seen.insert(term.id());
          order.push_back(term);
        });
  return order;
}

std::vector<Term> variablesOf(llvm::ArrayRef<Term> roots) {
  std::vector<Term> terms = postOrder(roots);
  std::erase_if(terms, [](Term term) { return !term.is(Op::Var); });
  return terms;
}

void Substitution::replace(Term original, Term replacement) {
  assert(original.width() == replacement.width());
  if (results_.size() <= original.id())
    results_.resize(original.graph().size());
  results_[original.id()] = replacement;
}

Term Substitution::operator()(Term term) {
  visitOperandsFirst(
      term, [&](Term each) { return bool(known(each)); }, [&](Term each) { replace(each, rebuild(each)); });
  return known(term);
}

Term Substitution::rebuild(Term term) {
  Term storage[3];
  std::ranges::transform(term.operands(), storage, [&](Term operand) { return known(operand); });
  const llvm::ArrayRef operands(storage, term.operands().size());
  if (rule_)
    if (const Term replacement = rule_(term, operands))
      return replacement;
  if (&term.graph() == &into_ && operands == term.operands())
    return term;
  if (term.isConstant())
    return into_.constant(term.value());
  if (term.is(Op::Var))
    return into_.addVariable(term.graph().variable(term), term.width());
  return into_.make(term.op(), term.width(), operands, term.detail());
}

std::string toString(Term term) {
  const std::vector<Term> order = postOrder(term);
  llvm::DenseMap<unsigned, unsigned> uses;
  for (const Term each : order)
    for (const Term operand : each.operands())
      ++uses[operand.id()];

  constexpr size_t longestInline = 100;
  std::string definitions;
  llvm::DenseMap<unsigned, std::string> texts;
  unsigned named = 0;
  for (const Term each : order) {
    std::string text;
    if (each.isConstant()) {
      llvm::SmallString<32> digits;
      each.value().toStringUnsigned(digits, 16);
      text = "0x" + std::string(digits) + ":" + std::to_string(each.width());
    } else if (each.is(Op::Var)) {
      text = each.graph().variable(each).name + ":" + std::to_string(each.width());
    } else {
      text = "(" + std::string(nameOf(each.op())) + ":" + std::to_string(each.width());
      if (each.detail() != 0)
        text += "@" + std::to_string(each.detail());
      for (const Term operand : each.operands())
        text += " " + texts[operand.id()];
      text += ")";
      if (each != term && (uses[each.id()] > 1 || text.size() > longestInline)) {
        const std::string name = "$" + std::to_string(++named);
        definitions.append(name).append(" = ").append(text).append("\n");
        text = name;
      }
    }
    texts[each.id()] = std::move(text);
  }
  return definitions + texts[term.id()];
}

} // namespace wavecheck
