#include "reports/causes/known.h"
#include "tests/cli/harness.h"

#include <llvm/Support/Regex.h>

namespace wavecheck {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string hostile = "<img src=x onerror=alert(1)>```'$(false)&";

class Findings : public EndToEnd {
protected:
  /// Returns the finding's folder.
  std::string reduce(const std::string& file, const Words& more = {}) const {
    Finished run = wavecheck(Words{"reduce", "--json", "--dir", path("out"), "-mcpu=gfx900", file} + more);
    EXPECT_EQ(run.code, 1) << run.errors;
    return run.column("path").at(0);
  }

  /// A miscompiled function whose name and path are markup.
  std::string hostileFile() const {
    std::string ir = readFile(casePath("miscompiles/sdwa-ashr16-sign-fills-dword"));
    return write(hostile + ".ll", llvm::Regex("@f\\(").sub("@\"" + hostile + "\"(", ir));
  }
};

std::string between(llvm::StringRef text, llvm::StringRef start, llvm::StringRef end) {
  return text.split(start).second.split(end).first.str();
}

TEST_F(Findings, HaveADraftWhoseCommandGivesItsAssembly) {
  std::string folder = reduce(hostileFile(), {"-O3", "-verify-machineinstrs"});
  std::string draft = readFile(folder + "/issue.md");
  std::string assembly = between(draft, "```asm\n", "```");
  EXPECT_THAT(assembly, HasSubstr("v_add_u32_sdwa"));
  EXPECT_THAT(paste(between(draft, "```sh\n", "```")).output, HasSubstr(assembly));
  EXPECT_THAT(draft, AllOf(HasSubstr("fuzzer"), HasSubstr("main branch"), HasSubstr("si-peephole-sdwa"),
                           Not(HasSubstr("<img")), Not(HasSubstr("-verify-machineinstrs"))));
  EXPECT_EQ(readFile(folder + "/original.ll"), readFile(hostileFile()));
}

TEST_F(Findings, HaveALitTestThatRecordsTheFault) {
  std::string folder = reduce(casePath("miscompiles/udiv24-quotient-too-big"));
  EXPECT_EQ(execute({findTool("FileCheck-22"), folder + "/test.ll"}, readFile(folder + "/reduced.s")).code,
            0);
  EXPECT_THAT(wavecheck({"verify", "--json", "--run-lines", folder + "/test.ll"}).column("verdict"),
              ElementsAre("miscompile"));
  EXPECT_THAT(readFile(folder + "/issue.md"),
              AllOf(HasSubstr("amdgpu-codegenprepare"), HasSubstr("rounded-approximations")));
}

TEST_F(Findings, AreCountedMarkedAndReplayed) {
  std::string folder = reduce(casePath("miscompiles/udiv24-quotient-too-big"));
  EXPECT_EQ(reduce(folder + "/reduced.ll"), folder);
  EXPECT_EQ(wavecheck({"mark", folder, "reported"}).code, 2);
  EXPECT_EQ(wavecheck({"mark", folder, "reported", "--link=https://example.org/1"}).code, 0);
  // Another bug in the same instruction is not hidden by the mark.
  EXPECT_NE(reduce(casePath("miscompiles/udiv24-accepts-negative"), {"-O0"}), folder);

  Finished report = wavecheck({"report", "--json", path("out")});
  EXPECT_THAT(report.column("count"), testing::UnorderedElementsAre("1", "2"));
  EXPECT_THAT(report.column("status"), testing::UnorderedElementsAre("new", "reported"));
  Finished replay = wavecheck({"replay", "--json", path("out")});
  EXPECT_EQ(replay.code, 1);
  EXPECT_THAT(replay.column("outcome"), ElementsAre("fails", "fails"));
}

TEST_F(Findings, AreFixedInALaterRelease) {
  if (findTool("llc-19").empty())
    GTEST_SKIP() << "llc-19 is not installed";
  std::string folder = reduce(casePath("miscompiles/dot4-wrong-dword"), {"--llc=llc-19", "-mcpu=gfx906"});
  EXPECT_EQ(wavecheck({"replay", "--llc=llc-19", folder}).code, 1);
  Finished replay = wavecheck({"replay", "--json", folder});
  EXPECT_EQ(replay.code, 0);
  EXPECT_THAT(replay.column("outcome"), ElementsAre("fixed"));
}

TEST_F(Findings, RightCodeGivesNone) {
  Finished run = wavecheck({"reduce", "--dir", path("out")}, "define i32 @f(i32 %a) { ret i32 %a }");
  EXPECT_EQ(run.code, 0);
  EXPECT_THAT(run.errors, HasSubstr("nothing to reduce"));
}

TEST_F(Findings, VerifyWritesAPageAndJUnitInWhichNamesStayText) {
  Finished run = wavecheck({"verify", "--json", "-mcpu=gfx900", hostileFile(),
                            write("right.ll", "define void @f() { ret void }"), "--html", path("page.html"),
                            "--junit", path("junit.xml")});
  EXPECT_THAT(run.column("verdict"), ElementsAre("miscompile", "proved"));
  EXPECT_EQ(paste(run.column("replay")[0]).code, 1);
  EXPECT_THAT((Words{readFile(path("page.html")), readFile(path("junit.xml"))}),
              Each(AllOf(HasSubstr("&lt;img"), Not(HasSubstr("<img")))));
  if (findTool("xmllint").empty())
    GTEST_SKIP() << "xmllint is not installed";
  auto query = [&](const char* expression) {
    return execute({findTool("xmllint"), "--xpath", expression, path("junit.xml")}).output;
  };
  EXPECT_EQ(query("string(//testcase[failure]/@name)"), hostile + " -mcpu=gfx900\n");
  EXPECT_EQ(query("concat(sum(//testsuite/@tests), ' ', sum(//testsuite/@failures))"), "2 1\n");
}

TEST_F(Findings, ThoseInTheRepositoryFailInTheReleasesThatTheyName) {
  for (const int release : {22, 23}) {
    const std::string llc = release == 22 ? "" : "llc-" + std::to_string(release);
    if (!llc.empty() && findTool(llc).empty())
      continue;
    Finished replay = wavecheck(Words{"replay", "--json", WAVECHECK_SOURCE_DIR "/reports/findings"} +
                                (llc.empty() ? Words() : Words{"--llc=" + llc}));
    ASSERT_THAT(replay.column("id"), testing::SizeIs(knownCauses().size()));
    for (const auto& [cause, outcome] : llvm::zip(replay.column("cause"), replay.column("outcome"))) {
      const KnownCause* known = findKnownCause(cause);
      ASSERT_TRUE(known) << cause;
      EXPECT_EQ(outcome == "fails", llvm::is_contained(known->releases, release)) << cause << " " << release;
    }
  }
}

TEST_F(Findings, SayWhetherTheirCauseIsKnown) {
  const std::string wide =
      write("wide.ll", "define i64 @f(i48 %a) {\n %r = sext i48 %a to i64\n ret i64 %r\n}");
  for (const std::string llc : {"", "llc-21"}) {
    if (!llc.empty() && findTool(llc).empty())
      continue;
    Finished run = wavecheck(
        Words{"reduce", "--json", "--dir", path("out" + llc), "-mcpu=gfx900", "-global-isel", wide} +
        (llc.empty() ? Words() : Words{"--llc=" + llc}));
    EXPECT_THAT(run.column("cause"), ElementsAre("gisel-sext-i48-from-low-word")) << llc << run.errors;
    EXPECT_THAT(run.column("known"), ElementsAre("true"));
  }
}

TEST_F(Findings, OfKnownCausesFailABaselineOnlyOnRequest) {
  reduce(casePath("miscompiles/sdwa-ashr16-sign-fills-dword"));
  // So few functions leave no time to reduce another failure.
  const Words fuzz = {"fuzz", "--dir", path("out"), "-mcpu=gfx900", "--time=0.01", "--seed=1", "-j1"};
  const std::string none = "--baseline=" + write("none.txt", "");
  Finished run = wavecheck(fuzz + Words{none});
  EXPECT_EQ(run.code, 0) << run.output << run.errors;
  EXPECT_THAT(run.output, HasSubstr("known cause sdwa-ashr16-sign-fills-dword: https://"));
  EXPECT_EQ(wavecheck(fuzz + Words{none, "--fail-on-known"}).code, 1);

  const std::string crash = reduce(casePath("crashes/ubfe-of-i64"));
  EXPECT_EQ(wavecheck(fuzz + Words{none}).code, 1);
  const std::string cause = wavecheck({"report", "--json", crash}).column("cause").at(0);
  EXPECT_EQ(wavecheck(fuzz + Words{"--baseline=" + write("one.txt", cause + "\n")}).code, 0);
}

TEST_F(Findings, OutliveTruncatedFiles) {
  const std::string crash = casePath("crashes/ubfe-of-i64");
  const std::string folder = reduce(crash);
  ASSERT_EQ(paste("cd '" + folder + "' && truncate -s 5 sightings/* && echo '{\"sta' >mark.json").code, 0);
  Finished report = wavecheck({"report", "--json", path("out")});
  EXPECT_THAT(report.column("path"), ElementsAre(folder));
  EXPECT_THAT(report.errors, AllOf(HasSubstr("mark.json"), HasSubstr("sightings")));
  EXPECT_EQ(wavecheck({"mark", folder, "invalid"}).code, 0);

  writeFile(folder + "/finding.json", "{\"form");
  Finished resumed = wavecheck({"fuzz", "--dir", path("out"), "-mcpu=gfx900", "--time=0.01", "-j1"});
  EXPECT_NE(resumed.code, 2) << resumed.errors;
  EXPECT_EQ(reduce(crash), folder);
  report = wavecheck({"report", "--json", folder});
  EXPECT_EQ(report.code, 0) << report.errors;
  EXPECT_THAT(report.column("status"), ElementsAre("invalid"));
}

TEST_F(Findings, SayWhenTimeRanOut) {
  Finished run = wavecheck({"reduce", "--json", "--dir", path("out"), "--time=0.001", "-mcpu=gfx900",
                            casePath("crashes/ubfe-of-i64")});
  EXPECT_THAT(run.errors, HasSubstr("the time for reducing ran out"));
  EXPECT_THAT(readFile(run.column("path").at(0) + "/issue.md"), HasSubstr("larger than it need be"));
}

TEST_F(Findings, CanBeReadByOthers) {
  paste("umask 022; wavecheck reduce -mcpu=gfx900 --dir='" + path("out") + "' " +
        casePath("crashes/ubfe-of-i64"));
  EXPECT_EQ(paste("find '" + path("out") + "' ! -perm -004").output, "");
}

} // namespace
} // namespace wavecheck
