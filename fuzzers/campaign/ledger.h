#pragma once

#include "fuzzers/campaign/board.h"
#include "fuzzers/examine.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace wavecheck {

/// Keeps the account of one worker's processor time, and adds it to the board.
class Ledger {
public:
  /// `examiner` is the one whose child lives on between pieces of work.
  Ledger(Board& board, Examiner& examiner) : board_(board), examiner_(examiner) {}

  /// Runs `work`, and returns the seconds that it took. With Other, the examiner says what part of it was
  /// compiling and checking.
  double charge(Activity activity, llvm::function_ref<void()> work);
  /// All of the worker's seconds.
  double seconds() const { return now().total(); }

private:
  Usage now() const { return Usage::soFar() + examiner_.usageOfChild(); }
  void post(Activity activity);

  Board& board_;
  Examiner& examiner_;
  Usage posted_;
};

} // namespace wavecheck
