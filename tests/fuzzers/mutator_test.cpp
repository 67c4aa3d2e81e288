#include "fuzzers/input.h"
#include "fuzzers/ir_text.h"
#include "fuzzers/mutator/breed.h"
#include "fuzzers/mutator/mutations.h"

#include <gmock/gmock.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

namespace wavecheck {
namespace {

using mutator::generateFunction;
using mutator::mutateFunction;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Target targetNamed(const char* processor) { return describeTarget("amdgcn-amd-amdhsa", processor); }

/// Several generations of offspring, one after the other.
std::string lineage(const Target& target, uint64_t seed, unsigned generations) {
  const std::vector<std::string> seeds = builtInSeeds();
  Dice dice(seed);
  std::string all;
  for (std::string last; generations > 0; --generations) {
    last = breed({.parents = {last, dice.among(seeds), dice.among(seeds)}}, target, dice);
    all += last;
  }
  return all;
}

TEST(Mutator, RepeatsWithItsSeed) {
  const Target target = targetNamed("gfx900");
  EXPECT_EQ(lineage(target, 1, 5), lineage(target, 1, 5));
  EXPECT_NE(lineage(target, 1, 5), lineage(target, 2, 5));
}

TEST(Mutator, LeavesOutTheTypesThatAReleaseLacks) {
  Target target = targetNamed("gfx900");
  EXPECT_THAT(lineage(target, 1, 150), testing::HasSubstr("bfloat"));
  target.llvmRelease = 14;
  EXPECT_THAT(lineage(target, 1, 150), Not(testing::HasSubstr("bfloat")));
}

TEST(Mutator, MakesValidFunctionsWithNoDeadValues) {
  const Target target = targetNamed("gfx1100");
  llvm::LLVMContext context;
  llvm::Module module("", context);
  Dice dice(1);
  for (int family = 0; family < 500; ++family) {
    llvm::Function& donor = generateFunction(module, target, dice);
    llvm::Function* function = &generateFunction(module, target, dice);
    for (int generation = 0; generation < 6; ++generation) {
      ASSERT_FALSE(llvm::verifyFunction(*function, &llvm::errs())) << printAlone(*function);
      for (const llvm::Instruction& instruction : llvm::instructions(*function))
        ASSERT_TRUE(!instruction.use_empty() || instruction.isTerminator() ||
                    instruction.mayHaveSideEffects())
            << printAlone(*function);
      function = &mutateFunction(*function, &donor, target, dice);
    }
  }
}

TEST(Mutator, ReachesWhatVerifySupports) {
  const std::string all = lineage(targetNamed("gfx906"), 1, 150);
  for (const char* construct : {" i48 ",
                                " i128 ",
                                "<2 x i16>",
                                "<3 x ",
                                " half ",
                                " bfloat ",
                                " double ",
                                "sadd.sat",
                                "with.overflow",
                                "llvm.fmuladd",
                                " nnan ",
                                " nsz ",
                                " contract ",
                                " nsw ",
                                " inreg ",
                                " signext ",
                                "denormal-fp-math-f32",
                                "amdgpu_kernel",
                                " phi ",
                                " switch ",
                                " load ",
                                " store ",
                                " alloca ",
                                " atomicrmw ",
                                "shufflevector",
                                "amdgcn.ubfe",
                                "amdgcn.sdot4",
                                "16777215"})
    EXPECT_NE(all.find(construct), std::string::npos) << construct;
}

TEST(Mutator, KeepsToWhatTheProcessorHas) {
  const std::string all = lineage(targetNamed("gfx600"), 1, 100);
  for (const char* construct : {"amdgcn.sdot4", "amdgcn.perm", "amdgcn.fmed3.f16", "addrspacecast"})
    EXPECT_EQ(all.find(construct), std::string::npos) << construct;
}

TEST(Mutator, CrossesParentsAndIgnoresInvalidOnes) {
  Dice dice(1);
  const std::string brood =
      breed({.parents = {"define i32 @a(i32 %x) {\n %r = mul i32 %x, 123457\n ret i32 %r\n}", "not IR",
                         "define i32 @b(i32 %x) {\n %r = xor i32 %x, 765431\n ret i32 %r\n}"},
             .functions = 200,
             .freshPercent = 0},
            targetNamed("gfx900"), dice);
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = parseIfValid(brood, context);
  ASSERT_TRUE(module);
  const std::vector<std::string> children = seedsFrom(*module);
  EXPECT_EQ(children.size(), 200);
  EXPECT_THAT(children, testing::Contains(testing::AllOf(HasSubstr("123457"), HasSubstr("765431"))));
}

TEST(Seeds, TakeWhatTheyNeedAndForgetTheProcessor) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = parseIfValid(R"(
    @g = addrspace(1) global i32 0
    define i32 @reads() memory(read) "amdgpu-no-queue-ptr" {
      %r = load i32, ptr addrspace(1) @g
      ret i32 %r
    }
    define i32 @calls(i32 %a) {
      %r = call i32 @counts(i32 %a)
      ret i32 %r
    }
    define internal i32 @counts(i32 %a) "target-cpu"="fiji" {
      %r = call i32 @llvm.ctpop.i32(i32 %a)
      ret i32 %r
    })",
                                                            context);
  const std::vector<std::string> seeds = seedsFrom(*module);
  using testing::AllOf;
  ASSERT_THAT(seeds, ElementsAre(AllOf(HasSubstr("@f.0 = addrspace(1) global"), Not(HasSubstr("attributes"))),
                                 AllOf(HasSubstr("define internal i32 @f.0("), Not(HasSubstr("fiji"))),
                                 AllOf(HasSubstr("define i32 @f("), HasSubstr("declare i32 @llvm.ctpop"))));

  Dice dice(1);
  const std::unique_ptr<llvm::Module> brood =
      parseIfValid(breed({.parents = {seeds[1]}, .freshPercent = 0}, targetNamed("gfx900"), dice), context);
  ASSERT_TRUE(brood);
  EXPECT_EQ(llvm::count_if(*brood, isEntry), Breeding().functions);
  EXPECT_GT(llvm::range_size(brood->getFunctionDefs()), Breeding().functions * 3 / 2);
}

TEST(Operations, AreNamedByKindsOfType) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = parseIfValid(R"(
    define i64 @f(i40 %a, <2 x bfloat> %b) {
      %x = sext i40 %a to i64
      %y = call <2 x bfloat> @llvm.fabs(<2 x bfloat> %b)
      ret i64 %x
    })",
                                                            context);
  EXPECT_THAT(operationsOf(*module->getFunction("f")), ElementsAre("fabs.v2bf16", "sext.i64.i<64"));
}

TEST(Operations, OnUniformPackedValuesAreEmulated) {
  llvm::LLVMContext context;
  const auto module = parseIfValid("define void @u(<2 x half> inreg %a) { ret void }\n"
                                   "define void @d(<2 x half> %a, <2 x i32> inreg %b) { ret void }",
                                   context);
  const Target target = Configurations({}, linkedRelease).targetOf(LlcFlags({"-mcpu=gfx1100"}));
  EXPECT_EQ(emulatedTypesOf(*module->getFunction("u"), target), std::vector<std::string>{"uniform-packed"});
  EXPECT_TRUE(emulatedTypesOf(*module->getFunction("d"), target).empty());
}

TEST(Input, SurvivesBeingWrittenDown) {
  const FuzzInput input{
      LlcFlags({"-mcpu=gfx900", "-trap-func=a b'c"}), "define void @f()\n", {{"reason", "a: b"}}};
  const FuzzInput read = FuzzInput::read(input.text());
  EXPECT_EQ(read.flags, input.flags);
  EXPECT_EQ(read.ir, input.ir);
  EXPECT_EQ(read.notes, input.notes);
  EXPECT_EQ(FuzzInput::read("; flags: -O0\r\n").flags.optLevel(), 0);
  EXPECT_EQ(FuzzInput::read("; a comment\n").ir, "; a comment\n");
}

TEST(Configurations, VaryOnlyWhatTheFlagsLeaveOpen) {
  const Configurations configurations(LlcFlags({"-O1", "-global-isel=0"}), 16);
  Dice dice(1);
  std::set<std::string> processors;
  for (int draw = 0; draw < 300; ++draw) {
    const LlcFlags flags = configurations.draw(dice);
    ASSERT_TRUE(configurations.allows(flags));
    ASSERT_EQ(flags.optLevel(), 1);
    ASSERT_FALSE(flags.globalISel());
    processors.insert(configurations.targetOf(flags).processor);
  }
  EXPECT_THAT(processors, testing::IsSupersetOf({"gfx600", "gfx803", "gfx906", "gfx1100"}));
  EXPECT_FALSE(processors.contains("gfx1200"));
  EXPECT_FALSE(configurations.allows(LlcFlags({"-mcpu=gfx900", "-O2", "-global-isel=0"})));
  EXPECT_FALSE(
      configurations.allows(LlcFlags({"-mcpu=gfx900", "-O1", "-global-isel=0", "-print-after-all"})));
}

TEST(Configurations, GiveGfx1250NoShadersAndNoWideWaves) {
  const auto drawsIt = [](const std::vector<std::string>& fixed, unsigned palPercent) {
    const Configurations configurations{LlcFlags(fixed), linkedRelease};
    Dice dice(1);
    return llvm::any_of(llvm::seq(300), [&](int) {
      return configurations.draw(dice, palPercent).value("mcpu") == "gfx1250";
    });
  };
  EXPECT_TRUE(drawsIt({}, 0));
  EXPECT_FALSE(drawsIt({}, 100));
  EXPECT_FALSE(drawsIt({"-mtriple=amdgcn-amd-amdpal"}, 0));
  EXPECT_FALSE(drawsIt({"-mattr=+wavefrontsize64"}, 0));
}

} // namespace
} // namespace wavecheck
