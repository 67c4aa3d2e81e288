#include "semantics/term/graph.h"
#include "verify/core/comparison.h"
#include "verify/driver/compiled_program.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

namespace wavecheck {
namespace {

const CheckOptions testOnly{.prove = false, .inputs = 2000};

Program samples(const std::string& flags) {
  const std::string path = WAVECHECK_SOURCE_DIR "/tests/verify/data/machine.ll";
  const auto words = llvm::split(flags, ' ');
  return {{path, llvm::MemoryBuffer::getFile(path).get()->getBuffer().str()},
          LlcFlags({words.begin(), words.end()})};
}

TEST(Machine, AgreesWithTheSourceOnEveryGeneration) {
  for (const char* flags :
       {"-mtriple=amdgcn -mcpu=tahiti", "-mtriple=amdgcn-mesa-mesa3d -mcpu=hawaii",
        "-mtriple=amdgcn--amdpal -mcpu=fiji", "-mcpu=gfx900 -O0", "-mcpu=gfx900 -amdgpu-s-branch-bits=4",
        "-mcpu=gfx90a -amdgpu-kernarg-preload-count=4", "-mcpu=gfx1030 -global-isel",
        "-mcpu=gfx1100 -mattr=+wavefrontsize64", "-mcpu=gfx1200"}) {
    const Program program = samples(flags);
    const CompiledProgram compiled(program);
    for (const llvm::Function* function : program.functions()) {
      const Result result = compiled.check(*function, testOnly);
      // llc emits exports for gfx90a, which has none.
      const bool isEncoded = function->getName() != "exports" || !llvm::StringRef(flags).contains("gfx90a");
      EXPECT_EQ(nameOf(result.verdict), isEncoded ? "tested" : "inconclusive")
          << function->getName().str() << " " << flags << ": " << result.reason;
    }
  }
}

/// Each edit is to the first match after the function's label.
TEST(Machine, RefutesBrokenCode) {
  const struct {
    const char* function;
    const char* pattern;
    const char* replacement;
    const char* reason;
    const char* difference =
        nullptr; ///< What the values show by themselves, where a static check answers first.
  } edits[] = {
      {"extends", "v_bfe_i32", "v_bfe_u32", "wrong result"},
      {"extends", "v_and_b32_e32 (v[0-9]+), 1,", "v_and_b32_e32 \\1, 3,", "wrong result"},
      {"helper", "s_setpc", "v_mov_b32 v40, 0\ns_setpc", "v40 is not preserved"},
      {"helper", "s_setpc", "s_mov_b32 s48, 0\ns_setpc", "s48 is not preserved"},
      {"helper", "s_setpc", "v_writelane_b32 v1, 0, 5\ns_setpc", "v1 of an inactive lane"},
      {"helper", "s_setpc", "s_mov_b64 exec, -1\ns_setpc", "exec is not preserved"},
      {"helper", "s_setpc_b64 s.30:31.", "s_setpc_b64 s[4:5]", "return"},
      {"helper", "s_setpc_b64 s.30:31.", "s_endpgm", "return"},
      {"calls", "s_swappc_b64", "s_mov_b32 s34, 0\ns_swappc_b64", "s34 is not preserved"},
      {"on_stack", "offset:4", "offset:0", "wrong result"},
      {"big_result", "offset:128", "offset:132", "store"},
      {"symbols", "table@rel32@lo.4", "table@rel32@lo+8", ""},
      {"indexes", "gpr_idx.DST.", "gpr_idx(SRC0)", "wrong result"},
      {"private_array", "buffer_store_dword", "buffer_store_short", "wrong result"},
      {"small_accesses", "b16_d16_hi", "b16", "wrong value stored"},
      {"atomics", "umax", "smax", "store"},
      {"buffers", "offset:12", "offset:8", "wrong result"},
      {"crosses_lanes", "SWAP,1", "SWAP,2", "wrong result"},
      {"copies_texel", "dmask:0x5", "dmask:0x6", "wrong value stored"},
      {"exports", "pos0", "pos1", "store"},
      {"kernel", "float_denorm_mode_32 3", "float_denorm_mode_32 0", "float-mode", "wrong value stored"},
      {"kernel", "sgpr_workgroup_id_y 1", "sgpr_workgroup_id_y 0", "input-disabled", "wrong value stored"},
      {"kernel", "group_segment_fixed_size 4096", "group_segment_fixed_size 16", "lds-size",
       "a store that the source does not make"},
  };
  const Program program = samples("-mcpu=gfx900");
  const std::string assembly = program.compile().output;
  for (const auto& edit : edits) {
    SCOPED_TRACE(std::string(edit.function) + ": " + edit.replacement);
    const size_t start = assembly.find("\n" + std::string(edit.function) + ":");
    const std::string edited =
        assembly.substr(0, start) + llvm::Regex(edit.pattern).sub(edit.replacement, assembly.substr(start));
    ASSERT_TRUE(edited != assembly);
    const CompiledProgram compiled(program, {"edited.s", edited});
    const Result result = compiled.check(*program.find(edit.function), testOnly);
    EXPECT_EQ(nameOf(result.verdict), "miscompile") << result.reason;
    EXPECT_NE(result.reason.find(edit.reason), std::string::npos) << result.reason;
    if (!edit.difference)
      continue;
    const Subject subject = compiled.subject(*program.find(edit.function));
    Graph graph(subject.target.waveSize);
    const Result values = decide(*compareWithMachine(graph, subject), testOnly);
    EXPECT_EQ(nameOf(values.verdict), "miscompile") << values.reason;
    EXPECT_NE(values.reason.find(edit.difference), std::string::npos) << values.reason;
  }
}

} // namespace
} // namespace wavecheck
