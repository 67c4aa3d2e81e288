#include "reports/finding.h"

namespace wavecheck {
namespace {

constexpr std::string_view statusNames[] = {"new", "known", "reported", "fixed", "invalid"};

} // namespace

std::string_view nameOf(Mark::Status status) { return statusNames[static_cast<size_t>(status)]; }

std::optional<Mark::Status> statusNamed(std::string_view name) {
  for (size_t index = 0; index < std::size(statusNames); ++index)
    if (statusNames[index] == name)
      return static_cast<Mark::Status>(index);
  return std::nullopt;
}

std::string describeStatus(const Finding& finding) {
  bool isBack = finding.mark.status == Mark::Status::Fixed && finding.lastSeen > finding.mark.time;
  return isBack ? "seen again" : std::string(nameOf(finding.mark.status));
}

} // namespace wavecheck
