#include "tests/cli/harness.h"

#include <llvm/Support/FormatVariadic.h>

#include <sys/stat.h>

// A run that checked nothing must not look like one that found nothing, and an accident must not look like a
// fault of the compiler.
namespace wavecheck {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

const std::string adds = "define i32 @add(i32 %a, i32 %b) {\n  %r = add i32 %a, %b\n  ret i32 %r\n}\n";
const std::string subtracts = "define i32 @sub(i32 %a, i32 %b) {\n  %r = sub i32 %a, %b\n  ret i32 %r\n}\n";
const std::string rejects = "echo 'error: no' >&2; exit 1";

class Gates : public EndToEnd {
protected:
  /// The option for an llc that runs this script, in a folder of its own.
  std::string llcThat(const std::string& script) const {
    std::string llc = write("llc", "#!/bin/sh\n[ \"$1\" = --version ] && exec llc-22 --version\n"
                                   "cd \"$(dirname \"$0\")\"\n" +
                                       script + "\n");
    EXPECT_FALSE(llvm::sys::fs::setPermissions(llc, llvm::sys::fs::owner_all));
    return "--llc=" + llc;
  }

  /// Runs a shell's command in the scratch folder.
  Finished inFolder(const std::string& command) const { return paste("cd '" + path("") + "'\n" + command); }

  static bool isWellFormed(const std::string& xml) {
    return execute({findTool("xmllint"), "--noout", xml}).code == 0;
  }
};

TEST_F(Gates, FailOnAFileWithNoFunction) {
  std::string empty = write("empty.ll", "");
  EXPECT_EQ(wavecheck({"verify", empty}).code, 0);
  EXPECT_EQ(wavecheck({"waits", "--require=proved", empty}).code, 2);
  for (const Words& others : {Words{}, Words{write("add.ll", adds)}}) {
    Finished run = wavecheck(Words{"verify", "--require=proved", empty} + others);
    EXPECT_EQ(run.code, 2);
    EXPECT_THAT(run.errors, HasSubstr("empty.ll: nothing was checked"));
  }
}

TEST_F(Gates, FailOnCodeThatIsMissing) {
  for (const char* script : {"exit 0", "llc-22 \"$@\" | sed '/Lfunc_end0:/q'"}) {
    Finished run = wavecheck({"verify", "--require=proved", llcThat(script)}, adds + subtracts);
    EXPECT_EQ(run.code, 1) << script;
    EXPECT_THAT(run.output, HasSubstr("@sub  (the compiler emitted no code for it)"));
  }
}

TEST_F(Gates, FailOnWhatTheBaselineJudgedAndThisRunDoesNot) {
  Words command = {"verify", "--json", write("test.ll", adds)};
  Words baseline = {"--baseline", write("before.jsonl", wavecheck(command).output)};
  EXPECT_EQ(wavecheck(command + baseline + Words{"--no-prove"}).code, 0);
  EXPECT_EQ(wavecheck(command + baseline + Words{llcThat(rejects), "--junit", path("out.xml")}).code, 1);
  EXPECT_THAT(readFile(path("out.xml")), HasSubstr("<failure"));
  // Under other flags, no check is in the baseline.
  EXPECT_EQ(wavecheck(command + baseline + Words{llcThat(rejects), "-O1"}).code, 2);
  write("test.ll", "");
  EXPECT_EQ(wavecheck(command + baseline + Words{write("other.ll", adds)}).code, 2);
}

TEST_F(Gates, FailFuzzingAndReplayingWithoutCode) {
  // The first takes the empty function with which a campaign tries its flags.
  for (const std::string& script :
       {"[ -e tried ] || { touch tried; exec llc-22 \"$@\"; }; " + rejects, std::string("exit 0")}) {
    EXPECT_EQ(
        wavecheck({"fuzz", "--dir", path("out"), "--functions=20", "--time=2", "-j1", llcThat(script)}).code,
        2)
        << script;
    Finished replay =
        wavecheck({"replay", llcThat(script), WAVECHECK_SOURCE_DIR "/tests/released/0.1.0/campaign"});
    EXPECT_EQ(replay.code, 2);
    EXPECT_THAT(replay.errors, HasSubstr("nothing could be checked"));
  }
}

TEST_F(Gates, SayHowMuchWasNotJudged) {
  std::string unknown =
      "define void @g() {\n  call void asm sideeffect \"s_sethalt 1\", \"\"()\n  ret void\n}\n";
  Finished run = wavecheck(
      {"verify", "--run-lines", write("test.ll", "; RUN: llc %s\n; RUN: llvm-as %s\n" + adds + unknown)});
  EXPECT_EQ(run.code, 0);
  EXPECT_THAT(run.output, EndsWith("not judged: 1 of 2 checks, 1 RUN line that could not be used\n"));
  EXPECT_THAT(wavecheck({"verify"}, adds).output, EndsWith("1 check: 1 proved\n"));
}

TEST_F(Gates, HoldGivenCodeToItsOwnProcessor) {
  for (const char* type : {"-filetype=asm", "-filetype=obj"}) {
    ASSERT_EQ(wavecheck({"verify", "-mcpu=fiji", type, "-o", path("code")}, adds).code, 0);
    Words command = {"verify", "--json", "--asm", path("code")};
    Finished other = wavecheck(command + Words{"-mcpu=gfx700"}, adds);
    EXPECT_EQ(other.code, 2);
    EXPECT_THAT(other.errors, HasSubstr("its code is for gfx803, not for gfx700"));
    EXPECT_EQ(wavecheck({"run", "-mcpu=gfx900", "--asm", path("code"), "-", "1", "2"}, adds).code, 2);
    for (const char* name : {"waits", "lint", "superopt"})
      EXPECT_THAT(wavecheck({name, "-mcpu=gfx900", write("code.s", readFile(path("code")))}).errors,
                  HasSubstr("not for gfx900"))
          << name;
    EXPECT_THAT(wavecheck(command, adds).column("mcpu"), ElementsAre("gfx803"));
    EXPECT_THAT(wavecheck(command + Words{"-mcpu=fiji"}, adds).column("verdict"), ElementsAre("proved"));
  }
}

TEST_F(Gates, CountACheckThatCouldNotRunAsAnError) {
  std::string code = write("gfx900.s", "add:\n s_waitcnt 0\n v_add_u32 v0, v0, v1\n s_setpc_b64 s[30:31]\n");
  Finished run = wavecheck({"verify", "-mcpu=gfx803", "--asm", code, "--junit", path("out.xml")}, adds);
  EXPECT_EQ(run.code, 2);
  EXPECT_THAT(run.errors, AllOf(HasSubstr("@add"), HasSubstr("v_add_u32")));
  EXPECT_THAT(readFile(path("out.xml")), AllOf(HasSubstr("<error"), HasSubstr("errors=\"1\"")));
}

TEST_F(Gates, SayWhyTheProverStopped) {
  // The scalar load may read what one of the lanes has stored.
  Finished run = wavecheck({"verify", "--json", "--timeout=1", "-mcpu=gfx900"}, R"(
    define amdgpu_kernel void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %a = getelementptr i32, ptr addrspace(1) %p, i32 %id
      store i32 %id, ptr addrspace(1) %a
      %v = load i32, ptr addrspace(1) %q, !amdgpu.noclobber !{}
      %b = getelementptr i32, ptr addrspace(1) %a, i32 1024
      store i32 %v, ptr addrspace(1) %b
      ret void
    })");
  EXPECT_EQ(run.errors, "");
  EXPECT_TRUE(run.column("verdict").at(0) == "proved" || !run.column("reason").at(0).empty()) << run.output;
}

TEST_F(Gates, TakeAPointerMaskOfAnyWidthInMir) {
  Finished run =
      wavecheck({"verify", "--json", "-mtriple=amdgcn", "-mcpu=gfx900", "-run-pass=none", "-x=mir"}, R"(---
name: f
body: |
  bb.0:
    %0:_(p3) = COPY $vgpr2
    %1:_(s64) = COPY $vgpr0_vgpr1
    %2:_(p3) = G_PTRMASK %0, %1
    $vgpr0 = COPY %2
...
)");
  EXPECT_THAT(run.column("verdict"), ElementsAre("proved")) << run.errors;
}

TEST_F(Gates, GiveJUnitAnEntryForEveryInput) {
  std::string odd = write("odd.ll", "define void @\"\\EF\\BF\\BF\\EF\\BF\\BE\\01\"() { ret void }");
  wavecheck({"verify", odd, write("bad.ll", "nonsense"), path("absent.ll"), "--junit", path("out.xml")});
  EXPECT_TRUE(isWellFormed(path("out.xml")));
  EXPECT_THAT(readFile(path("out.xml")),
              AllOf(HasSubstr("odd.ll"), HasSubstr("bad.ll:1"), HasSubstr("absent.ll")));
}

TEST_F(Gates, NeverOverwriteAnInput) {
  std::string file = write("a.ll", adds);
  ASSERT_FALSE(llvm::sys::fs::create_link(file, path("link")));
  for (const char* option : {"--junit", "--html", "-o"})
    for (const std::string& output : {file, path("link")})
      EXPECT_EQ(wavecheck({"verify", path(""), option, output}).code, 2) << option;
  EXPECT_EQ(readFile(file), adds);
  EXPECT_EQ(wavecheck({"verify", file, "--junit=/dev/null", "--html=/dev/null"}).code, 0);
}

TEST_F(Gates, TryAKilledCompilerAgain) {
  for (const char* death : {"kill -KILL $$", "sh -c 'kill -TERM $$'; exit"}) {
    std::string llc =
        llcThat("[ -e died ] && rm died && exec llc-22 \"$@\"\ntouch died; " + std::string(death));
    EXPECT_THAT(wavecheck({"verify", "--json", llc}, adds).column("verdict"), ElementsAre("proved")) << death;
  }
}

TEST_F(Gates, RefuseATreeOfCallsBeforeExpandingIt) {
  std::string ir = "define i32 @c0(i32 %a) {\n %r = add i32 %a, 1\n ret i32 %r\n}\n";
  for (int level = 1; level <= 24; ++level)
    ir += llvm::formatv("define i32 @c{0}(i32 %a) {{\n %x = call i32 @c{1}(i32 %a)\n %r = call i32 @c{1}(i32 "
                        "%x)\n ret i32 %r\n}\n",
                        level, level - 1)
              .str();
  Finished run = wavecheck({"verify", "--json", "--timeout=1", "--function=c3", "--function=c24"}, ir);
  EXPECT_THAT(run.column("verdict"), ElementsAre(testing::AnyOf("proved", "tested"), "unsupported"));
  EXPECT_THAT(run.column("reason"), testing::Contains(HasSubstr("tree of calls")));
}

TEST_F(Gates, KeepProofsUnderTheHomeFolderOrNowhere) {
  write("sat.ll", "define i32 @f(i32 %a, i32 %b) {\n  %r = call i32 @llvm.sadd.sat.i32(i32 %a, i32 %b)\n  "
                  "ret i32 %r\n}\n");
  const std::string verify = " wavecheck verify --json -mcpu=gfx700 sat.ll";
  for (const char* folder : {"", "relative"}) {
    inFolder("rm -rf home; HOME=\"$PWD/home\" XDG_CACHE_HOME=" + (folder + verify));
    EXPECT_EQ(inFolder("ls . home/.cache/wavecheck").output,
              ".:\nhome\nsat.ll\n\nhome/.cache/wavecheck:\nproofs\n");
  }
  // A folder for each build.
  EXPECT_THAT(inFolder("ls home/.cache/wavecheck/proofs").output, testing::MatchesRegex("[0-9a-f]{40}\n"));
  Finished uncached = inFolder("XDG_CACHE_HOME=/dev/null" + verify);
  EXPECT_THAT(uncached.column("verdict"), ElementsAre("proved"));
  EXPECT_EQ(uncached.errors, "");
}

TEST_F(Gates, TakeOddNames) {
  makeFolder(path("in"));
  write("in/A.LL", adds);
  ASSERT_EQ(mkfifo(path("in/pipe.ll").c_str(), 0600), 0);
  Finished run = wavecheck({"verify", "--json", "-mcpu=gfx942:sramecc+:xnack-", path("in")});
  EXPECT_THAT(run.column("flags"), ElementsAre("-mcpu=gfx942 -mattr=+sramecc -mattr=-xnack"));
  EXPECT_THAT(run.column("verdict"), ElementsAre("proved"));

  write("-a.ll", readFile(casePath("miscompiles/sdwa-ashr16-sign-fills-dword")));
  EXPECT_EQ(inFolder(inFolder("wavecheck verify --json -mcpu=gfx900 -- -a.ll").column("replay").at(0)).code,
            1);

  write("M.MIR",
        execute({findTool("llc-22"), "-mtriple=amdgcn", "-mcpu=gfx900", "-stop-before=si-insert-waitcnts"},
                adds)
            .output);
  run = wavecheck(
      {"verify", "--json", "-mtriple=amdgcn", "-mcpu=gfx900", "-run-pass=si-insert-waitcnts", path("M.MIR")});
  EXPECT_THAT(run.column("verdict"), ElementsAre("proved")) << run.errors;
}

} // namespace
} // namespace wavecheck
