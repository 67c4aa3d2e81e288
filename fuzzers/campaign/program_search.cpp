#include "fuzzers/campaign/program_search.h"

#include "fuzzers/ir_text.h"
#include "fuzzers/programs/construct.h"
#include "fuzzers/programs/program.h"
#include "reports/trial.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

using programs::Recipe;

constexpr unsigned instructionsInModule = 1200;
constexpr unsigned largestProgram = 400;
constexpr unsigned mutantPercent = 45;
constexpr size_t mostParents = 1024;
constexpr unsigned candidatesForParent = 4;
constexpr size_t mostFailures = 32;
constexpr size_t mostCores = 2048;

/// Failures of one kind may stand for each other while a program shrinks.
std::string kindOf(const Examined& examined, const LlcFlags& flags) {
  const bool isWait = examined.reason.starts_with("missing wait");
  const std::string how = examined.verdict == Verdict::Crash ? crashSignature(examined.reason)
                          : isWait                           ? "wait"
                                                             : examined.hazard;
  return how + flags.value("passes") + (flags.globalISel() ? " global-isel" : "");
}

/// The trait that every program has.
const std::vector<std::string> anyProgram{"program"};

} // namespace

double ProgramSearch::promiseOf(const Parent& parent) const {
  constexpr double fixedCost = 200;
  return board_.rarityOf(parent.features) / (fixedCost + static_cast<double>(parent.features.size()));
}

const ProgramSearch::Parent& ProgramSearch::chooseParent(Dice& dice) const {
  std::array<const Parent*, candidatesForParent> candidates{};
  for (const Parent*& candidate : candidates)
    candidate = &dice.among(parents_);
  return *std::ranges::max(candidates, {}, [&](const Parent* each) { return promiseOf(*each); });
}

std::optional<LlcFlags> ProgramSearch::promisingFlags(Dice& dice) const {
  return parents_.empty() ? std::nullopt : std::optional(chooseParent(dice).flags);
}

void ProgramSearch::addParent(const FuzzInput& entry, std::vector<Feature> features, Dice& dice) {
  std::optional<Recipe> recipe = Recipe::read(entry.note("recipe"));
  if (!recipe || !feedback_)
    return;
  Parent parent{std::move(*recipe), entry.flags, std::move(features)};
  if (parents_.size() < mostParents)
    return parents_.push_back(std::move(parent));
  Parent& first = parents_[dice.below(mostParents)];
  Parent& second = parents_[dice.below(mostParents)];
  (promiseOf(first) < promiseOf(second) ? first : second) = std::move(parent);
}

std::map<std::string, Recipe> ProgramSearch::breed(llvm::Module& module, const Target& target, Dice& dice,
                                                   unsigned scale) const {
  llvm::DenseMap<const programs::Construct*, unsigned> percents;
  const auto percentFor = [&](const programs::Construct& construct) {
    const auto [entry, isNew] = percents.try_emplace(&construct);
    if (isNew)
      entry->second = avoidance_.percentToKeep({construct.name.str()}, target);
    return entry->second;
  };
  std::map<std::string, Recipe> recipes;
  for (unsigned size = 0; size < scale * instructionsInModule; ++size) {
    const bool isMutant = !parents_.empty() && dice.percent(mutantPercent);
    Recipe recipe = isMutant ? mutated(chooseParent(dice).recipe, dice.among(parents_).recipe, dice)
                             : Recipe::fresh(dice);
    const std::unique_ptr<llvm::Module> program = writeProgram(
        recipe, target, {dice, isMutant ? 3 : dice.pick({3U, 6U, 6U, 12U}), percentFor}, module.getContext());
    const unsigned instructions = program->getInstructionCount();
    // Traits follow from seeds, so a program is thrown away where a construct would not have been chosen.
    const unsigned percent = 100 *
                             avoidance_.percentToKeep({recipe.traits.begin(), recipe.traits.end()}, target) /
                             avoidance_.percentToKeep(anyProgram, target);
    if (recipe.body.empty() || instructions > largestProgram || !dice.percent(percent))
      continue;
    size += instructions;
    const std::string name = "f" + std::to_string(recipes.size());
    nameWithDependents(copyFunction(*program->getFunction("f"), module), name);
    recipes.emplace(name, std::move(recipe));
  }
  return recipes;
}

void ProgramSearch::record(const Recipe& recipe, const LlcFlags& flags, const Target& target,
                           const Examined& examined) {
  if (feedback_ && !flags.has("passes"))
    for (const auto& names : {recipe.constructs(), {recipe.traits.begin(), recipe.traits.end()}, anyProgram})
      avoidance_.record(names, target, examined.passed());
  if (!examined.isFault())
    return;
  failures_.push_back({recipe, flags, examined});
  if (failures_.size() > mostFailures)
    failures_.erase(std::ranges::max_element(failures_, {}, [&](const Failure& each) {
      return std::pair(familiarityOf(each), each.examined.machineInstructions);
    }));
}

unsigned ProgramSearch::familiarityOf(const Failure& failure) const {
  const std::string kind = kindOf(failure.examined, failure.flags);
  const std::vector<std::string> constructs = failure.recipe.constructs();
  // A rule or a crash is told by its words, so its constructs need not match.
  const bool isNamed = failure.examined.verdict == Verdict::Crash || !failure.examined.hazard.empty();
  unsigned familiarity = 0;
  for (auto core = cores_.lower_bound({kind, {}}); core != cores_.end() && core->first.first == kind; ++core)
    familiarity += isNamed || std::ranges::includes(constructs, core->first.second) ? core->second : 0;
  return familiarity;
}

const ProgramSearch::Failure& ProgramSearch::next() const {
  return *std::ranges::min_element(
      failures_, {}, [&](const Failure& each) { return std::pair(familiarityOf(each), each.recipe.size()); });
}

std::optional<ProgramSearch::Failure>
ProgramSearch::shrinkNext(Examiner& examiner, const Configurations& configurations, uint64_t inputs) {
  const auto chosen = failures_.begin() + (&next() - failures_.data());
  Failure best = std::move(*chosen);
  failures_.erase(chosen);
  const Target target = configurations.targetOf(best.flags);
  const std::string kind = kindOf(best.examined, best.flags);
  const auto fails = [&](Recipe& recipe) {
    llvm::LLVMContext context;
    Dice unused(0);
    const std::unique_ptr<llvm::Module> module = writeProgram(recipe, target, {unused}, context);
    llvm::Function& function = *module->getFunction("f");
    keepOnly(*module, &function);
    const std::vector<Examined> results = examiner.examine(*module, best.flags, {.inputs = inputs});
    if (results.empty() || results[0].verdict != best.examined.verdict ||
        kindOf(results[0], best.flags) != kind)
      return false;
    best.examined = results[0];
    best.ir = printAlone(function);
    return true;
  };
  if (!fails(best.recipe))
    return std::nullopt;
  // Each try at a hang takes the whole time limit.
  if (!llvm::StringRef(best.examined.reason).contains("in time"))
    best.recipe = shrunk(best.recipe, fails);
  if (feedback_ && cores_.size() < mostCores)
    ++cores_[{kind, best.recipe.constructs()}];
  return best;
}

} // namespace wavecheck
