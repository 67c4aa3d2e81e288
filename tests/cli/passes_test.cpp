#include "tests/cli/harness.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string shortDivision = R"(
define i32 @f(i8 %a, i8 %b) {
  %num = sext i8 %a to i32
  %den = sext i8 %b to i32
  %r = sdiv i32 %num, %den
  ret i32 %r
}
)";

class Passes : public EndToEnd {
protected:
  /// The verdict and the reason, where `head` starts a function and each version ends it.
  std::string compare(const std::string& head, const std::string& before, const std::string& after) {
    const Finished run =
        wavecheck({"verify", "--json", "-mcpu=gfx900", write("a.ll", head + " {\n" + before + "\n}"),
                   "--asm=" + write("b.ll", head + " {\n" + after + "\n}")});
    const Words verdicts = run.column("verdict");
    if (verdicts.size() != 1)
      return run.errors;
    if (verdicts[0] == "miscompile")
      EXPECT_EQ(paste(run.column("replay")[0]).code, 1) << run.column("replay")[0];
    return verdicts[0] + (run.column("reason")[0].empty() ? "" : ": " + run.column("reason")[0]);
  }
};

TEST_F(Passes, MayRemovePoisonAndNotAddIt) {
  const std::string head = "define i32 @f(i32 %a, i32 %b)";
  const std::string plain = "%r = add i32 %a, %b ret i32 %r", flagged = "%r = add nsw i32 %a, %b ret i32 %r";
  EXPECT_EQ(compare(head, flagged, plain), "proved");
  EXPECT_EQ(compare(head, plain, flagged), "miscompile: wrong result");
  EXPECT_EQ(compare("define i1 @f(i1 %a, i1 %b)", "%r = select i1 %a, i1 %b, i1 false ret i1 %r",
                    "%r = and i1 %a, %b ret i1 %r"),
            "miscompile: wrong result, with poison for %b");
  const std::string frozen = "%r = freeze i32 %a ret i32 %r";
  EXPECT_THAT(compare(head, frozen, "ret i32 %a"), HasSubstr("miscompile"));
  EXPECT_EQ(compare("define i32 @f(i32 noundef %a)", frozen, "ret i32 %a"), "proved");
}

TEST_F(Passes, MayNotAddUndefinedBehaviour) {
  EXPECT_THAT(compare("define i32 @f(i32 %a, i32 %b)", "ret i32 %a", "%q = udiv i32 %a, %b ret i32 %a"),
              HasSubstr("miscompile: undefined behaviour that the source does not have, at `%q = udiv"));
  const std::string head = "define void @f(ptr addrspace(1) %p)",
                    store = "store i32 0, ptr addrspace(1) %p, align ";
  EXPECT_THAT(compare(head, store + "4 ret void", store + "16 ret void"), HasSubstr("miscompile"));
  EXPECT_EQ(compare(head, store + "16 ret void", store + "4 ret void"), "proved");
}

TEST_F(Passes, MustBeRightForEveryChoiceOfTheOutput) {
  EXPECT_EQ(compare("define i32 @f()", "ret i32 undef", "ret i32 7"), "proved");
  EXPECT_EQ(compare("define i32 @f()", "ret i32 0", "ret i32 undef"),
            "miscompile: wrong result, under a choice that the output leaves open");
  const std::string head = "define float @f(float %a, float %b, float %c)";
  const auto call = [](const std::string& name, const std::string& factors) {
    return "%r = call float @llvm." + name + ".f32(" + factors + ", float %c) ret float %r";
  };
  const std::string ab = "float %a, float %b", ba = "float %b, float %a";
  EXPECT_EQ(compare(head, call("fmuladd", ab), call("fma", ab)), "proved");
  EXPECT_EQ(compare(head, call("fmuladd", ab), call("fmuladd", ba)), "proved");
  EXPECT_THAT(compare(head, call("fma", ab), call("fmuladd", ab)), HasSubstr("miscompile"));
  EXPECT_THAT(compare(head, "ret float %a", "%r = fmul float %a, 1.0 ret float %r"), HasSubstr("miscompile"));
}

TEST_F(Passes, AreNotProvedAcrossAChangeThatNoValueShows) {
  EXPECT_EQ(compare("define float @f(float %a, float %b)", "%r = fadd float %a, %b ret float %r",
                    "%r = fadd reassoc float %a, %b ret float %r"),
            "inconclusive: the values agree, but the passes added reassoc, arcp or afn");
  EXPECT_THAT(
      compare("define void @f(ptr addrspace(1) %p)",
              "store atomic i32 0, ptr addrspace(1) %p release, align 4 ret void",
              "store atomic i32 0, ptr addrspace(1) %p monotonic, align 4 ret void"),
      HasSubstr(
          "inconclusive: the values agree, but the passes removed or changed an access that is release"));
  const std::string reader = "\ndefine i32 @f() { %v = load i32, ptr addrspace(1) @g ret i32 %v }";
  EXPECT_THAT(wavecheck({"verify", "--json", write("a.ll", "@g = addrspace(1) global i32 1" + reader),
                         "--asm=" + write("b.ll", "@g = addrspace(1) global i32 2" + reader)})
                  .column("verdict"),
              ElementsAre("unsupported"));
}

TEST_F(Passes, KeepWhatAtomicsGuarantee) {
  const std::string head = "!0 = !{!\"amdgpu-synchronize-as\", !\"local\"}\n"
                           "define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i1 noundef %c)";
  const auto stores = [](const std::string& first, const std::string& second) {
    return "store atomic i32 1, ptr addrspace(1) %p " + first + ", align 4\n" +
           "store atomic i32 1, ptr addrspace(1) %q " + second + ", align 4";
  };
  const std::string swap = " ptr addrspace(1) %p, i32 0, i32 1 acquire ";
  const std::pair<std::string, std::string> weakenings[] = {
      {stores("monotonic", "release"), stores("release", "monotonic")},
      {"cmpxchg" + swap + "acquire", "cmpxchg" + swap + "monotonic"},
      {"cmpxchg" + swap + "acquire", "cmpxchg weak" + swap + "acquire"},
      {"fence release", "fence release, !mmra !0"},
      {"fence release", "br i1 %c, label %t, label %e t: fence release br label %e e:"},
      {"br label %l l: %i = phi i1 [0, %0], [1, %l] fence release br i1 %i, label %e, label %l e:",
       "fence release"}};
  for (const auto& [strong, weak] : weakenings) {
    EXPECT_THAT(compare(head, strong + " ret void", weak + " ret void"), HasSubstr("inconclusive")) << weak;
    EXPECT_EQ(compare(head, strong + " %unused = add i32 1, 2 ret void", strong + " ret void"), "proved")
        << strong;
  }
}

TEST_F(Passes, MayRelyOnTheObjectThatAPointerIsBasedOn) {
  const std::string head = "define i32 @f(ptr addrspace(5) noundef %p, i32 noundef %i, i1 noundef %c)";
  const std::string start = "%a = alloca [2 x i32], addrspace(5) ";
  const std::string store =
      " %at = getelementptr i8, ptr addrspace(5) %base, i32 %i store i8 0, ptr addrspace(5) %at ";
  for (const std::string choice :
       {"%base = select i1 %c, ptr addrspace(5) %a, ptr addrspace(5) %p",
        "br i1 %c, label %t, label %e t: br label %e e: %base = phi ptr addrspace(5) [%a, %t], [%p, %0]"}) {
    const std::string code = llvm::join_items("", start, choice, store, "%far = icmp uge i32 %i, 8 ");
    const auto withMask = [&](const char* mask) {
      return compare(head, code + "%both = and i1 %far, " + mask + " %r = zext i1 %both to i32 ret i32 %r",
                     code + "ret i32 0");
    };
    EXPECT_THAT(withMask("%c"), testing::ContainsRegex("^(proved|tested)"));
    EXPECT_THAT(withMask("1"), HasSubstr("miscompile"));
  }
}

TEST_F(Passes, MayDropStoresThatAreDeadOnReturn) {
  const std::string store = "store i32 1, ptr addrspace(1) %p ret void";
  const auto dropped = [&](const std::string& attribute) {
    return compare("define void @f(ptr addrspace(1) " + attribute + " %p)", store, "ret void");
  };
  EXPECT_EQ(dropped("dead_on_return"), "proved");
  EXPECT_EQ(dropped("dead_on_return(4)"), "proved");
  EXPECT_THAT(dropped("dead_on_return(3)"), HasSubstr("miscompile"));
}

TEST_F(Passes, MayNotMisstateAnArgument) {
  const auto verdict = [&](const std::string& before, const std::string& after, const std::string& body) {
    return wavecheck({"verify", "--json", write("a.ll", "define i32 @f(" + before + " %a) {" + body + "}"),
                      "--asm=" + write("b.ll", "define i32 @f(" + after + " %a) {" + body + "}")})
        .column("verdict");
  };
  EXPECT_THAT(verdict("i32", "i32 returned", "ret i32 %a"), ElementsAre("proved"));
  EXPECT_THAT(verdict("i32", "i32 returned", "ret i32 1"), ElementsAre("miscompile"));
  EXPECT_THAT(verdict("ptr addrspace(5) byval(i64)", "ptr addrspace(5) byval(i32)", "ret i32 1"),
              ElementsAre("unsupported"));
}

TEST_F(Passes, LoseOnlyTheFunctionsThatOptCannotRead) {
  const std::string file =
      write("test.ll", "define void @g() { call void @llvm.amdgcn.asyncmark() ret void }" + shortDivision);
  EXPECT_THAT(wavecheck({"verify", "--json", "-passes=dce", file}).column("verdict"),
              ElementsAre("unsupported", "proved"));
}

TEST_F(Passes, MayRelyOnTheCallersOfAnInternalFunction) {
  EXPECT_THAT(compare("define internal i32 @f(i32 %a)", "ret i32 %a", "ret i32 5"),
              HasSubstr("inconclusive"));
}

TEST_F(Passes, MayRelyOnTheRuntime) {
  const std::string load =
      "%p = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() %groups = load i32, ptr addrspace(4) %p";
  EXPECT_THAT(compare("!0 = !{i32 1, i32 0}\ndefine i32 @f()", load + " ret i32 %groups",
                      load + ", !range !0 ret i32 %groups"),
              HasSubstr("inconclusive: the difference may rest on what the runtime"));
}

TEST_F(Passes, MayRelyOnWhatTheInputPromises) {
  EXPECT_THAT(compare("define void @f(ptr addrspace(1) readonly %p)",
                      "store i32 0, ptr addrspace(1) %p ret void", "ret void"),
              HasSubstr("inconclusive"));
  const std::string load = "%q = addrspacecast ptr addrspace(6) %p to ptr %v = load i32, ptr %q";
  EXPECT_EQ(compare("!0 = !{i32 1, i32 6}\ndefine i32 @f(ptr addrspace(6) %p)", load + " ret i32 %v",
                    load + ", !noalias.addrspace !0 ret i32 %v"),
            "proved");
  const std::string swap =
      "%r = cmpxchg ptr addrspace(1) %p, i32 %a, i32 0 monotonic monotonic %x = extractvalue {i32, i1} %r, ";
  EXPECT_THAT(compare("define i1 @f(ptr addrspace(1) %p, i32 %a)", swap + "1 ret i1 %x",
                      swap + "0 %y = icmp eq i32 %x, %a ret i1 %y"),
              testing::ContainsRegex("^(proved|tested)"));
}

TEST_F(Passes, MayCutAVolatileCopyIntoAnyPieces) {
  EXPECT_THAT(
      compare("define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q)",
              "call void @llvm.memcpy(ptr addrspace(1) %p, ptr addrspace(1) %q, i64 64, i1 true) ret void",
              "%v = load volatile <16 x i32>, ptr addrspace(1) %q, align 1\n"
              "store volatile <16 x i32> %v, ptr addrspace(1) %p, align 1 ret void"),
      testing::ContainsRegex("^(proved|tested)"));
}

TEST_F(Passes, KeepTheBarriersOfAKernel) {
  const std::string head =
      "@t = internal addrspace(3) global [128 x i32] poison\n!0 = !{i32 128, i32 1, i32 1}\n"
      "define amdgpu_kernel void @f(ptr addrspace(1) %out) !reqd_work_group_size !0";
  const auto body = [](const std::string& barrier, const std::string& other) {
    return "%id = call i32 @llvm.amdgcn.workitem.id.x()\n"
           "%mine = getelementptr i32, ptr addrspace(3) @t, i32 %id store i32 %id, ptr addrspace(3) %mine\n" +
           barrier + "\n%other = " + other +
           "\n%theirs = getelementptr i32, ptr addrspace(3) @t, i32 %other %v = load i32, ptr addrspace(3) "
           "%theirs\n"
           "%to = getelementptr i32, ptr addrspace(1) %out, i32 %id store i32 %v, ptr addrspace(1) %to ret "
           "void";
  };
  const std::string barrier = "call void @llvm.amdgcn.s.barrier()",
                    before = body(barrier, "sub i32 127, %id");
  EXPECT_THAT(compare(head, before, body(barrier, "xor i32 %id, 127")), HasSubstr("tested"));
  EXPECT_THAT(compare(head, before, body(barrier, "xor i32 %id, 63")), HasSubstr("miscompile"));
  EXPECT_THAT(compare(head, before, body("", "xor i32 %id, 127")), HasSubstr("miscompile"));
}

TEST_F(Passes, RunInOptAndAreNamed) {
  const std::string file = write("test.ll", shortDivision);
  EXPECT_THAT(wavecheck({"verify", "--json", "-mcpu=gfx900", "-passes=instnamer,dce", file}).column("method"),
              ElementsAre("unchanged"));
  const Finished run = wavecheck({"verify", "--json", "--each-pass", "-mcpu=gfx900",
                                  "-passes=dce,amdgpu-codegenprepare,early-cse", file});
  EXPECT_THAT(run.column("verdict"), ElementsAre("miscompile"));
  EXPECT_THAT(run.column("pass"), ElementsAre("AMDGPUCodeGenPreparePass"));
  EXPECT_EQ(paste(run.column("replay").at(0)).code, 1);

  for (const auto& [flag, complaint] : {std::pair("-passes=frob", "unknown pass name 'frob'"),
                                        std::pair("--opt=no-such-opt", "no such program")}) {
    const Finished refused = wavecheck({"verify", flag, file});
    EXPECT_EQ(refused.code, 2);
    EXPECT_THAT(refused.errors, HasSubstr(complaint));
  }
}

TEST_F(Passes, ComeFromRunLines) {
  const std::string file =
      write("test.ll", "; RUN: opt -mcpu=gfx900 -passes=amdgpu-codegenprepare < %s | llc -O1\n"
                       "; RUN: opt -S -passes=dce %s | FileCheck %s\n" +
                           shortDivision);
  const Finished run = wavecheck({"verify", "--json", "--run-lines", "--no-prove", file});
  EXPECT_THAT(run.column("flags"),
              ElementsAre("opt -mcpu=gfx900 -passes=amdgpu-codegenprepare",
                          "opt -mcpu=gfx900 -passes=amdgpu-codegenprepare | llc -O1", "opt -passes=dce"));
  // llc is held to what opt gave it.
  EXPECT_THAT(run.column("verdict"), ElementsAre("miscompile", "tested", "proved"));
}

TEST_F(Passes, AreFollowedFromIrToAssembly) {
  const auto culprit = [&](const std::string& finding, const Words& flags) {
    const Finished run =
        wavecheck(Words{"verify", "--json", "--each-pass",
                        WAVECHECK_SOURCE_DIR "/reports/findings/" + finding + "/reduced.ll"} +
                  flags);
    return run.column("pass").at(0) + ": " + run.column("evidence").at(0);
  };
  EXPECT_THAT(culprit("sdiv-8063627a", {"-mcpu=gfx900"}), testing::StartsWith("amdgpu-codegenprepare: "));
  EXPECT_THAT(culprit("sext-8d593ac7", {"-mcpu=gfx900", "-global-isel"}),
              testing::StartsWith("regbankselect: "));
  EXPECT_THAT(culprit("fneg-f7fe6a9a", {"-mcpu=gfx900"}),
              testing::ContainsRegex("^amdgpu-isel: .*It takes DAG combine"));
  EXPECT_THAT(culprit("uadd-sat-9b6b5072", {"-mcpu=gfx803"}), testing::StartsWith("si-fold-operands: "));
  // The words that are lost there are IMPLICIT_DEF, which may hold the right value by luck.
  EXPECT_THAT(culprit("return-c2b723f2", {"-mcpu=gfx906"}), testing::StartsWith("amdgpu-isel: "));
  // Rules that no input shows, the first broken by a pass on the whole module.
  EXPECT_THAT(culprit("access-scope-ad5d642d", {"-mcpu=gfx942"}),
              testing::StartsWith("amdgpu-lower-buffer-fat-pointers: "));
  EXPECT_THAT(culprit("release-wait-58194574", {"-mcpu=gfx942"}),
              testing::StartsWith("si-insert-waitcnts: "));
}

} // namespace
} // namespace wavecheck
