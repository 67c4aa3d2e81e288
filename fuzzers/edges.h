#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace wavecheck {

/// The edge counters of the loaded libraries that were built with sanitizer coverage. libFuzzer reads them
/// only in its own process, and a campaign compiles in children.
class Edges {
public:
  Edges();

  void clear() const;
  /// The edges passed since `clear` that have not been marked. A forked child and its parent share the marks.
  std::vector<uint32_t> unmarked() const;
  void mark(const std::vector<uint32_t>& edges) const;

private:
  std::vector<std::span<uint8_t>> counters_;
  std::shared_ptr<uint8_t> marks_;
};

} // namespace wavecheck
