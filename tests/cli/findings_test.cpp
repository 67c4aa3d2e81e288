#include "tests/cli/harness.h"

#include <llvm/Support/Regex.h>

#include <unistd.h>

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

  /// The page as Chromium holds it after its own script, and then `actions`, have run.
  std::string browse(const std::string& page, const std::string& actions) const {
    std::string copy = write("browsed.html", readFile(page) + "<script>" + actions + "</script>");
    Words command = {findTool("chromium"),
                     "--headless",
                     "--disable-gpu",
                     "--disable-quic",
                     "--no-first-run",
                     "--disable-background-networking",
                     "--disable-component-update",
                     "--disable-sync",
                     "--user-data-dir=" + path("profile"),
                     "--dump-dom",
                     "file://" + copy};
    if (geteuid() == 0)
      command.emplace_back("--no-sandbox");
    return execute(command).output;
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

TEST_F(Findings, ThePageSortsFiltersAndUnfolds) {
  if (findTool("chromium").empty())
    GTEST_SKIP() << "chromium is not installed";
  std::string folder = reduce(hostileFile());
  reduce(casePath("crashes/ubfe-of-i64"));
  wavecheck({"mark", folder, "known", "--link=javascript:alert(1)", "--note", hostile});
  ASSERT_EQ(wavecheck({"report", path("out")}).code, 0);
  std::string page = browse(path("out/report.html"), R"(
    const facts = [document.querySelectorAll("img, a, [src]").length, document.querySelectorAll("svg").length];
    const firstVerdict = () => document.querySelector("#entries > tbody").rows[0].cells[1].textContent;
    for (let click = 0; click < 2; ++click) {
      document.querySelectorAll("th button")[1].click();
      facts.push(firstVerdict());
    }
    const traced = document.querySelector(".trace .parting");
    facts.push(traced.checkVisibility());
    document.querySelector(".summary button").click();
    facts.push(traced.checkVisibility());
    document.getElementById("search").value = "onerror";
    document.getElementById("search").dispatchEvent(new Event("input"));
    facts.push(document.getElementById("shown").textContent);
    document.title = facts.join("|");)");
  EXPECT_EQ(between(page, "<title>", "</title>"), "0|1|crash|miscompile|false|true|1 of 2 shown");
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

TEST_F(Findings, ThoseInTheRepositoryStillFail) {
  Finished replay = wavecheck({"replay", "--json", WAVECHECK_SOURCE_DIR "/reports/findings"});
  EXPECT_THAT(replay.column("outcome"), AllOf(Not(testing::IsEmpty()), Each("fails"))) << replay.output;
  std::string index = readFile(WAVECHECK_SOURCE_DIR "/reports/findings/README.md");
  for (const std::string& id : replay.column("id"))
    EXPECT_THAT(index, HasSubstr(id));
}

TEST_F(Findings, ThoseInTheRepositorySayWhetherRelease23HasThem) {
  if (findTool("llc-23").empty())
    GTEST_SKIP() << "llc-23 is not installed";
  Finished replay = wavecheck({"replay", "--json", "--llc=llc-23", WAVECHECK_SOURCE_DIR "/reports/findings"});
  std::string index = readFile(WAVECHECK_SOURCE_DIR "/reports/findings/README.md");
  ASSERT_THAT(replay.column("id"), Not(testing::IsEmpty()));
  for (const auto& [id, outcome] : llvm::zip(replay.column("id"), replay.column("outcome"))) {
    llvm::StringRef afterFlags = llvm::StringRef(index).split("`" + id + "` | `").second.split("` | ").second;
    EXPECT_EQ(afterFlags.split(' ').first.str(), outcome == "fails" ? "yes" : "no") << id;
  }
}

} // namespace
} // namespace wavecheck
