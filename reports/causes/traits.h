#pragma once

#include "reports/finding.h"

#include <llvm/ADT/StringRef.h>

#include <set>
#include <span>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// Facts about a reduced failure, each a kind and a value, as in `op:fma`. docs/using/causes.md lists the
/// kinds, and defines patterns.
class FaultTraits {
public:
  /// Of a fault in `function`, whose machine code is `listing`. They say nothing of the pass.
  FaultTraits(const Fault& fault, const llvm::Function& function, std::string_view listing);

  void add(llvm::StringRef kind, llvm::StringRef value);
  /// Adds the pass at fault. All that is part of instruction selection counts as `isel`.
  void addPass(const Blame& blame);
  /// Adds what the values that the source computes on the witness show.
  void addTrace(const llvm::Function& function, std::span<const TraceLine> sourceTrace);

  /// In order.
  std::vector<std::string> valuesOf(llvm::StringRef kind) const;
  bool has(llvm::StringRef kind, llvm::StringRef value) const;

  /// If the pattern's other conditions hold, how many operations its `mostly-op` leaves out.
  std::optional<unsigned> bystanders(llvm::StringRef pattern) const;
  bool match(llvm::StringRef pattern) const { return bystanders(pattern) == 0U; }

private:
  std::map<std::string, std::set<std::string>, std::less<>> values_;
};

/// Whether it names a pass or particular code, so that it counts for a function whose reducing was cut short.
bool pointsAtFault(llvm::StringRef pattern);

/// Whether a match says all about a function, so that it counts even for one that is not reduced.
bool coversWholeFunction(llvm::StringRef pattern);

} // namespace wavecheck
