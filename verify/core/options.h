#pragma once

#include "verify/core/result.h"

#include <memory>

namespace wavecheck {

struct Knowledge;

struct CheckOptions {
  bool prove = true;
  double seconds = 10; ///< Processor time for one function.
  /// Test this many inputs where the time allows. 0 picks a number that suits the function's size.
  uint64_t inputs = 0;
  uint64_t seed = 1;
  /// With this off, only the prover can refute: for measuring the prover on its own.
  bool test = true;
  bool audit = false; ///< Try on random waves all that the prover finds impossible.
  /// Tried before any other input.
  std::vector<Witness> firstInputs;
  std::shared_ptr<const Knowledge> knowledge; ///< What the user says of the inputs, if anything.
  std::string smtFolder;                      ///< Write each solver query here, if set.
  std::string claimFile;                      ///< Write a proof's claims here as SMT-LIB, if set.
  std::string cacheFolder;                    ///< Keep proofs here, if set.
};

} // namespace wavecheck
