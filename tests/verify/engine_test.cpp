#include "support/files.h"
#include "tests/support/mutants.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

constexpr double slowdown = LLVM_ADDRESS_SANITIZER_BUILD ? 10 : 1;

std::string asFunction(llvm::StringRef body) {
  const std::string wait = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n";
  std::string code = "f:\n" + wait;
  for (const llvm::StringRef line : llvm::split(body.trim(), '\n'))
    code.append(line).append("\n").append(line.starts_with("global_") ? wait : "");
  return code + "s_setpc_b64 s[30:31]\n";
}

TEST(Engine, GivesEachCaseItsVerdict) {
  const std::string file = readFile(WAVECHECK_SOURCE_DIR "/tests/verify/engine_cases.txt");
  llvm::SmallVector<llvm::StringRef> cases;
  llvm::StringRef(file).split(cases, "\n== ");
  ASSERT_GT(cases.size(), 20U);
  for (const llvm::StringRef text : llvm::drop_begin(cases)) {
    const auto [heading, body] = text.split('\n');
    const auto [source, code] = body.split("\n--\n");
    const auto [verdict, reason] = heading.split(" | ").second.split(" | ");
    SCOPED_TRACE(heading.str());
    const Program program({"case.ll", source.str()}, LlcFlags({"-mcpu=gfx900"}));
    const CompiledProgram compiled(program, {"case.s", asFunction(code)});
    const Result result = compiled.check(*program.find("f"), {.seconds = CheckOptions().seconds * slowdown});
    EXPECT_EQ(nameOf(result.verdict), std::string_view(verdict)) << result.reason;
    EXPECT_THAT(result.reason, testing::HasSubstr(reason.str()));
    if (result.verdict == Verdict::Miscompile && result.counterexample) {
      EXPECT_EQ(compiled.replay(*program.find("f"), result.counterexample->witness).result.verdict,
                Verdict::Miscompile);
      // The prover alone need not refute it, but must never prove it.
      EXPECT_NE(compiled.check(*program.find("f"), {.seconds = 1, .test = false}).verdict, Verdict::Proved);
    }
  }
}

TEST(Engine, CutsTheTraceOfAnEndlessLoop) {
  const Program program({"case.ll", "define i32 @f(i32 %n) { ret i32 %n }"}, LlcFlags({"-mcpu=gfx900"}));
  const CompiledProgram compiled(
      program,
      {"case.s", asFunction(".Lagain:\ns_add_u32 s16, s16, 2\ns_cmp_lg_u32 s16, 1\ns_cbranch_scc1 .Lagain")});
  EXPECT_THAT(compiled.replay(*program.find("f"), {}).targetTrace.size(),
              testing::AllOf(testing::Gt(1000U), testing::Le(200'000U)));
}

TEST(Engine, ProvesNoMutantThatTestingRefutes) {
  const std::string source = R"(
    define i64 @saturate(i64 %a, i64 %b) { %r = call i64 @llvm.ssub.sat.i64(i64 %a, i64 %b)  ret i64 %r }
    define <2 x half> @muladd(<2 x half> %a, <2 x half> %b, <2 x half> %c) "denormal-fp-math"="preserve-sign,preserve-sign" {
      %r = call <2 x half> @llvm.fmuladd.v2f16(<2 x half> %a, <2 x half> %b, <2 x half> %c)
      ret <2 x half> %r
    }
    @table = addrspace(4) constant [2 x i32] [i32 5, i32 7]
    define i32 @look(ptr %p, i1 %second) {
      %at = select i1 %second, i32 1, i32 0
      %entry = getelementptr i32, ptr addrspace(4) @table, i32 %at
      %a = load i32, ptr addrspace(4) %entry
      %b = load i32, ptr %p
      %r = add i32 %a, %b
      ret i32 %r
    }
    define amdgpu_kernel void @copy(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %limit) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %wanted = icmp ult i32 %id, %limit
      br i1 %wanted, label %copy, label %done
    copy:
      %from = getelementptr i16, ptr addrspace(1) %in, i32 %id
      %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
      %value = load i16, ptr addrspace(1) %from
      %wide = sext i16 %value to i32
      store i32 %wide, ptr addrspace(1) %to
      br label %done
    done:
      ret void
    })";
  samples::MutantResults results;
  for (const char* processor : {"-mcpu=gfx700", "-mcpu=gfx900", "-mcpu=gfx1100"}) {
    const Program program({"mutants.ll", source}, LlcFlags({processor}));
    const CompiledProgram compiled(program);
    for (const llvm::Function* function : program.functions())
      samples::tryMutants(compiled, *function, 12, 1, results);
  }
  EXPECT_EQ(results.all.wronglyProved, 0U) << results.examples;
  EXPECT_GT(results.all.refutedByProver, 10U);
  for (const auto& [kind, counts] : llvm::zip(samples::mutantKindNames, results.byKind))
    EXPECT_EQ(counts.tried == 0, kind == llvm::StringRef("late")) << kind;
  EXPECT_GT(results.byKind[size_t(samples::MutantKind::Rare)].refuted, 0U);
}

TEST(Engine, ProvesNoMutantOfALoopOrATiledKernel) {
  samples::MutantResults results;
  for (const char* name : {"two-exits", "tiles", "counter-after-divergent-loop"}) {
    const std::string path = WAVECHECK_SOURCE_DIR "/tests/cases/pieces/" + std::string(name) + ".ll";
    const Program program({path, readFile(path)}, LlcFlags({"-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"}));
    const unsigned before = results.all.tried;
    samples::tryMutants(CompiledProgram(program), *program.find("f"), 8, 1, results);
    EXPECT_GT(results.all.tried, before) << name;
  }
  EXPECT_EQ(results.all.wronglyProved, 0U) << results.examples;
  EXPECT_GT(results.byKind[size_t(samples::MutantKind::Late)].refuted, 0U);
}

} // namespace
} // namespace wavecheck
