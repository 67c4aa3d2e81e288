#include "semantics/state/assumptions.h"
#include "support/files.h"

#include <gtest/gtest.h>

namespace wavecheck {
namespace {

TEST(Assumptions, PageIsCurrent) {
  std::string page =
      "# Assumptions\n\n"
      "A verdict's `assumes` holds ids from this closed list. [Trust](../using/trust.md) says what "
      "every verdict rests on.\n"
      "The page is made from `semantics/state/assumptions.def`: `WAVECHECK_UPDATE_DOCS=1 "
      "scripts/test` renews it.\n\n"
      "| Id | What is taken to be true |\n|---|---|\n";
  for (const Assumption& assumption : allAssumptions()) {
    EXPECT_EQ(findAssumption(assumption.id), &assumption) << assumption.id << " is listed twice";
    page.append("| `").append(assumption.id).append("` | ").append(assumption.meaning).append(" |\n");
  }
  const std::string path = WAVECHECK_SOURCE_DIR "/docs/reference/assumptions.md";
  if (std::getenv("WAVECHECK_UPDATE_DOCS"))
    writeFile(path, page);
  EXPECT_TRUE(readFile(path) == page) << "the top of " << path << " says how to renew it";
}

} // namespace
} // namespace wavecheck
