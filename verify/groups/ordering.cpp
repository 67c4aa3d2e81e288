#include "verify/groups/ordering.h"

#include <algorithm>
#include <bit>

namespace wavecheck {

void joinInto(Clock& into, const Clock& other) {
  std::ranges::transform(into, other, into.begin(), [](uint32_t a, uint32_t b) { return std::max(a, b); });
}

void Ordering::start(unsigned waves, unsigned lanes) {
  clocks_.assign(waves, {});
  told_.assign(waves, {});
  laneBits_ = std::countr_zero(lanes);
  now_ = 0;
  orderAll();
}

Stamp Ordering::merge(Stamp earlier, Stamp present) const {
  const bool oneWave = earlier.who != Stamp::severalWaves && waveOf(earlier) == waveOf(present);
  return {std::max<uint32_t>(earlier.time, present.time), std::min<uint32_t>(earlier.manner, present.manner),
          oneWave ? Stamp::firstWave + waveOf(present) : Stamp::severalWaves};
}

void Ordering::fence(unsigned wave) {
  joinInto(clocks_[wave], told_[wave]);
  clocks_[wave][wave] = ++now_;
}

void Ordering::orderAll() {
  floor_ = ++now_;
  for (size_t wave = 0; wave < clocks_.size(); ++wave)
    clocks_[wave][wave] = now_;
}

bool Ordering::isExhausted() const { return now_ >= (1U << 19) - 4 * mostWaves; }

} // namespace wavecheck
