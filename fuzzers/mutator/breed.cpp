#include "fuzzers/mutator/breed.h"

#include "fuzzers/ir_text.h"
#include "fuzzers/mutator/mutations.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/StructuralHash.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;
using namespace wavecheck::mutator;

namespace wavecheck {
namespace {

/// Nearly all known faults show in half as many instructions, and the cost of a function grows with its size.
constexpr unsigned largestOffspring = 32;
constexpr unsigned attemptsForEach = 10;

bool isPlainlyUndefined(const Instruction& instruction) {
  const APInt* amount = nullptr;
  if (instruction.isShift() || instruction.isIntDivRem())
    if (const auto* constant = dyn_cast<ConstantInt>(instruction.getOperand(1)))
      amount = &constant->getValue();
  return amount && (instruction.isShift() ? amount->uge(amount->getBitWidth()) : amount->isZero());
}

/// Wide divisions and conversions become loops of hundreds of instructions for each element.
bool isCostly(const Instruction& instruction) {
  const auto* vector = dyn_cast<FixedVectorType>(instruction.getType());
  const unsigned bits =
      instruction.getType()->getScalarSizeInBits() * (vector ? vector->getNumElements() : 1);
  return (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FRem) && bits > 64;
}

bool isWorthChecking(const Function& function, unsigned sizeLimit) {
  const unsigned size = function.getInstructionCount();
  return size > 1 && size <= sizeLimit && !function.arg_empty() &&
         none_of(instructions(function), isPlainlyUndefined) && none_of(instructions(function), isCostly);
}

uint64_t identityOf(const Function& function) {
  return hash_combine(StructuralHash(function, true), function.getAttributes().getRawPointer());
}

} // namespace

std::string breed(const Breeding& breeding, const Target& target, Dice& dice) {
  LLVMContext context;
  std::vector<std::unique_ptr<Module>> modules;
  std::vector<Function*> parents;
  for (const std::string_view text : breeding.parents)
    if (std::unique_ptr<Module> module = parseIfValid(text, context))
      for (Function& function : *modules.emplace_back(std::move(module)))
        if (isEntry(function) && isMovable(function))
          parents.push_back(&function);

  Module brood("", context);
  DenseSet<uint64_t> made;
  std::vector<Function*> kept;
  for (unsigned attempt = 0, size = 0; kept.size() < breeding.functions && size < breeding.instructions &&
                                       attempt < attemptsForEach * breeding.functions;
       ++attempt) {
    Function* parent = parents.empty() || dice.percent(breeding.freshPercent) ? nullptr : dice.among(parents);
    Function& child = parent ? mutateFunction(copyFunction(*parent, brood), dice.among(parents), target, dice)
                             : generateFunction(brood, target, dice);
    const unsigned sizeLimit =
        std::max(largestOffspring, parent ? parent->getInstructionCount() * 9 / 8 + 2 : 0);
    if (isWorthChecking(child, sizeLimit) && !verifyFunction(child) && suitsTarget(child, target) &&
        (!breeding.wanted || breeding.wanted(child)) && made.insert(identityOf(child)).second) {
      nameWithDependents(child, "f" + Twine(kept.size()));
      kept.push_back(&child);
      for (const Function* each : functionsOf(child))
        size += each->getInstructionCount();
    } else {
      child.eraseFromParent();
    }
  }
  keepOnly(brood, kept);
  return printPortable(brood);
}

} // namespace wavecheck
