#include "fuzzers/difference.h"

#include "semantics/term/floats.h"
#include "verify/core/comparison.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace wavecheck {
namespace {

/// Offers one machine function as the source of another.
class TwoMachines : public Comparison {
public:
  TwoMachines(Graph& graph, const Subject& first, const Subject& second)
      : first_(compareWithMachine(graph, first)), second_(compareWithMachine(graph, second)) {}

  const Launch& launch() const override { return second_->launch(); }
  const std::vector<Described>& arguments() const override { return second_->arguments(); }
  Outcome runSource(Effects& effects) override { return resultOnly(first_->runTarget(effects)); }
  Outcome runTarget(Effects& effects) override { return resultOnly(second_->runTarget(effects)); }

private:
  /// Any two NaNs count as equal.
  static Outcome resultOnly(Outcome outcome) {
    Described& result = outcome.result;
    for (auto [element, format] : llvm::zip(result.elements, result.formats))
      if (format)
        element = ite(isNaN({element, *format}), element | ~element, element);
    return {.result = std::move(result)};
  }

  std::unique_ptr<Comparison> first_;
  std::unique_ptr<Comparison> second_;
};

bool isDeterminate(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::ReturnInst>(instruction))
    return true;
  if (llvm::any_of(instruction.operand_values(), [](const llvm::Value* operand) {
        const auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
        return constant &&
               (llvm::isa<llvm::UndefValue>(constant) || constant->containsUndefOrPoisonElement());
      }))
    return false;
  // Rounding, flushing and the choice of NaN may all differ, so a float may only be the result itself.
  if (instruction.getType()->isFPOrFPVectorTy() && !llvm::isa<llvm::BitCastInst>(instruction) &&
      !llvm::all_of(instruction.users(), llvm::IsaPred<llvm::ReturnInst>))
    return false;
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      call && call->getCalledFunction()->isTargetIntrinsic())
    return call->doesNotAccessMemory() && !call->hasPoisonGeneratingAnnotations();
  return !instruction.mayReadOrWriteMemory() && llvm::isSafeToSpeculativelyExecute(&instruction) &&
         !llvm::canCreateUndefOrPoison(llvm::cast<llvm::Operator>(&instruction));
}

} // namespace

bool hasOneRightAnswer(const llvm::Function& function) {
  return !function.getReturnType()->isVoidTy() && llvm::all_of(llvm::instructions(function), isDeterminate);
}

LlcFlags contrastingFlags(LlcFlags flags, const llvm::Function& function, const Target& target) {
  // Before GFX8, the two selectors pass 16-bit values differently.
  const auto isNarrow = [](const llvm::Type* type) { return type->getScalarSizeInBits() < 32; };
  if (target.generation < Generation::Gfx8 && llvm::any_of(function.getFunctionType()->subtypes(), isNarrow))
    flags.set("O", flags.optLevel() == 0 ? "2" : "0");
  else if (flags.globalISel())
    flags.erase("global-isel");
  else
    flags.set("global-isel");
  return flags;
}

std::string findDifference(const Subject& first, const Subject& second, const CheckOptions& options) {
  Result result;
  try {
    Graph graph(second.target.waveSize);
    TwoMachines comparison(graph, first, second);
    result = decide(comparison, options);
  } catch (const Unsupported&) {
    return "";
  }
  if (result.verdict != Verdict::Miscompile || !result.counterexample)
    return "";
  std::string text =
      "gives " + result.counterexample->expected.hex + ", not " + result.counterexample->actual.hex + ", for";
  for (const ShownValue& argument : result.counterexample->arguments)
    text += " " + argument.name + "=" + argument.hex;
  return text;
}

} // namespace wavecheck
