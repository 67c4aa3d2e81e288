#include "tests/cli/harness.h"

namespace wavecheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using SuperoptCommand = EndToEnd;

/// Its loop runs too often for a proof of the whole kernel.
const std::string kernel = R"(
  define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %n) {
    %id = call i32 @llvm.amdgcn.workitem.id.x()
    br label %loop
  loop:
    %i = phi i32 [0, %0], [%next, %loop]
    %x = phi i32 [%id, %0], [%d, %loop]
    %most = call i32 @llvm.umax.i32(i32 %x, i32 %i)
    %least = call i32 @llvm.umin.i32(i32 %x, i32 %i)
    %d = sub i32 %most, %least
    %next = add i32 %i, 1
    %again = icmp ult i32 %next, %n
    br i1 %again, label %loop, label %end
  end:
    %a = getelementptr i32, ptr addrspace(1) %p, i32 %id
    store i32 %d, ptr addrspace(1) %a
    ret void
  })";

TEST_F(SuperoptCommand, WritesCodeThatVerifyAccepts) {
  const std::string source = write("kernel.ll", kernel);
  for (const auto& [processor, type] :
       {std::pair("-mcpu=gfx1100", "-filetype=asm"), {"-mcpu=gfx900", "-filetype=obj"}}) {
    const Finished run =
        wavecheck({"superopt", processor, type, "--length=1", "--timeout=3", "-o", path("code"), source});
    EXPECT_THAT(run.output, HasSubstr("; proved")) << run.errors;
    EXPECT_THAT(run.output, HasSubstr("at loop depth 1:"));
    const Finished check = wavecheck(
        {"verify", processor, "--json", "--no-prove", "--timeout=1", "--asm", path("code"), source});
    EXPECT_THAT(check.column("verdict"), ElementsAre("tested")) << check.output << check.errors;
    if (type == std::string("-filetype=asm"))
      EXPECT_THAT(readFile(path("code")), HasSubstr("v_sad_u32"));
  }
  const Finished refused =
      wavecheck({"superopt", "-mcpu=gfx900", "--asm", path("code"), "-o", path("again"), source});
  EXPECT_EQ(refused.code, 2);
  EXPECT_THAT(refused.errors, HasSubstr("cannot rewrite a code object"));
}

} // namespace
} // namespace wavecheck
