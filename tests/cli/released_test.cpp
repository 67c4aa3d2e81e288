#include "tests/cli/harness.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Works on a copy of what release 0.1.0 stored.
class Released : public EndToEnd {
protected:
  void SetUp() override {
    EndToEnd::SetUp();
    ASSERT_EQ(execute({findTool("cp"), "-R", WAVECHECK_SOURCE_DIR "/tests/released/0.1.0/.", path("")}).code,
              0);
  }

  Finished run(const std::string& command) const {
    return paste("cd '" + path("") + "' && wavecheck " + command);
  }
  Finished stored(const std::string& name) const { return {{.output = readFile(path(name))}}; }
};

TEST_F(Released, FindingsKeepTheirIdsCountsAndMarks) {
  Finished report = run("report --json campaign");
  EXPECT_EQ(report.code, 0) << report.errors;
  for (const char* field : {"id", "path", "verdict", "title", "count", "status", "link"})
    EXPECT_THAT(report.column(field),
                testing::UnorderedElementsAreArray(stored("report.jsonl").column(field)))
        << field;
  EXPECT_THAT(readFile(path("campaign/report.html")), HasSubstr("Fixed after release 22"));
}

TEST_F(Released, FindingsStillFailOnTheirWitnesses) {
  EXPECT_THAT(run("replay --json campaign").column("outcome"), ElementsAre("fails", "fails", "fails"));
  for (const char* id : {"add-1fc3dd14", "store-7da289a9"}) {
    std::string folder = std::string("campaign/findings/") + id;
    Finished again = run(llvm::join_items("", "run --json -mcpu=gfx900 --witness=", folder, "/finding.json ",
                                          folder, "/reduced.ll"));
    EXPECT_THAT(again.column("verdict"), ElementsAre("miscompile")) << id << again.errors;
  }
}

TEST_F(Released, FailuresAreCountedUnderTheirOldIds) {
  Finished again = run("reduce --json --dir=campaign -mcpu=gfx900 shift.ll crash.ll");
  EXPECT_THAT(again.column("id"), ElementsAre("add-1fc3dd14", "crash-amdgcn-ubfe-b1eaff28"));
  EXPECT_THAT(again.column("count"), ElementsAre("2", "3"));
}

TEST_F(Released, ACampaignResumes) {
  EXPECT_THAT(run("fuzz --json --dir=campaign --minimize").column("before"), ElementsAre("3"));
  Finished resumed =
      run("fuzz --json --dir=campaign --baseline=campaign -mcpu=gfx900 --functions=1 --seed=1 -j1");
  EXPECT_NE(resumed.code, 2) << resumed.errors;
  for (const std::string& id : stored("report.jsonl").column("id"))
    EXPECT_THAT(resumed.output, HasSubstr("\"id\":\"" + id + "\",\"in_baseline\":true"));
}

TEST_F(Released, ABaselineMatchesEveryCheck) {
  Finished now =
      run("verify --json --timeout=2 -mcpu=gfx900 --baseline=baseline.jsonl shift.ll crash.ll kernel.ll");
  EXPECT_EQ(now.code, 0);
  EXPECT_EQ(now.output, "");
  EXPECT_THAT(now.errors, testing::Not(HasSubstr("not in the baseline")));
  EXPECT_THAT(
      run("verify --json --no-prove -mcpu=gfx900 --baseline=baseline.jsonl kernel.ll").column("baseline"),
      ElementsAre("proved", "bounded"));
}

TEST_F(Released, ReplayCommandsStillWork) {
  Words replays = stored("baseline.jsonl").column("replay");
  std::erase(replays, "");
  ASSERT_EQ(replays.size(), 2U);
  for (const std::string& replay : replays)
    EXPECT_EQ(run(replay.substr(replay.find(' '))).code, 1) << replay;
}

} // namespace
} // namespace wavecheck
