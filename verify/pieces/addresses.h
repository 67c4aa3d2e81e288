#pragma once

#include "verify/pieces/bench.h"

namespace wavecheck::pieces {

/// Restates the address of an access as that of another plus a constant, where that can be proved for the
/// lanes that make it.
class AddressRestater {
public:
  explicit AddressRestater(Bench& bench) : bench_(bench), equalities_(bench.workshop) {}

  void addFact(Term fact) { equalities_.addFact(bench_(fact)); }
  Term operator()(const Access& access, llvm::ArrayRef<const SymbolicAccess*> others);
  Equalities& equalities() { return equalities_; }

  std::vector<Obligation> proved;

private:
  Term match(const Access& access, Location location, llvm::ArrayRef<const SymbolicAccess*> others);

  Bench& bench_;
  Equalities equalities_;
  std::map<std::tuple<unsigned, unsigned, int64_t>, Term> restated_; ///< By guard, base and offset.
};

} // namespace wavecheck::pieces
