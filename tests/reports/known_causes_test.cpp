#include "reports/causes/cause.h"
#include "reports/draft.h"
#include "reports/store.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>

#include <gmock/gmock.h>

namespace wavecheck {
namespace {

const std::string folder = WAVECHECK_SOURCE_DIR "/reports/findings";

Finding exampleOf(const KnownCause& cause) { return loadFinding(folder + "/" + cause.finding); }

TEST(KnownCauses, AreOneForEachFindingAndMatchTheirOwn) {
  EXPECT_EQ(knownCauses().size(), findFindings(folder).size()) << "each finding needs a cause.json";
  for (const KnownCause& cause : knownCauses()) {
    const KnownCause* recognised = recogniseStored(exampleOf(cause));
    EXPECT_EQ(recognised ? recognised->name : "", cause.name);
    EXPECT_EQ(exampleOf(cause).cause, cause.name) << "its finding.json names another";
    EXPECT_FALSE(cause.report.empty() && cause.searched.empty()) << cause.name << " has no search";
    EXPECT_EQ(findKnownCause(cause.name), &cause) << cause.name << " is there twice";
  }
}

std::string linkTo(llvm::StringRef report) {
  return report.starts_with("https://") ? ("[#" + report.rsplit('/').second + "](" + report + ")").str()
                                        : markdownText(report);
}

std::string rowOf(const KnownCause& cause) {
  LlcFlags flags = exampleOf(cause).reduced.flags;
  flags.erase("mtriple");
  const std::string related = llvm::join(llvm::map_range(cause.related, linkTo), ", ");
  return llvm::join_items(" | ", "| [" + cause.name + "](" + cause.finding + "/issue.md)",
                          "`" + cause.finding + "`", "`" + flags.text() + "`",
                          !llvm::is_contained(cause.releases, 23)  ? "no"
                          : llvm::is_contained(cause.releases, 22) ? "yes"
                                                                   : "only",
                          markdownText(cause.summary),
                          (cause.report.empty() ? related : linkTo(cause.report)) + " |\n");
}

TEST(KnownCauses, PageIsCurrent) {
  const std::string path = folder + "/README.md";
  const std::string old = readFile(path);
  std::string page = old.substr(0, old.find("## No report found"));
  for (const bool isPublic : {false, true}) {
    page += isPublic ? "\n## Already public\n\n| Finding | Id | Flags | In 23 | Cause | Report |\n"
                     : "## No report found\n\n| Finding | Id | Flags | In 23 | Cause | Related |\n";
    page += "|---|---|---|---|---|---|\n";
    for (const KnownCause& cause : knownCauses())
      if (cause.report.empty() != isPublic)
        page += rowOf(cause);
  }
  if (std::getenv("WAVECHECK_UPDATE_DOCS"))
    writeFile(path, page);
  EXPECT_TRUE(readFile(path) == page) << "the top of " << path << " says how to renew it";
}

} // namespace
} // namespace wavecheck
