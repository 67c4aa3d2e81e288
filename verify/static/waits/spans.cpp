#include "verify/static/waits/counted_code.h"

#include <algorithm>

namespace wavecheck::waits {
namespace {

/// Each file has room for 1,024 registers of two halves.
constexpr unsigned fileStride = 2048;
/// In the order of RegisterFile. Nothing is held in `null`, so SCC takes its place.
/// LDS follows.
constexpr std::array<const char*, 13> fileNames{
    "s", "v", "a", "ttmp", "vcc", "exec", "m0", "flat_scratch", "xnack_mask", "tba", "tma", "scc", "LDS"};

uint16_t startOf(RegisterFile file) { return static_cast<unsigned>(file) * fileStride; }

} // namespace

Span spanOf(const Register& reg) {
  if (reg.file == RegisterFile::Null)
    return {};
  unsigned begin = startOf(reg.file) + 2 * reg.index;
  return {uint16_t(begin + (reg.half == RegisterHalf::High)),
          uint16_t(begin + 2 * reg.count - (reg.half == RegisterHalf::Low))};
}

Span wholeFile(RegisterFile file) { return {startOf(file), uint16_t(startOf(file) + fileStride)}; }

Span sccSpan() { return {startOf(RegisterFile::Null), uint16_t(startOf(RegisterFile::Null) + 2)}; }

Span ldsSpan() {
  const uint16_t start = startOf(RegisterFile::Null) + fileStride;
  return {start, uint16_t(start + 2)};
}

std::string nameOf(Span span) {
  unsigned file = span.begin / fileStride;
  std::string name = fileNames[file];
  if (file > static_cast<unsigned>(RegisterFile::Ttmp))
    return name;
  unsigned first = span.begin % fileStride / 2;
  unsigned last = (span.end - 1) % fileStride / 2;
  if (first != last)
    return name + "[" + std::to_string(first) + ":" + std::to_string(last) + "]";
  return name + std::to_string(first) + (span.end - span.begin == 2 ? "" : span.begin % 2 ? ".h" : ".l");
}

std::optional<Span> overlap(const Spans& a, const Spans& b) {
  for (Span first : a)
    for (Span second : b)
      if (Span both{std::max(first.begin, second.begin), std::min(first.end, second.end)};
          both.begin < both.end)
        return both;
  return std::nullopt;
}

} // namespace wavecheck::waits
