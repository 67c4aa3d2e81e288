#pragma once

#include "semantics/term/term.h"

#include <map>

namespace wavecheck {

/// Values under which a condition holds. What is missing may be anything, and is read as 0.
struct Model {
  std::map<std::string, llvm::APInt, std::less<>> variables;
  std::map<uint64_t, uint8_t> memory;
  unsigned lane = 0;

  /// As a ScalarEvaluator's leaf.
  llvm::APInt operator()(Term leaf, uint64_t address) const;
};

enum class Satisfiability { Unsatisfiable, Satisfiable, Unknown };

struct Answer {
  Satisfiability status = Satisfiability::Unknown;
  Model model;
};

struct SolverOptions {
  double seconds = 10; ///< Z3 can overrun this: the hard limit is the process.
  /// Treat products, quotients and float arithmetic as unknown functions. Unsatisfiable is still certain,
  /// but a model may be false, as it may whenever Math or a lane operator takes part.
  bool abstractCostly = false;
};

/// Whether the one-bit `condition` can hold, in one lane among arbitrary others.
Answer solve(Term condition, const SolverOptions& options = {});

/// The same question in SMT-LIB.
std::string toSmtLib(Term condition, const SolverOptions& options = {});

/// Starts Z3 now, so that forked children need not each do so.
void prepareSolver();

} // namespace wavecheck
