#pragma once

#include "semantics/state/effects.h"
#include "semantics/term/walk.h"

namespace wavecheck {

/// Passes a side's effects on, with some of its terms replaced. This changes how a side's choices are treated
/// without the meanings knowing of it.
class RewritingEffects : public Effects {
public:
  RewritingEffects(Graph& graph, Effects& inner);
  RewritingEffects(const RewritingEffects&) = delete;

  /// For what does not go through the effects, such as a result. A missing term stays missing.
  Term rewritten(Term term);

  Bytes load(const Access& access) override;
  void store(const Access& access, Bytes value) override;
  Term atomic(const Access& access, const std::function<Term(Term old)>& update) override;
  void dereferenceable(const Access& access) override;
  Term allocate(Space space, uint64_t bytes, uint64_t alignment) override;
  Term synchronise(const Synchronisation& event) override;
  void undefinedIf(Term condition) override;
  void faultIf(Term condition, std::string_view reason) override;
  void indexEscapesIf(Term condition) override;
  void unmodelledIf(Term condition, std::string_view reason) override;
  void unprovedIf(Term condition, std::string_view reason) override;
  void command(const WaveCommand& command) override;
  void assume(std::string_view id) override { inner_.assume(id); }
  void atInstruction(const llvm::Instruction& instruction) override;
  void atVariable(const llvm::GlobalVariable& variable) override { inner_.atVariable(variable); }
  Term epoch() const override { return inner_.epoch(); }
  void atLine(unsigned line, Term lanes) override;
  bool estimatesRewrites() const override { return inner_.estimatesRewrites(); }
  bool tracing() const override { return inner_.tracing(); }
  void trace(const TraceNote& note) override;
  std::vector<Term> loop(std::vector<Term> values,
                         const std::function<LoopState(std::vector<Term>)>& iteration) override;

protected:
  /// What stands for an Option, Arbitrary or Doubt variable of the side's own making, or no term to keep it.
  /// It is asked in the order in which they are made, before the next instruction is announced.
  virtual Term replaceChoice(Term /*choice*/) { return {}; }
  /// The same for an operator, whose operands have become `operands`.
  virtual Term replaceOperator(Term /*original*/, llvm::ArrayRef<Term> /*operands*/) { return {}; }

  Graph& graph_;

private:
  Access rewritten(Access access);
  void replaceNewChoices();
  /// Passes over the variables that the inner effects have made.
  void skipNewVariables() { seenVariables_ = graph_.variables().size(); }

  Effects& inner_;
  Substitution substitute_;
  size_t seenVariables_;
};

} // namespace wavecheck
