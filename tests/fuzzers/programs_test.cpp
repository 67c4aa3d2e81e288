#include "fuzzers/campaign/program_search.h"
#include "fuzzers/ir_text.h"
#include "fuzzers/knobs.h"
#include "fuzzers/programs/construct.h"
#include "fuzzers/programs/program.h"

#include <gmock/gmock.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FormatVariadic.h>

namespace wavecheck::programs {
namespace {

using testing::Contains;
using testing::IsEmpty;

constexpr uint64_t fewInputs = 256;

const Configurations anyConfiguration({}, linkedRelease);

LlcFlags flagsFor(const std::string& processor, const std::string& system = "amdhsa") {
  return LlcFlags({"-mtriple=amdgcn-amd-" + system, "-mcpu=" + processor, "-O2"});
}

std::string textOf(Recipe& recipe, const Target& target, Dice& dice, unsigned steps) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = writeProgram(recipe, target, {dice, steps}, context);
  EXPECT_FALSE(llvm::verifyModule(*module, &llvm::errs())) << recipe.text();
  return printModule(*module);
}

TEST(Programs, AreValidAndFollowFromTheirRecipes) {
  Dice dice(1);
  for (int family = 0; family < 60; ++family) {
    const Target target = anyConfiguration.targetOf(anyConfiguration.draw(dice, /*palPercent=*/30));
    Recipe recipe = Recipe::fresh(dice);
    for (int generation = 0; generation < 3; ++generation) {
      const std::string text = textOf(recipe, target, dice, 8);
      std::optional<Recipe> read = Recipe::read(recipe.text());
      ASSERT_TRUE(read) << recipe.text();
      ASSERT_EQ(textOf(*read, target, dice, 0), text) << recipe.text();
      recipe = mutated(recipe, *read, dice);
    }
  }
  for (const char* broken : {"", "7 if", "7 if:1(", "7 if:1)"})
    EXPECT_FALSE(Recipe::read(broken)) << broken;
}

/// A program that is judged has a meaning, inputs without undefined behaviour, and stores that ran.
TEST(Programs, OfEachConstructAreJudged) {
  std::set<std::string> waiting;
  for (const Family family : families())
    for (const Construct& construct : family)
      ASSERT_TRUE(waiting.insert(construct.name.str()).second) << construct.name.str();
  Examiner examiner({},
                    {.check = {.prove = false, .seconds = 5}, .compileSeconds = 20, .modulesPerChild = 9});
  Dice dice(1);
  for (const LlcFlags& flags : {flagsFor("gfx1030"), flagsFor("gfx950"), flagsFor("gfx1200"),
                                flagsFor("gfx1100"), flagsFor("gfx1030", "amdpal")}) {
    const Target target = anyConfiguration.targetOf(flags);
    llvm::LLVMContext context;
    llvm::Module module("", context);
    std::vector<std::string> names;
    for (const std::string& name : waiting)
      for (int attempt = 0; attempt < 60; ++attempt) {
        Recipe recipe =
            *Recipe::read(llvm::formatv("{0} goto-end:{0}({1}:{0})", dice.below(1000000), name).str());
        const std::unique_ptr<llvm::Module> program = writeProgram(recipe, target, {dice}, context);
        if (!llvm::is_contained(recipe.constructs(), name))
          continue;
        nameWithDependents(copyFunction(*program->getFunction("f"), module), "f" + llvm::Twine(names.size()));
        names.push_back(name);
        break;
      }
    for (const Examined& examined : examiner.examine(module, flags, {.inputs = fewInputs})) {
      const std::string& name = names[std::stoul(examined.function.substr(1))];
      EXPECT_TRUE(examined.verdict != Verdict::Unsupported && examined.verdict != Verdict::Undefined)
          << name << ": " << examined.reason;
      if (examined.passed() || examined.verdict == Verdict::Miscompile)
        waiting.erase(name);
    }
  }
  EXPECT_THAT(waiting, IsEmpty());
}

TEST(Programs, MakeTheBackendSpillAndBranchFar) {
  LlcFlags flags = flagsFor("gfx908");
  flags.set("amdgpu-s-branch-bits", "6");
  flags.set("mattr", "+enable-flat-scratch");
  llvm::LLVMContext context;
  llvm::Module module("", context);
  Dice dice(1);
  for (int seed = 0; seed < 8; ++seed) {
    Recipe recipe = *Recipe::read(
        llvm::formatv("{0} sgpr-pressure:{0}(if:{0}(vgpr-pressure:{0}(clobber-sgprs:1 clobber-vgprs:2)))",
                      seed)
            .str());
    const auto program = writeProgram(recipe, anyConfiguration.targetOf(flags), {dice}, context);
    nameWithDependents(copyFunction(*program->getFunction("f"), module), "f" + llvm::Twine(seed));
  }
  std::set<std::string> mnemonics;
  for (const Examined& examined :
       Examiner({}, {.compileSeconds = 20}).examine(module, flags, {.inputs = fewInputs}))
    mnemonics.insert(examined.mnemonics.begin(), examined.mnemonics.end());
  EXPECT_THAT(mnemonics, testing::IsSupersetOf({"v_writelane_b32", "v_accvgpr_write_b32",
                                                "scratch_store_dword", "s_getpc_b64"}));
}

TEST(Recipes, ShrinkToWhatFails) {
  const Recipe recipe =
      *Recipe::read("1 load:1 if-else:2(store:3|while:4(flag:5 dpp:6) fence:7) call:8(shift:9)");
  const Recipe small = shrunk(recipe, [](const Recipe& each) {
    return each.text().find("while:4(") != std::string::npos && llvm::is_contained(each.constructs(), "dpp");
  });
  EXPECT_EQ(small.text(), "1 while:4(dpp:6)");
}

TEST(ProgramSearch, SteersAwayFromWhatKeepsFailing) {
  const std::shared_ptr<Board> board = Board::make();
  const LlcFlags flags = flagsFor("gfx900");
  const Target target = anyConfiguration.targetOf(flags);
  const auto lateFailures = [&](bool feedback) {
    ProgramSearch search(*board, feedback);
    Dice dice(1);
    unsigned failures = 0;
    for (int round = 0; round < 30; ++round) {
      llvm::LLVMContext context;
      llvm::Module module("", context);
      for (const auto& [name, recipe] : search.breed(module, target, dice)) {
        const bool fails = llvm::is_contained(recipe.constructs(), "select");
        failures += fails && round >= 10;
        search.record(recipe, flags, target, {.verdict = fails ? Verdict::Miscompile : Verdict::Tested});
      }
    }
    return failures;
  };
  EXPECT_LT(3 * lateFailures(true), lateFailures(false));
}

TEST(Knobs, LeaveAloneWhatTheUserFixed) {
  const LlcFlags fixed({"-mcpu=gfx900", "-amdgpu-s-branch-bits=9"});
  const Configurations configurations(fixed, linkedRelease);
  const Knobs knobs({}, fixed);
  Dice dice(1);
  std::set<std::string> seen;
  for (int draw = 0; draw < 200; ++draw) {
    LlcFlags flags = configurations.draw(dice);
    knobs.turn(flags, configurations.targetOf(flags), dice);
    knobs.maybeChoosePass(flags, /*forPrograms=*/true, dice);
    ASSERT_TRUE(configurations.allows(flags)) << flags.text();
    ASSERT_EQ(flags.value("amdgpu-s-branch-bits"), "9");
    ASSERT_NO_THROW(setLlvmOptions(flags));
    seen.insert(flags.features());
  }
  setLlvmOptions({});
  EXPECT_THAT(seen, Contains("+enable-flat-scratch"));
}

} // namespace
} // namespace wavecheck::programs
