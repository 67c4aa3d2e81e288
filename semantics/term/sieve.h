#pragma once

#include "semantics/term/term.h"

#include <memory>

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace wavecheck {

/// A condition compiled to one loop of this processor's vector code. That takes some 50 ms, and then runs
/// several times as fast as a Tape. It only rules values out: where it cannot, ask a Tape.
///
/// The condition has up to two variables, of at most 32 bits. The loop runs through every value of the
/// per-lane one, and what depends on the per-wave one alone is computed before it.
class Sieve {
public:
  /// Whether every operator in `condition` has a vector form here.
  static bool takes(Term condition);

  /// Null if the linked LLVM cannot generate code for this processor.
  static std::unique_ptr<Sieve> compile(Term condition);
  ~Sieve();

  /// False only if the condition fails for this per-wave value and every per-lane one.
  bool mayHold(uint32_t perWave) const { return loop_(perWave) != 0; }

private:
  Sieve() = default;

  std::unique_ptr<llvm::orc::LLJIT> code_;
  uint32_t (*loop_)(uint32_t) = nullptr;
};

} // namespace wavecheck
