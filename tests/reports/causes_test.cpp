#include "reports/blame.h"
#include "reports/causes/cause.h"
#include "reports/draft.h"
#include "reports/pass_names.h"
#include "reports/reduce/races.h"
#include "reports/reduce/reduce.h"
#include "reports/title.h"
#include "support/files.h"

#include <llvm/IR/Module.h>

#include <gmock/gmock.h>

namespace wavecheck {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Fault faultIn(const std::string& ir, const std::vector<std::string>& flags) {
  const Reproducer input{ir, "f", LlcFlags(flags)};
  Fault fault{input, Trial(input, {}).search({}, 2)};
  EXPECT_GE(fault.result.verdict, Verdict::Miscompile) << ir << fault.result.reason;
  return fault;
}

Cause causeIn(const std::string& ir, const std::vector<std::string>& flags) {
  const Fault fault = faultIn(ir, flags);
  Blame blame;
  blamePass(fault, {}, blame);
  return causeOf(fault, blame, {});
}

std::string unary(const std::string& from, const std::string& operation, const std::string& to) {
  return "define " + to + " @f(" + from + " %a) {\n  %r = " + operation + "\n  ret " + to + " %r\n}";
}

TEST(Cause, IsOneAcrossTypesAndProcessors) {
  const Cause first =
      causeIn(unary("float", "call i128 @llvm.fptosi.sat(float %a)", "i128"), {"-mcpu=gfx700"});
  const Cause second =
      causeIn(unary("double", "call i96 @llvm.fptosi.sat(double %a)", "i96"), {"-mcpu=gfx1200"});
  EXPECT_THAT(first.name, StartsWith("new-crash-"));
  EXPECT_EQ(first.name, second.name) << first.signature << "\n" << second.signature;
  EXPECT_NE(first.name,
            causeIn(unary("double", "call double @llvm.sin(double %a)", "double"), {"-mcpu=gfx700"}).name);
}

TEST(Cause, IsOneForTheAtomicsThatAnAddressSpaceLacks) {
  const auto nameFor = [](const std::string& operation) {
    return causeIn(unary("ptr addrspace(5)", operation + " seq_cst", "i64"), {"-mcpu=gfx1250"}).name;
  };
  const std::string name = nameFor("atomicrmw nand ptr addrspace(5) %a, i64 1");
  EXPECT_THAT(name, StartsWith("new-crash-atomic-"));
  EXPECT_EQ(name, nameFor("atomicrmw usub_sat ptr addrspace(5) %a, i64 1"));
}

TEST(Cause, OfACrashInACombinerIsOneAcrossOperations) {
  const auto nameFor = [](const std::string& operation) {
    return causeIn("define float @f(float %a) {\n  %x = " + operation + R"(
      %low = call float @llvm.maxnum(float %x, float 0.0)
      %r = call float @llvm.minnum(float %low, float 1.0)
      ret float %r
    })",
                   {"-mcpu=gfx900", "-global-isel"})
        .name;
  };
  EXPECT_EQ(nameFor("call float @llvm.roundeven(float %a)"),
            nameFor("call float @llvm.amdgcn.fmul.legacy(float %a, float 3.0)"));
}

TEST(Cause, OfACrashIsWhatTheMachineVerifierFinds) {
  const std::string ir = R"(
    define <4 x float> @f(<4 x half> %a, <8 x half> %b, <4 x float> %c, i32 %d, <4 x half> %e) {
      %first = call <4 x float> @llvm.amdgcn.smfmac.f32.16x16x32.f16(
          <4 x half> %a, <8 x half> %b, <4 x float> %c, i32 %d, i32 0, i32 0)
      %second = call <4 x float> @llvm.amdgcn.smfmac.f32.16x16x32.f16(
          <4 x half> %e, <8 x half> %b, <4 x float> %first, i32 %d, i32 0, i32 0)
      ret <4 x float> %second
    })";
  // The scheduler crashes on it, or at -O0 the register allocator.
  const Cause optimised = causeIn(ir, {"-mcpu=gfx950", "-global-isel"});
  EXPECT_THAT(optimised.name, StartsWith("new-crash-instruction-select-"));
  EXPECT_EQ(optimised.name, causeIn(ir, {"-mcpu=gfx950", "-global-isel", "-O0"}).name);
}

TEST(Cause, IsKnownDespiteAnOperationThatOnlyFeedsTheFault) {
  const Fault fault = faultIn(R"(
    define i32 @f(float %a) {
      %whole = call i32 @llvm.fptoui.sat(float %a)
      %signs = ashr i32 %whole, 24
      %r = call i32 @llvm.amdgcn.ubfe(i32 %signs, i32 0, i32 15)
      ret i32 %r
    })",
                              {"-mcpu=gfx1030"});
  const KnownCause* known = recogniseQuickly(fault, {}, /*isReduced=*/true);
  EXPECT_EQ(known ? known->name : "", "ubfe-dropped-on-sign-bits");
  EXPECT_FALSE(recogniseQuickly(fault, {}, /*isReduced=*/false)) << "the conversion may be at fault";
}

TEST(Cause, OfAVectorIsKnownInAnAllocaThatBecomesOne) {
  EXPECT_EQ(causeIn(R"(
    define half @f(i32 %a) {
      %pair = alloca [2 x half], align 16, addrspace(5)
      %high = getelementptr half, ptr addrspace(5) %pair, i32 1
      store half -0.0, ptr addrspace(5) %high
      %chosen = getelementptr half, ptr addrspace(5) %pair, i32 %a
      %r = load half, ptr addrspace(5) %chosen
      ret half %r
    })",
                    {"-mcpu=gfx906"})
                .name,
            "packed-negative-zero-taken-as-zero");
}

TEST(Cause, IsKnownInWhatAPassMakesOfTheSource) {
  // The memset becomes a loop, and the alloca after it is then no longer in the entry block.
  EXPECT_EQ(causeIn(R"(
    define i32 @f(ptr addrspace(5) %a, i8 %b, i32 %c, i1 %d) {
      call void @llvm.memset.p5.i32(ptr addrspace(5) %a, i8 %b, i32 64, i1 false)
      %own = alloca [256 x i8], align 16, addrspace(5)
      store i32 %c, ptr addrspace(5) %own
      %either = select i1 %d, ptr addrspace(5) %a, ptr addrspace(5) %own
      %r = load i32, ptr addrspace(5) %either
      ret i32 %r
    })",
                    {"-mcpu=gfx906", "-mem-intrinsic-expand-size=16"})
                .name,
            "dynamic-alloca-address-not-unscaled");
}

TEST(Cause, IsKnownByItsInstructionWhateverIsExpandedToIt) {
  EXPECT_EQ(causeIn(R"(
    define i64 @f(i64 %a) {
      %quotient = udiv i64 %a, 1000
      %r = and i64 %quotient, 4294967295
      ret i64 %r
    })",
                    {"-mcpu=gfx1200", "-global-isel"})
                .name,
            "gisel-bfe-width-32");
}

TEST(Cause, OfATypeIsOneAcrossOperations) {
  for (const char* operation : {"fsub bfloat %a, 1.0", "fmul bfloat %a, 3.0"})
    EXPECT_EQ(causeIn(unary("bfloat", operation, "bfloat"), {"-mcpu=gfx700"}).name,
              "bfloat-result-truncated");
}

TEST(Cause, IsNotOneThatTheReleaseHasFixed) {
  const Fault fault = faultIn(unary("i48", "sext i48 %a to i64", "i64"), {"-mcpu=gfx900", "-global-isel"});
  const Trial trial(fault.input, {});
  const FaultTraits traits(fault, trial.function(), trial.compiled().listing(trial.function()));
  EXPECT_TRUE(recognise(traits, 22));
  EXPECT_FALSE(recognise(traits, 24));
  EXPECT_TRUE(traits.match("selector:gisel ir:zext|s*t !has:loop only-type:i64|i<64"));
  EXPECT_FALSE(traits.match("selector:gisel only-type:i64"));
}

TEST(Cause, IsNotAWrongSignOfZeroIfOtherNumbersFailToo) {
  const Fault fault = reduce(faultIn(R"(
    define half @f(half %a) {
      %large = fcmp oge half %a, 1.0
      %r = select i1 %large, half -1.0, half %a
      ret half %r
    })",
                                     {"-mcpu=gfx600"}),
                             {}, 10);
  const KnownCause* known = recogniseQuickly(fault, {}, /*isReduced=*/true);
  EXPECT_NE(known ? known->name : "", "min-legacy-zero-tie");
}

TEST(NormalForm, HasPlainTypesAndAdditions) {
  const Fault fault = faultIn(unary("bfloat", "fmul bfloat %a, 3.0", "bfloat"), {"-mcpu=gfx700"});
  EXPECT_THAT(normalForm(fault, {}, 10).input.ir, HasSubstr("fadd bfloat"));
  const Fault narrow = faultIn(unary("half", "fptoui half %a to i1", "i1"), {"-mcpu=gfx900"});
  EXPECT_THAT(normalForm(narrow, {}, 10).input.ir, HasSubstr("fptoui float"));
}

std::string titleFor(const Fault& fault) {
  Finding finding{.llvm = "22", .reduced = fault.input, .result = fault.result};
  blamePass(fault, {}, finding.blame);
  if (fault.result.verdict == Verdict::Crash)
    refineBlame(fault, {}, finding.blame);
  return titleOf(finding);
}

TEST(Title, SaysWhatGoesWrong) {
  EXPECT_EQ(
      titleFor(faultIn(unary("double", "call double @llvm.ceil(double %a)", "double"), {"-mcpu=gfx600"})),
      "ceil f64 gives +0.0 instead of -0.0");
  EXPECT_THAT(
      titleFor(faultIn(unary("double", "call double @llvm.sin(double %a)", "double"), {"-mcpu=gfx900"})),
      StartsWith("amdgpu-isel crashes on sin f64: Cannot select"));
  EXPECT_THAT(
      titleFor(faultIn(unary("ptr addrspace(1)", "load <7 x i16>, ptr addrspace(1) %a, align 2", "<7 x i16>"),
                       {"-mtriple=amdgcn", "-mcpu=gfx1010"})),
      HasSubstr("undefined behaviour: an access that is less aligned"));
}

TEST(Title, NamesThePassThatMadeInvalidIr) {
  EXPECT_THAT(titleFor(faultIn(R"(
    define <3 x half> @f(<2 x i32> %a, i1 %b) {
    entry:
      %narrow = trunc <2 x i32> %a to <2 x i24>
      br label %loop
    loop:
      %value = phi <2 x i24> [ %narrow, %entry ], [ %least, %loop ]
      %less = call <2 x i24> @llvm.smin(<2 x i24> %value, <2 x i24> zeroinitializer)
      %least = call <2 x i24> @llvm.smin(<2 x i24> %less, <2 x i24> splat (i24 2047))
      br i1 %b, label %loop, label %exit
    exit:
      %r = bitcast <2 x i24> %least to <3 x half>
      ret <3 x half> %r
    })",
                               {"-mcpu=gfx1030"})),
              StartsWith("amdgpu-late-codegenprepare makes invalid IR"));
}

TEST(Title, NamesThePassThatHangs) {
  Compiler compiler;
  compiler.setTimeLimit(0.5);
  const Reproducer input{R"(
    define amdgpu_kernel void @f(ptr addrspace(1) %a) {
      store <2 x i48> splat (i48 -65536), ptr addrspace(1) %a, align 16
      ret void
    })",
                         "f", LlcFlags({"-mcpu=gfx1150", "-global-isel"})};
  Finding finding{.llvm = "22", .reduced = input, .result = Trial(input, compiler).search()};
  refineBlame({input, finding.result}, compiler, finding.blame);
  EXPECT_THAT(titleOf(finding), HasSubstr("legalizer hangs on "));
}

TEST(PassNames, AreFlags) {
  for (const char* name : {"Legalizer", "legalizer"})
    EXPECT_EQ(passFlag(name), "legalizer");
  for (const char* name : {"SI Peephole SDWA", "SI Peephole SDWA (si-peephole-sdwa)"})
    EXPECT_EQ(passFlag(name), "si-peephole-sdwa");
  EXPECT_EQ(passFlag(""), "");
}

TEST(Draft, ShowsEveryLaneThatMatters) {
  const Fault fault =
      reduce(faultIn(readFile(WAVECHECK_SOURCE_DIR "/tests/cases/miscompiles/divergent-shl-add-on-salu.ll"),
                     {"-mcpu=gfx900"}),
             {}, 10);
  EXPECT_THAT(describeWitness(*fault.result.counterexample),
              AllOf(HasSubstr(" in lane 0, "), HasSubstr(" in lane 1\n")));
}

/// A kernel that passes a value between waves through LDS, and then meets the SDWA bug in a callee.
constexpr const char* exchange = R"(
  @tile = internal addrspace(3) global [128 x i16] poison
  @offset = addrspace(1) global i32 0
  define internal i32 @widen(i16 %x, i32 %y, i32 %unused) noinline {
    %noise = call i32 @llvm.bitreverse(i32 %y)
    %high = ashr i16 %x, 8
    %wide = zext i16 %high to i32
    %sum = add i32 %wide, %noise
    ret i32 %sum
  }
  define amdgpu_kernel void @f(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, i32 %n)
      "amdgpu-flat-work-group-size"="128,128" !reqd_work_group_size !{i32 128, i32 1, i32 1} {
    %id = call i32 @llvm.amdgcn.workitem.id.x()
    %from = getelementptr i16, ptr addrspace(1) %in, i32 %id
    %mine = load i16, ptr addrspace(1) %from
    %slot = getelementptr i16, ptr addrspace(3) @tile, i32 %id
    store i16 %mine, ptr addrspace(3) %slot
    fence syncscope("workgroup") release
    call void @llvm.amdgcn.s.barrier()
    fence syncscope("workgroup") acquire
    %other = xor i32 %id, 64
    %theirs = getelementptr i16, ptr addrspace(3) @tile, i32 %other
    %x = load i16, ptr addrspace(3) %theirs
    %go = icmp ne i32 %n, 0
    br i1 %go, label %work, label %done
  work:
    %y = load i32, ptr addrspace(1) @offset
    %sum = call i32 @widen(i16 %x, i32 %y, i32 %n)
    %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
    store i32 %sum, ptr addrspace(1) %to
    br label %done
  done:
    ret void
  })";

TEST(Reduce, TakesAWholeProgramToItsFault) {
  const Reduction reduced = reduce(faultIn(exchange, {"-mcpu=gfx900"}), {}, 60);
  EXPECT_FALSE(reduced.ranOutOfTime);
  EXPECT_LE(Trial(reduced.input, {}).function().getInstructionCount(), 4U) << reduced.input.ir;
  EXPECT_THAT(reduced.input.ir, AllOf(Not(HasSubstr("call")), Not(HasSubstr("@tile"))));
}

TEST(Reduce, DoesNotTradeAWrongStoreForALostRegister) {
  // As a plain function, this would also return with its helper lanes on.
  const Reduction reduced = reduce(faultIn(R"(
    define amdgpu_ps void @f(float %x, ptr addrspace(1) %out) {
      %quad = call float @llvm.amdgcn.wqm.f32(float %x)
      store float %quad, ptr addrspace(1) %out
      ret void
    })",
                                           {"-mtriple=amdgcn", "-mcpu=gfx900"}),
                                   {}, 60);
  EXPECT_EQ(reduced.result.reason, "a store that the source does not make") << reduced.input.ir;
}

TEST(Reduce, KeepsAKernelFreeOfRaces) {
  // Only a kernel has this bug, and it would show with one address for all work-items too.
  const Reduction reduced = reduce(faultIn(R"(
    define amdgpu_kernel void @f(<2 x i15> %a, ptr addrspace(1) %out) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
      %element = extractelement <2 x i15> %a, i32 1
      %wide = zext i15 %element to i32
      %old = load i32, ptr addrspace(1) %at
      %sum = add i32 %wide, %old
      store i32 %sum, ptr addrspace(1) %at
      ret void
    })",
                                           {"-mcpu=gfx900", "-amdgpu-ir-lower-kernel-arguments=0"}),
                                   {}, 60);
  EXPECT_FALSE(racesInGroup(Trial(reduced.input, {}), reduced.result)) << reduced.input.ir;
  EXPECT_TRUE(racesInGroup(Trial({R"(
    define amdgpu_kernel void @f(ptr addrspace(1) %out) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      store i32 %id, ptr addrspace(1) %out
      ret void
    })",
                                  "f", LlcFlags({"-mcpu=gfx900"})},
                                 {}),
                           {}));
}

} // namespace
} // namespace wavecheck
