#pragma once

#include "fuzzers/examine.h"
#include "fuzzers/libfuzzer.h"

namespace wavecheck {

/// The fuzz target as ClusterFuzzLite and OSS-Fuzz expect it: it compiles in libFuzzer's own process, where
/// an instrumented LLVM's edges count, and aborts on a miscompile.
class StandaloneTarget : public FuzzTarget {
public:
  /// `fixed` holds the flags that all new inputs get.
  explicit StandaloneTarget(LlcFlags fixed);

  std::optional<std::vector<Feature>> run(std::string_view text) override;
  std::string mutate(std::string_view parent, std::string_view mate, size_t sizeLimit,
                     unsigned seed) override;

private:
  Configurations configurations_;
  Examiner examiner_;
  std::vector<std::string> seeds_;
};

} // namespace wavecheck
