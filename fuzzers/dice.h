#pragma once

#include <cassert>
#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace wavecheck {

/// A seeded source of choices that gives the same sequence with every standard library (SplitMix64).
class Dice {
public:
  explicit Dice(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  unsigned below(uint64_t bound) {
    assert(bound > 0);
    return next() % bound;
  }
  unsigned between(unsigned low, unsigned high) { return low + below(high - low + 1); }
  bool percent(unsigned chance) { return below(100) < chance; }
  bool coin() { return percent(50); }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  template <typename Range>
  const auto& among(const Range& choices) {
    return *std::next(std::begin(choices), below(std::size(choices)));
  }

  /// An element with a chance in proportion to `weightOf`, or null if all weigh nothing.
  template <typename Range, typename Weight>
  auto weighted(const Range& choices, Weight weightOf) -> decltype(&*std::begin(choices)) {
    decltype(&*std::begin(choices)) chosen = nullptr;
    uint64_t total = 0;
    for (const auto& choice : choices) {
      const unsigned weight = weightOf(choice);
      total += weight;
      if (weight > 0 && below(total) < weight)
        chosen = &choice;
    }
    return chosen;
  }

private:
  uint64_t state_;
};

} // namespace wavecheck
