#include "verify/driver/baseline.h"

#include "verify/driver/result_json.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace wavecheck {
namespace {

std::tuple<std::string, std::string, std::string> keyOf(const Row& row) {
  llvm::SmallString<128> file(row.file);
  llvm::sys::path::remove_dots(file);
  auto flags = llvm::to_vector(llvm::split(row.flags, ' '));
  llvm::sort(flags);
  return {file.str().str(), llvm::join(flags, " "), row.function};
}

} // namespace

Baseline::Baseline(std::string_view text, const std::string& path) {
  unsigned number = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    ++number;
    if (line.trim().empty())
      continue;
    Row row = parseJson<Row>(line, path + ":" + std::to_string(number));
    verdicts_[keyOf(row)] = row.result.verdict;
  }
}

std::optional<Verdict> Baseline::verdictOf(const Row& row) const {
  auto found = verdicts_.find(keyOf(row));
  return found == verdicts_.end() ? std::nullopt : std::optional(found->second);
}

bool Baseline::covers(const std::string& file, const std::string& flags) const {
  auto key = keyOf({.file = file, .flags = flags});
  auto next = verdicts_.lower_bound(key);
  return next != verdicts_.end() && std::get<0>(next->first) == std::get<0>(key) &&
         std::get<1>(next->first) == std::get<1>(key);
}

bool Baseline::gotWorse(const Row& row) const {
  std::optional<Verdict> before = verdictOf(row);
  Verdict now = row.result.verdict;
  return before ? now > *before || (isFault(now) && now != *before) : isFault(now);
}

} // namespace wavecheck
