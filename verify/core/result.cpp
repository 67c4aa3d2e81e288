#include "verify/core/result.h"

#include <algorithm>

namespace wavecheck {
namespace {

constexpr std::string_view verdictNames[] = {"proved",       "bounded",    "tested",
                                             "inconclusive", "undefined",  "unsupported",
                                             "rejected",     "miscompile", "crash"};

} // namespace

std::string_view nameOf(Verdict verdict) { return verdictNames[size_t(verdict)]; }

Result withoutProof(Result result, std::string obstacle) {
  if (obstacle.empty() || result.verdict >= Verdict::Tested)
    return result;
  result.verdict = Verdict::Tested;
  result.method = "test";
  result.reason = std::move(obstacle);
  result.iterations = {};
  return result;
}

std::optional<Verdict> verdictNamed(std::string_view name) {
  const auto* found = std::ranges::find(verdictNames, name);
  return found == std::end(verdictNames) ? std::nullopt : std::optional(Verdict(found - verdictNames));
}

} // namespace wavecheck
