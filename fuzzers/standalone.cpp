#include "fuzzers/standalone.h"

#include "fuzzers/ir_text.h"
#include "fuzzers/mutator/breed.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

/// libFuzzer keeps whole inputs here, so they hold fewer functions than a campaign's.
constexpr unsigned mostFunctions = 8;

/// libFuzzer may offer any bytes.
FuzzInput readLeniently(std::string_view text) {
  try {
    return FuzzInput::read(text);
  } catch (const InputError&) {
    return {};
  }
}

} // namespace

StandaloneTarget::StandaloneTarget(LlcFlags fixed)
    : configurations_(std::move(fixed), linkedRelease), examiner_(Compiler(), {}), seeds_(builtInSeeds()) {}

std::optional<std::vector<Feature>> StandaloneTarget::run(std::string_view text) {
  const FuzzInput input = readLeniently(text);
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = parseIfValid(input.ir, context);
  if (!module)
    return std::nullopt;
  std::vector<Feature> features;
  try {
    examiner_.examineHere(*module, input.flags, [&](const Examined& examined) {
      llvm::append_range(features, examined.features);
      if (!examined.isFault() && examined.difference.empty())
        return;
      llvm::errs() << "wavecheck: " << (examined.isFault() ? "miscompile" : "difference") << " in @"
                   << examined.function << " with " << input.flags.text() << ": "
                   << (examined.isFault() ? examined.reason : examined.difference) << '\n';
      std::abort();
    });
  } catch (const InputError& error) {
    llvm::errs() << "wavecheck: " << error.what() << '\n';
    return std::nullopt;
  }
  return features;
}

std::string StandaloneTarget::mutate(std::string_view parent, std::string_view mate, size_t sizeLimit,
                                     unsigned seed) {
  Dice dice(seed);
  const FuzzInput first = readLeniently(parent);
  const FuzzInput second = readLeniently(mate);
  FuzzInput child{.flags = configurations_.allows(first.flags) && dice.percent(70)
                               ? first.flags
                               : configurations_.draw(dice)};
  Breeding breeding{.parents = {first.ir, second.ir, dice.among(seeds_)}};
  for (breeding.functions = mostFunctions; breeding.functions > 0; breeding.functions /= 2) {
    child.ir = breed(breeding, configurations_.targetOf(child.flags), dice);
    if (std::string text = child.text(); text.size() <= sizeLimit)
      return text;
  }
  return std::string(parent);
}

} // namespace wavecheck
