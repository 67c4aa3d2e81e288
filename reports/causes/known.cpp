#include "reports/causes/known.h"

#include "support/json.h"

namespace wavecheck {

// NOLINTNEXTLINE(misc-use-internal-linkage): found by argument-dependent lookup.
bool fromJSON(const llvm::json::Value& json, KnownCause& cause, llvm::json::Path path) {
  llvm::json::ObjectMapper fields(json, path);
  return fields && fields.map("name", cause.name) && fields.map("summary", cause.summary) &&
         fields.mapOptional("report", cause.report) && fields.mapOptional("searched", cause.searched) &&
         fields.mapOptional("related", cause.related) && fields.map("releases", cause.releases) &&
         fields.map("patterns", cause.patterns);
}

std::span<const KnownCause> knownCauses() {
  static const std::vector<KnownCause> causes = [] {
    constexpr std::pair<const char*, const char*> files[] = {
#include "known_causes.inc"
    };
    std::vector<KnownCause> read;
    for (const auto& [id, text] : files) {
      read.push_back(parseJson<KnownCause>(text, std::string(id) + "/cause.json"));
      read.back().finding = id;
    }
    std::ranges::sort(read, {}, &KnownCause::name);
    return read;
  }();
  return causes;
}

const KnownCause* findKnownCause(std::string_view name) {
  const auto found = std::ranges::find(knownCauses(), name, &KnownCause::name);
  return found == knownCauses().end() ? nullptr : &*found;
}

std::string statusOf(const Finding& finding) {
  return finding.mark.status == Mark::Status::New && findKnownCause(finding.cause) ? "known"
                                                                                   : describeStatus(finding);
}

const KnownCause* recognise(const FaultTraits& traits, unsigned release, bool isReduced) {
  const KnownCause* best = nullptr;
  ptrdiff_t most = -1;
  for (const KnownCause& cause : knownCauses()) {
    // What looks like a bug that was fixed is another one, or has come back.
    if (!llvm::is_contained(cause.releases, static_cast<int>(std::min(release, latestReleaseTried))))
      continue;
    for (const std::string& pattern : cause.patterns)
      if (const ptrdiff_t conditions = llvm::count(pattern, ' ');
          conditions > most && (isReduced || coversWholeFunction(pattern)) && traits.match(pattern)) {
        best = &cause;
        most = conditions;
      }
  }
  return best;
}

} // namespace wavecheck
