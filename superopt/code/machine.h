#pragma once

#include "semantics/isa/alu_operation.h"
#include "semantics/isa/no_effects.h"
#include "superopt/code/assembler.h"

namespace wavecheck::superopt {

/// What code is searched for: a processor, the float mode on entry, and what counts as cheaper.
struct Machine {
  Machine(Target described, uint32_t entryMode, Metric chosen)
      : target(std::move(described)), mode(entryMode), metric(chosen), assembler(target) {}

  int64_t rank(Cost cost) const { return superopt::rank(cost, metric); }
  unsigned maskWords() const { return target.waveSize / 32; }

  Target target;
  uint32_t mode;
  Metric metric;
  Assembler assembler;
};

/// A place to run ALU instructions on their own, with every lane active.
class Sandbox {
public:
  explicit Sandbox(const Machine& machine)
      : machine_(machine), graph_(machine.target.waveSize), launch_(plainLaunch(graph_)) {
    launch_.exec = launch_.exec.like(-1);
  }

  Graph& graph() { return graph_; }
  /// A wave whose registers are all unknown.
  Wave wave() {
    Wave fresh(machine_.target, launch_, effects_);
    fresh.setMode(graph_.constant(32, machine_.mode));
    return fresh;
  }

private:
  const Machine& machine_;
  Graph graph_;
  Launch launch_;
  NoEffects effects_;
};

} // namespace wavecheck::superopt
