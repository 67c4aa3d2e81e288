#include "verify/comparisons/rewriting_effects.h"

#include "verify/core/terms.h"

#include <llvm/ADT/ScopeExit.h>

namespace wavecheck {

RewritingEffects::RewritingEffects(Graph& graph, Effects& inner)
    : graph_(graph), inner_(inner),
      substitute_(graph,
                  [this](Term term, llvm::ArrayRef<Term> operands) {
                    return operands.empty() ? Term() : replaceOperator(term, operands);
                  }),
      seenVariables_(graph.variables().size()) {}

void RewritingEffects::replaceNewChoices() {
  for (const size_t end = graph_.variables().size(); seenVariables_ < end; ++seenVariables_) {
    const Term variable = graph_.variables()[seenVariables_].term;
    if (dependsOnChoice(variable))
      if (const Term replacement = replaceChoice(variable))
        substitute_.replace(variable, replacement);
  }
  skipNewVariables();
}

Term RewritingEffects::rewritten(Term term) {
  replaceNewChoices();
  if (!term)
    return term;
  const Term result = substitute_(term);
  // It may come back, from a loop or a load, and must then stay as it is.
  substitute_.replace(result, result);
  skipNewVariables();
  return result;
}

Access RewritingEffects::rewritten(Access access) {
  access.address = rewritten(access.address);
  access.guard = rewritten(access.guard);
  return access;
}

Bytes RewritingEffects::load(const Access& access) {
  const llvm::scope_exit skip([&] { skipNewVariables(); });
  return inner_.load(rewritten(access));
}

void RewritingEffects::store(const Access& access, Bytes value) {
  inner_.store(rewritten(access), {rewritten(value.bits), rewritten(value.poison)});
  skipNewVariables();
}

Term RewritingEffects::atomic(const Access& access, const std::function<Term(Term)>& update) {
  const llvm::scope_exit skip([&] { skipNewVariables(); });
  return inner_.atomic(rewritten(access), [&](Term old) {
    skipNewVariables();
    return rewritten(update(old));
  });
}

void RewritingEffects::dereferenceable(const Access& access) { inner_.dereferenceable(rewritten(access)); }

Term RewritingEffects::allocate(Space space, uint64_t bytes, uint64_t alignment) {
  replaceNewChoices();
  const llvm::scope_exit skip([&] { skipNewVariables(); });
  return inner_.allocate(space, bytes, alignment);
}

Term RewritingEffects::synchronise(const Synchronisation& event) {
  return inner_.synchronise(
      {event.kind, rewritten(event.guard), event.isNamed, rewritten(event.name), rewritten(event.members)});
}

void RewritingEffects::undefinedIf(Term condition) { inner_.undefinedIf(rewritten(condition)); }

void RewritingEffects::faultIf(Term condition, std::string_view reason) {
  inner_.faultIf(rewritten(condition), reason);
}

void RewritingEffects::indexEscapesIf(Term condition) { inner_.indexEscapesIf(rewritten(condition)); }

void RewritingEffects::unmodelledIf(Term condition, std::string_view reason) {
  inner_.unmodelledIf(rewritten(condition), reason);
}

void RewritingEffects::unprovedIf(Term condition, std::string_view reason) {
  inner_.unprovedIf(rewritten(condition), reason);
}

void RewritingEffects::command(const WaveCommand& command) {
  inner_.command({command.kind, rewritten(command.guard), command.name, rewritten(command.operand),
                  rewritten(command.served)});
}

void RewritingEffects::atInstruction(const llvm::Instruction& instruction) {
  replaceNewChoices();
  inner_.atInstruction(instruction);
}

void RewritingEffects::atLine(unsigned line, Term lanes) { inner_.atLine(line, rewritten(lanes)); }

void RewritingEffects::trace(const TraceNote& note) {
  inner_.trace({note.instruction, note.line, note.name, rewritten(note.value), rewritten(note.guard)});
}

std::vector<Term> RewritingEffects::loop(std::vector<Term> values,
                                         const std::function<LoopState(std::vector<Term>)>& iteration) {
  const auto rewriteAll = [&](std::vector<Term>& terms) {
    for (Term& term : terms)
      term = rewritten(term);
  };
  replaceNewChoices();
  rewriteAll(values);
  const llvm::scope_exit skip([&] { skipNewVariables(); });
  return inner_.loop(std::move(values), [&](std::vector<Term> current) {
    skipNewVariables();
    LoopState next = iteration(std::move(current));
    rewriteAll(next.values);
    next.again = rewritten(next.again);
    return next;
  });
}

} // namespace wavecheck
