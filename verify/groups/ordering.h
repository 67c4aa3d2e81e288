#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace wavecheck {

constexpr unsigned mostWaves = 32;

/// Who last read or wrote a byte, and when.
struct Stamp {
  enum Manner : uint8_t { Plain, Volatile, Atomic };
  static constexpr unsigned firstWave = 1024; ///< Plus a wave's index: several lanes of that wave.
  static constexpr unsigned severalWaves = 2047;

  uint32_t time : 19 = 0; ///< 0 if nobody has.
  uint32_t manner : 2 = Plain;
  uint32_t who : 11 = 0; ///< A work-item, or one of the two above.

  bool operator==(const Stamp&) const = default;
};

/// For each wave, the time before which its accesses are known to have happened.
using Clock = std::array<uint32_t, mostWaves>;

void joinInto(Clock& into, const Clock& other);

/// Which of the source's accesses happen before which. Each wave has a vector clock, and a fence starts a new
/// time.
class Ordering {
public:
  void start(unsigned waves, unsigned lanes);

  Stamp stamp(unsigned wave, unsigned lane, Stamp::Manner manner) const {
    return {clocks_[wave][wave], manner, wave << laneBits_ | lane};
  }
  /// Whether an earlier access is ordered before the present one.
  bool precedes(Stamp earlier, Stamp present) const {
    if (earlier.time < floor_ || earlier.who == present.who)
      return true;
    return earlier.who != Stamp::severalWaves && earlier.time < clocks_[waveOf(present)][waveOf(earlier)];
  }
  bool precedesAll(Stamp earlier) const { return earlier.time < floor_; }
  /// One stamp for two reads of which neither precedes the other.
  Stamp merge(Stamp earlier, Stamp present) const;
  unsigned waveOf(Stamp stamp) const {
    return stamp.who >= Stamp::firstWave ? stamp.who - Stamp::firstWave : stamp.who >> laneBits_;
  }

  /// Orders the wave's accesses so far before its later ones, and takes in what it has been told.
  void fence(unsigned wave);
  /// What the wave passes on by an atomic write or by arriving at a barrier: all before its last fence.
  const Clock& knownTo(unsigned wave) const { return clocks_[wave]; }
  void tell(unsigned wave, const Clock& news) { joinInto(told_[wave], news); }
  /// Orders everything so far before everything to come.
  void orderAll();
  bool isExhausted() const;

private:
  std::vector<Clock> clocks_;
  std::vector<Clock> told_;
  unsigned laneBits_ = 0;
  uint32_t now_ = 1;
  uint32_t floor_ = 1;
};

} // namespace wavecheck
