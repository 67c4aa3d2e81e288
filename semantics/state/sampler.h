#pragma once

#include "semantics/state/launch.h"
#include "semantics/term/simd.h"

#include <map>
#include <span>

namespace wavecheck {

/// A small, fast generator (wyrand's recipe). Tests draw millions of numbers a second.
class Random {
public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t operator()() {
    state_ += 0xa0761d6478bd642f;
    const __uint128_t product = __uint128_t{state_} * (state_ ^ 0xe7037ed1a0b428db);
    return uint64_t(product >> 64) ^ uint64_t(product);
  }
  uint32_t below(uint32_t limit) { return uint64_t{uint32_t((*this)())} * limit >> 32; }
  bool oneIn(uint32_t count) { return below(count) == 0; }

private:
  uint64_t state_;
};

/// Draws test inputs: edge values, the function's constants and their neighbours, values near ties and
/// cancellation, pointers that sometimes alias, and random bits.
class Sampler {
public:
  Sampler(uint64_t seed, std::vector<llvm::APInt> constants, const Launch* launch = nullptr);

  /// In a tame wave, integers are small and pointers aligned: more runs are defined, and loops are short.
  unsigned tameEighths = 1;
  /// With one active lane, lanes cannot race.
  bool singleLane = false;
  /// Misalign half of the pointers, where otherwise only a few are.
  bool oddPointers = false;
  /// Lanes cost time and add little where they all do the same, or queue for one atomic.
  bool fewLanes = false;

  void startBatch(size_t waves, unsigned lanes);
  void fill(Evaluator& evaluator, const Column& column, const Hint& hint);
  /// One value of up to 64 bits, for memory that `lane` of `wave` is the first to read.
  uint64_t draw(const Hint& hint, unsigned width, size_t wave, unsigned lane);
  uint64_t bits() { return random_(); }

private:
  /// Earlier values in the same place, for making a value that is related to them.
  struct Before {
    uint64_t last = 0;
    uint64_t second = 0;
  };

  uint64_t integer(unsigned recipe, unsigned width, Before before);
  uint64_t tameInteger();
  uint64_t real(unsigned recipe, Format format, Before before);
  uint64_t number(const Hint& hint, unsigned recipe, unsigned width, bool tame, Before before);
  static llvm::ArrayRef<uint64_t> stock(const Hint& hint, unsigned width, bool tame);
  llvm::ArrayRef<uint64_t> stockNearConstants(const Hint& hint, unsigned width);
  uint64_t nearConstant(unsigned width);
  void fillJunk(std::span<uint32_t> plane, uint32_t mask);
  uint64_t pointer(const Hint& hint, size_t wave);
  uint64_t laneMask(unsigned width);
  void fillNumbers(std::vector<uint64_t>& values, const Hint& hint, unsigned width, bool perLane);
  void fillPlaces(std::vector<uint64_t>& values, const Hint& hint, unsigned width, bool perLane);

  Random random_;
  std::vector<llvm::APInt> constants_;
  const Launch* launch_;
  unsigned lanes_ = 1;
  std::vector<char> tame_;
  std::vector<unsigned> pointersDrawn_;
  std::vector<std::array<uint64_t, 3>> lastPointers_; ///< For each wave: global, LDS and private.
  std::map<std::pair<int, unsigned>, std::vector<uint64_t>> nearConstants_; ///< By format and width.
  std::vector<uint64_t> values_;
  std::array<std::vector<uint64_t>, 2> before_[2]; ///< The last two columns filled, per wave and per lane.
  size_t waveRun_ = 1;
  size_t entriesDrawn_ = 0;
  Before beforeInMemory_;
};

} // namespace wavecheck
