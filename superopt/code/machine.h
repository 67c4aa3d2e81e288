#pragma once

#include "semantics/isa/alu_operation.h"
#include "semantics/isa/no_effects.h"
#include "superopt/code/assembler.h"

namespace wavecheck::superopt {

struct Line;

/// What code is searched for: a processor, the usual float mode, and what counts as cheaper.
struct Machine {
  Machine(Target described, uint32_t entryMode, Metric chosen)
      : target(std::move(described)), mode(entryMode), metric(chosen), assembler(target) {}

  int64_t rank(Cost cost) const { return superopt::rank(cost, metric); }
  unsigned maskWords() const { return target.waveSize / 32; }

  Target target;
  uint32_t mode;
  Metric metric;
  Assembler assembler;
  llvm::StringMap<std::shared_ptr<const Line>> described; ///< By text, for describeLine.
};

/// A place to run instructions on their own, with every lane active. A load gives unknown bits.
class Sandbox : NoEffects {
public:
  explicit Sandbox(const Machine& machine)
      : machine_(machine), graph_(machine.target.waveSize), launch_(plainLaunch(graph_)) {
    launch_.exec = launch_.exec.like(-1);
  }

  Graph& graph() { return graph_; }
  /// A wave whose registers are all unknown.
  Wave wave() {
    Wave fresh(machine_.target, launch_, *this);
    fresh.setMode(graph_.constant(32, machine_.mode));
    return fresh;
  }
  /// Whether the model covers all that has run, with no assumption.
  bool isExact() const {
    return !assumes_ && llvm::all_of(unmodelled, [](Term when) { return when.isZero(); });
  }

private:
  Bytes load(const Access& access) override {
    return {graph_.junk(8 * access.bytes,
                        access.guard.perLane() || access.address.perLane() ? Scope::Lane : Scope::Wave),
            graph_.constant(access.bytes, 0)};
  }
  void undefinedIf(Term condition) override { unmodelled.push_back(condition); }
  void assume(std::string_view) override { assumes_ = true; }

  const Machine& machine_;
  Graph graph_;
  Launch launch_;
  bool assumes_ = false;
};

} // namespace wavecheck::superopt
