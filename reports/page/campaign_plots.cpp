#include "reports/page/campaign_plots.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck {
namespace {

/// A run writes its first point after so long.
constexpr int64_t secondsBeforeFirstPoint = 10;

/// The clock's times at which any run went on. Runs that overlap are one stretch.
class Stretches {
public:
  explicit Stretches(const std::map<std::string, Series>& runs) {
    std::vector<std::pair<int64_t, int64_t>> each;
    each.reserve(runs.size());
    for (const auto& [name, points] : runs)
      each.emplace_back(points.front().first - secondsBeforeFirstPoint, points.back().first);
    llvm::sort(each);
    for (const auto& [start, end] : each)
      if (!stretches_.empty() && start + secondsBeforeFirstPoint < stretches_.back().second)
        stretches_.back().second = std::max(stretches_.back().second, end);
      else
        stretches_.emplace_back(stretches_.empty() ? start : std::max(start, stretches_.back().second), end);
  }

  /// How much fuzzing had been done by then.
  int64_t fuzzedBy(int64_t time) const {
    int64_t seconds = 0;
    for (const auto& [start, end] : stretches_)
      seconds += std::clamp(time, start, std::max(start, end)) - start;
    return seconds;
  }

  std::vector<Span> spans() const {
    std::vector<Span> spans;
    spans.reserve(stretches_.size());
    for (const auto& [start, end] : stretches_)
      spans.push_back({fuzzedBy(start), fuzzedBy(end), "A run from " + formatTime(start)});
    return spans;
  }

private:
  std::vector<std::pair<int64_t, int64_t>> stretches_;
};

} // namespace

Markup campaignPlots(llvm::ArrayRef<int64_t> causes, const std::vector<RunProgress>& progress) {
  std::map<std::string, Series> runs;
  for (const RunProgress& point : progress)
    runs[point.run].emplace_back(point.time, point.features);
  if (runs.empty())
    return {};
  const Stretches stretches(runs);
  const std::vector<Span> spans = stretches.spans();

  std::vector<Series> coverage;
  coverage.reserve(runs.size());
  for (auto& [name, points] : runs) {
    for (auto& point : points)
      point.first = stretches.fuzzedBy(point.first);
    coverage.push_back(std::move(points));
  }

  Series found = {{0, 0}};
  for (const int64_t time : causes)
    found.emplace_back(stretches.fuzzedBy(time), 0);
  llvm::sort(found);
  for (auto [index, point] : llvm::enumerate(found))
    point.second = index;
  // A flat stretch at the end shows that a campaign has run dry.
  found.emplace_back(spans.back().end, causes.size());
  return element("div", {plot("Causes found", {found}, spans), plot("Features covered", coverage, spans)},
                 {{"class", "sides"}});
}

} // namespace wavecheck
