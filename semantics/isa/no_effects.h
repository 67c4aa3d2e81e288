#pragma once

#include "semantics/state/effects.h"
#include "support/errors.h"

namespace wavecheck {

/// For running ALU instructions on their own. Memory and loops are refused.
class NoEffects : public Effects {
public:
  /// The conditions under which the model did not cover what ran.
  std::vector<Term> unmodelled;

  Bytes load(const Access&) override { refuse(); }
  void store(const Access&, Bytes) override { refuse(); }
  Term atomic(const Access&, const std::function<Term(Term)>&) override { refuse(); }
  void dereferenceable(const Access&) override { refuse(); }
  Term allocate(Space, uint64_t, uint64_t) override { refuse(); }
  void undefinedIf(Term) override { refuse(); }
  void unmodelledIf(Term condition, std::string_view) override { unmodelled.push_back(condition); }
  void assume(std::string_view) override {}
  std::vector<Term> loop(std::vector<Term>, const std::function<LoopState(std::vector<Term>)>&) override {
    refuse();
  }

private:
  [[noreturn]] static void refuse() { throw Unsupported("an effect beyond registers"); }
};

} // namespace wavecheck
