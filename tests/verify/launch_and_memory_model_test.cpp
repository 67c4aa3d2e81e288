// The checks of the memory model and of the launch, on llc's code with faults planted in it.

#include "codegen/compile/program.h"
#include "codegen/read/code_object.h"
#include "support/files.h"
#include "verify/static/launch/launch.h"
#include "verify/static/memory_model/memory_model.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace wavecheck {
namespace {

using llvm::StringRef;
using testing::ElementsAre;
using testing::IsEmpty;

Program programOf(StringRef flags, StringRef text) {
  std::vector<std::string> words;
  for (StringRef word : llvm::split(flags, ' '))
    words.push_back(word.str());
  return {{"case.ll", text.str()}, LlcFlags(words)};
}

StaticReport check(const Program& program, const std::string& code, bool withSource = true) {
  const Assembly assembly = readCode(code, "case.s");
  const llvm::Function* source = program.find("f");
  const Target target = program.targetOf(*source);
  const StaticSubject subject{assembly, *assembly.find("f"), target, withSource ? source : nullptr};
  StaticReport report;
  checkLaunch(subject, report);
  checkMemoryModel(subject, report);
  return report;
}

std::vector<std::string> rulesOf(const StaticReport& report) {
  std::vector<std::string> rules;
  rules.reserve(report.faults.size());
  for (const StaticFault& fault : report.faults)
    rules.push_back(fault.rule);
  return rules;
}

std::string edited(const std::string& code, StringRef pattern, StringRef replacement) {
  const llvm::Regex regex(llvm::join(llvm::split(pattern, "\\n"), "\n"), llvm::Regex::Newline);
  EXPECT_TRUE(regex.match(code)) << code;
  return regex.sub(replacement, code);
}

void runCases(const char* file) {
  const std::string cases = readFile(std::string(WAVECHECK_SOURCE_DIR "/tests/verify/") + file);
  for (StringRef each : llvm::drop_begin(llvm::split(cases, "\n== "))) {
    const auto [title, text] = each.split('\n');
    SCOPED_TRACE(title.str());
    const Program program = programOf(title.split(": ").first, text);
    const std::string code = program.compile().output;
    const StaticReport clean = check(program, code);
    const StringRef own = text.split("\n;= ").second.split('\n').first;
    EXPECT_EQ(llvm::join(rulesOf(clean), " "), own.starts_with("assumes ") ? "" : own.str());
    if (own.starts_with("assumes "))
      EXPECT_THAT(clean.assumes, ElementsAre(own.split(' ').second.str()));
    for (StringRef line : llvm::split(text, '\n')) {
      if (!line.consume_front(";! "))
        continue;
      SCOPED_TRACE(line.str());
      auto [rule, edit] = line.split(": ");
      const bool needsNoSource = rule.consume_back(" without source");
      const auto [pattern, replacement] = edit.split(" =>");
      const std::string faulty = edited(code, pattern, replacement.trim());
      for (const bool withSource : {true, !needsNoSource})
        EXPECT_EQ(llvm::join(rulesOf(check(program, faulty, withSource)), " "),
                  rule == "right" ? "" : rule.str());
    }
  }
}

TEST(MemoryModel, FindsPlantedFaults) { runCases("memory_model_cases.txt"); }
TEST(Launch, FindsPlantedFaults) { runCases("launch_cases.txt"); }

TEST(MemoryModel, BlamesTheFlawedAtomicBesideABufferIntrinsic) {
  const Program program = programOf("-mcpu=gfx942", R"(
  define void @f(ptr addrspace(1) %a, ptr addrspace(8) inreg %buffer) {
    %first = atomicrmw xchg ptr addrspace(1) %a, i32 1 acq_rel
    %second = atomicrmw xchg ptr addrspace(1) %a, i32 1 monotonic
    call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 1, ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
    %third = atomicrmw xchg ptr addrspace(1) %a, i32 1 seq_cst
    ret void
  })");
  EXPECT_THAT(rulesOf(check(program, R"(f: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v2, 1
    buffer_wbl2 sc0 sc1
    global_atomic_swap v[0:1], v2, off sc1
    s_waitcnt vmcnt(0)
    buffer_inv sc0 sc1
    global_atomic_swap v[0:1], v2, off sc1
    buffer_store_dword v2, off, s[0:3], 0
    buffer_wbl2 sc0 sc1
    s_waitcnt vmcnt(0)
    global_atomic_swap v[0:1], v2, off sc1
    s_waitcnt vmcnt(0)
    buffer_inv sc0 sc1
    s_setpc_b64 s[30:31])")),
              ElementsAre("release-wait"));
}

TEST(MemoryModel, NamesBothInstructionsThePathAndTheFix) {
  const Program program =
      programOf("-mcpu=gfx1030", R"(define void @f(ptr addrspace(1) %data, ptr addrspace(1) %flag) {
    store i32 1, ptr addrspace(1) %data
    store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") release, align 4
    ret void
  })");
  const StaticReport report = check(program, R"(f: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v4, 1
    global_store_dword v[0:1], v4, off
    s_cbranch_scc1 .Lsend
    s_waitcnt_vscnt null, 0
    .Lsend: global_store_dword v[2:3], v4, off
    s_setpc_b64 s[30:31])");
  ASSERT_THAT(rulesOf(report), ElementsAre("release-wait"));
  const StaticFault& fault = report.faults[0];
  EXPECT_EQ(describe(fault),
            "release-wait: `global_store_dword v[0:1], v4, off` (line 3) may be in flight at "
            "`global_store_dword v[2:3], v4, off` (line 6), though "
            "`store atomic i32 1, ptr addrspace(1) %flag syncscope(\"agent\") release` puts it first "
            "(AMDGPUUsage, Memory Model GFX10-GFX11); it needs `s_waitcnt_vscnt null, 0`");
  EXPECT_THAT(fault.path, ElementsAre(testing::Field(&Place::line, 4)));
}

TEST(Launch, ReadsCodeObjects) {
  constexpr const char* text = R"(define amdgpu_kernel void @f(ptr addrspace(1) inreg %p, i32 inreg %x) {
    store i32 %x, ptr addrspace(1) %p
    ret void
  })";
  const Program program = programOf("-mcpu=gfx942 -filetype=obj", text);
  const std::string object = program.compile().output;
  EXPECT_THAT(rulesOf(check(program, object)), IsEmpty());
  EXPECT_THAT(check(program, object).assumes, IsEmpty());
  // In MessagePack, the second argument's offset is the byte after its key.
  std::string moved = object;
  moved.at(moved.find(".offset\x08") + 7) = 4;
  EXPECT_THAT(rulesOf(check(program, moved, false)), ElementsAre("argument-offset"));
}

} // namespace
} // namespace wavecheck
