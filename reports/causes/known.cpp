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
  // Each operation of a reduced function is needed, if only to keep the faulty ones from being folded.
  const unsigned mostBystanders = isReduced ? 2 : 0;
  const bool isBlamed = traits.match("pass:*");
  const KnownCause* best = nullptr;
  std::pair<unsigned, ptrdiff_t> bestRank = {mostBystanders + 1, PTRDIFF_MIN};
  for (const KnownCause& cause : knownCauses()) {
    // What looks like a bug that was fixed is another one, or has come back.
    if (!llvm::is_contained(cause.releases, static_cast<int>(std::min(release, latestReleaseTried))))
      continue;
    for (const std::string& pattern : cause.patterns) {
      const std::optional<unsigned> bystanders =
          isReduced || coversWholeFunction(pattern) || (isBlamed && pointsAtFault(pattern))
              ? traits.bystanders(pattern)
              : std::nullopt;
      if (const std::pair rank{bystanders.value_or(UINT_MAX), -llvm::count(pattern, ' ')}; rank < bestRank) {
        best = &cause;
        bestRank = rank;
      }
    }
  }
  return best;
}

} // namespace wavecheck
