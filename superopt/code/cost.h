#pragma once

#include <cstdint>

namespace wavecheck::superopt {

/// Modelled figures, which add up over a sequence.
struct Cost {
  int cycles = 0; ///< To issue the instructions in order, with the stalls.
  int bytes = 0;
  int instructions = 0;
  int stalls = 0; ///< The cycles spent waiting for the result of an ALU instruction.

  int issue() const { return cycles - stalls; }
  Cost operator+(Cost other) const {
    return {cycles + other.cycles, bytes + other.bytes, instructions + other.instructions,
            stalls + other.stalls};
  }
  Cost operator-(Cost other) const {
    return {cycles - other.cycles, bytes - other.bytes, instructions - other.instructions,
            stalls - other.stalls};
  }
  Cost& operator+=(Cost other) { return *this = *this + other; }
  bool operator==(const Cost&) const = default;
};

enum class Metric : uint8_t { Cycles, Size, Instructions };

constexpr int leadingFigure(Cost cost, Metric metric) {
  return metric == Metric::Cycles ? cost.cycles : metric == Metric::Size ? cost.bytes : cost.instructions;
}

/// A number that orders costs and their differences: by the metric, then by cycles, by those of issue, and by
/// bytes.
constexpr int64_t rank(Cost cost, Metric metric) {
  constexpr int64_t step = 1 << 13;
  return ((leadingFigure(cost, metric) * step + cost.cycles) * step + cost.cycles - cost.stalls) * step +
         cost.bytes;
}

/// How often code is taken to run: eight times for each loop around it, up to four loops.
constexpr int64_t weightAt(unsigned loopDepth) { return int64_t{1} << 3 * (loopDepth < 4 ? loopDepth : 4); }

} // namespace wavecheck::superopt
