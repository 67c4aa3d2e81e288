#include "superopt/edit/rewrite.h"

#include "semantics/isa/alu_operation.h"
#include "semantics/isa/opcode.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck::superopt {
namespace {

/// The first name that the latest generation has for it. Comparisons go by their type alone.
std::string familyOf(const Instruction& instruction, const Target& target) {
  const Definition* definition = instructionTable().find(instruction.mnemonic, target);
  if (!definition)
    return instruction.mnemonic;
  const AluOperation* operation = definition->operation.get();
  if (operation && hasTrait(instruction, {Trait::Compare})) {
    const OperandType type = operation->sources[0];
    return !formatOf(type) ? "v_cmp_int" : type == operation->sources[1] ? "v_cmp_float" : "v_cmp_class";
  }
  return unpaired(std::ranges::max_element(definition->spellings, {}, &Spelling::last)->mnemonic);
}

std::string shapeOf(const Instruction& instruction, const Target* target) {
  std::string shape = target ? familyOf(instruction, *target) : instruction.mnemonic;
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

/// One side of a change. Whether it needs moves depends on the allocation, so they are kept apart.
struct Shapes {
  Shapes(const std::vector<std::string>& sequence, const Target* target) {
    for (const std::string& text : sequence) {
      const Instruction instruction = readInstruction(text);
      const bool isMove = hasTrait(instruction, {Trait::Move}) && instruction.encoding != Encoding::Dpp &&
                          instruction.encoding != Encoding::Sdwa;
      all.push_back(shapeOf(instruction, target));
      // Some constants are shorter with their bits reversed.
      const bool isConstant = instruction.operands.size() == 2 &&
                              instruction.operands[1].kind != Operand::Kind::Register &&
                              !hasTrait(instruction, {Trait::NoResult, Trait::Accumulates, Trait::KeepsPart});
      if (!isMove && !isConstant)
        work.push_back(all.back());
      constants += int(isConstant);
    }
  }

  std::vector<std::string> all, work;
  int constants = 0;
};

std::string listOf(std::vector<std::string> shapes, bool isSet) {
  if (isSet) {
    std::ranges::sort(shapes);
    shapes.erase(llvm::unique(shapes), shapes.end());
  }
  return shapes.empty() ? "nothing" : llvm::join(shapes, ", ");
}

/// With a target it gives the pattern, and without one the title.
std::string describe(const Rewrite& rewrite, const Target* target) {
  if (rewrite.after.size() == 1 && !readInstruction(rewrite.after[0]).dual.empty())
    return "two instructions => a dual-issue pair";
  const Shapes before(rewrite.before, target), after(rewrite.after, target);
  auto list = [&](const std::vector<std::string>& shapes) { return listOf(shapes, target != nullptr); };
  if (before.work.empty() || before.work != after.work || before.all.size() <= after.all.size())
    return list(before.work.empty() ? before.all : before.work) + " => " +
           list(after.work.empty() ? after.all : after.work);
  // Only moves go.
  if (!target)
    return list(before.all) + " => " + list(after.all);
  return before.constants > after.constants ? "a constant, " + list(before.work) + " => " + list(after.work)
                                            : "an instruction, a copy => the instruction";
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
