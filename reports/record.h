#pragma once

#include "codegen/compile/compiler.h"
#include "reports/store.h"

namespace wavecheck {

struct RecordOptions {
  double seconds = 60; ///< Processor time for reducing. What has been reached by then is kept.
  /// A fuzzer meets each cause many times, so only its first few findings are stored, and the rest counted.
  bool byFuzzer = false;
  /// The input on which it is known to fail, if any. Without one, the fault is searched for.
  std::optional<Witness> witness;
  /// For that search.
  CheckOptions check;
  /// Other builds, to tell which are affected.
  std::vector<Compiler> others;
};

struct Recorded {
  std::string id;
  std::string folder;
  std::string cause; ///< findKnownCause says whether it is one that wavecheck comes with.
  bool isNew = false;
  std::string unfinished; ///< See Finding.
  Fault reduced;          ///< This failure's own reduction, even if the store keeps an earlier one.
};

/// Confirms a miscompile or a crash, reduces it, finds its key and counts it there. A new key gets a cause,
/// is blamed in full and gets a folder. All runs in a child process. Nothing if the function does not fail.
/// Throws InputError.
std::optional<Recorded> recordFault(const FindingStore& store, const Reproducer& input,
                                    const Compiler& compiler, const RecordOptions& options);

} // namespace wavecheck
