#pragma once

#include "verify/pieces/machine_loops.h"
#include "verify/pieces/source_walk.h"

namespace wavecheck::pieces {

/// The values of some terms at the head of one loop, with a row for each sample and iteration.
struct Trace {
  struct Row {
    unsigned iteration = 0;
    bool isForced = false; ///< The loop was made to go round again when it would not have.
  };
  struct Values {
    std::vector<uint64_t> now;
    std::vector<uint64_t> first; ///< In the first iteration of the same sample.
  };

  /// Asks for a term of at most 64 bits.
  void watch(Term term) {
    if (columns.try_emplace(term.id()).second)
      watched.push_back(term);
  }
  const Values& operator[](Term term) const { return columns.at(term.id()); }

  std::vector<Term> watched;
  std::vector<Row> rows;
  llvm::DenseMap<unsigned, Values> columns;
};

/// Runs the first iterations of each pair of loops side by side on tame inputs, and fills in their traces.
void traceLoops(const SourcePieces& source, llvm::ArrayRef<MachineLoop> machine, Bench& bench,
                llvm::MutableArrayRef<Trace> traces);

} // namespace wavecheck::pieces
