#pragma once

#include <cstdint>

namespace wavecheck::superopt {

/// Modelled figures, which add up over a sequence.
struct Cost {
  int cycles = 0; ///< The sum of the latencies in LLVM's scheduling model.
  int bytes = 0;
  int instructions = 0;

  Cost operator+(Cost other) const {
    return {cycles + other.cycles, bytes + other.bytes, instructions + other.instructions};
  }
  Cost operator-(Cost other) const {
    return {cycles - other.cycles, bytes - other.bytes, instructions - other.instructions};
  }
  Cost& operator+=(Cost other) { return *this = *this + other; }
  bool operator==(const Cost&) const = default;
};

enum class Metric : uint8_t { Cycles, Size, Instructions };

constexpr int leadingFigure(Cost cost, Metric metric) {
  return metric == Metric::Cycles ? cost.cycles : metric == Metric::Size ? cost.bytes : cost.instructions;
}

/// A number that orders costs and their differences: by the metric, then by cycles, then by bytes.
constexpr int64_t rank(Cost cost, Metric metric) {
  constexpr int64_t step = 1 << 20;
  return (leadingFigure(cost, metric) * step + cost.cycles) * step + cost.bytes;
}

} // namespace wavecheck::superopt
