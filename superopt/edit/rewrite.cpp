#include "superopt/edit/rewrite.h"

#include "semantics/isa/opcode.h"
#include "semantics/isa/table.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck::superopt {
namespace {

/// The first name that the latest generation has for it.
std::string latestName(const std::string& mnemonic, const Target& target) {
  const Definition* definition = instructionTable().find(mnemonic, target);
  if (!definition)
    return mnemonic;
  return unpaired(std::ranges::max_element(definition->spellings, {}, &Spelling::last)->mnemonic);
}

std::string shapeOf(const Instruction& instruction, const Target* target) {
  std::string shape = target ? latestName(instruction.mnemonic, *target) : instruction.mnemonic;
  if (instruction.encoding == Encoding::Sdwa)
    shape += "_sdwa";
  if (instruction.encoding == Encoding::Dpp)
    shape += "_dpp";
  if (instruction.modifier("clamp"))
    shape += " clamp";
  if (instruction.modifier("mul") || instruction.modifier("div"))
    shape += " omod";
  return shape;
}

std::string describe(const std::vector<std::string>& sequence, const Target* target) {
  std::vector<std::string> shapes, moves;
  for (const std::string& text : sequence) {
    const Instruction instruction = readInstruction(text);
    // Whether a copy between VGPRs is needed depends on the allocation.
    const bool copies = hasTrait(instruction, {Trait::Move}) && instruction.encoding != Encoding::Dpp &&
                        isVector(instruction.operands.back().reg);
    (movesConstant(instruction) || copies ? moves : shapes).push_back(shapeOf(instruction, target));
  }
  if (shapes.empty())
    shapes = std::move(moves);
  if (target) {
    std::ranges::sort(shapes);
    shapes.erase(llvm::unique(shapes), shapes.end());
  }
  return shapes.empty() ? "nothing" : llvm::join(shapes, ", ");
}

std::string describe(const Rewrite& rewrite, const Target* target) {
  if (rewrite.after.size() == 1 && !readInstruction(rewrite.after[0]).dual.empty())
    return "two instructions => a dual-issue pair";
  return describe(rewrite.before, target) + " => " + describe(rewrite.after, target);
}

} // namespace

bool movesConstant(const Instruction& instruction) {
  return hasTrait(instruction, {Trait::Move}) && instruction.dual.empty() &&
         instruction.operands.back().kind != Operand::Kind::Register;
}

void namePattern(Rewrite& rewrite, const Target& target) {
  rewrite.pattern = describe(rewrite, &target);
  rewrite.title = describe(rewrite, nullptr);
}

} // namespace wavecheck::superopt
