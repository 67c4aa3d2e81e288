#include "fuzzers/programs/program.h"

#include "fuzzers/programs/writer.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace wavecheck::programs {
namespace {

using Kind = Unit::Kind;

void chooseKind(Unit& unit, Dice& dice) {
  // Processors with matrix units cannot export.
  if (unit.target.os == OperatingSystem::Pal && unit.target.has("mai-insts"))
    unit.kind = dice.pick({Kind::Function, Kind::ComputeShader});
  else if (unit.target.os == OperatingSystem::Pal)
    unit.kind = dice.pick(
        {Kind::Function, Kind::ComputeShader, Kind::VertexShader, Kind::PixelShader, Kind::PixelShader});
  else
    unit.kind = dice.coin() ? Kind::Function : Kind::Kernel;
  unit.isGraphics = unit.target.os == OperatingSystem::Pal;
  unit.groupSize = unit.target.waveSize * (unit.kind == Kind::Kernel ? dice.pick({1, 2, 2}) : 1);
  // Offsets at the edges of the instructions' fields.
  unit.rowsOffset = dice.pick({0, 0, 0, 0, 2016, 4064, 8160, 65504, 1 << 20, 1 << 23});
}

void makeSsa(llvm::Function& function) {
  std::vector<llvm::AllocaInst*> slots;
  for (llvm::Instruction& instruction : function.getEntryBlock())
    if (instruction.getName().starts_with("Slot"))
      slots.push_back(llvm::cast<llvm::AllocaInst>(&instruction));
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(slots, dominators);
  for (llvm::BasicBlock& block : llvm::reverse(function)) {
    block.setName("");
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::reverse(block))) {
      instruction.setName("");
      const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      if ((step && step->hasAllZeroIndices()) ||
          (llvm::isa<llvm::BitCastInst>(instruction) &&
           instruction.getOperand(0)->getType() == instruction.getType()))
        instruction.replaceAllUsesWith(instruction.getOperand(0));
      if (llvm::isInstructionTriviallyDead(&instruction))
        instruction.eraseFromParent();
    }
  }
  for (llvm::Argument& argument : function.args())
    argument.setName("");
}

} // namespace

std::unique_ptr<llvm::Module> writeProgram(Recipe& recipe, const Target& target, const Growth& growth,
                                           llvm::LLVMContext& context) {
  // Each program draws on a few families, so that one fault does not spoil all, and the rare get together.
  std::vector<unsigned> emphasis(families().size());
  for (size_t family = 0; family < emphasis.size(); ++family)
    emphasis[family] = family < 2 ? growth.dice.pick({1, 1, 2}) : growth.dice.pick({0, 0, 0, 1, 3});
  const auto weightOf = [&](const Construct& construct, size_t family) {
    const unsigned weight = emphasis[family] * construct.weight;
    return weight == 0 ? 0 : weight * (growth.percentFor ? growth.percentFor(construct) : 100);
  };
  Unit unit{.target = target, .growth = growth.dice, .weightOf = weightOf, .spareSteps = growth.steps};
  Dice dice(recipe.seed);
  chooseKind(unit, dice);
  Writer writer(unit, nullptr, dice.below(UINT32_MAX));
  writer.writeBody(recipe.body);
  writer.finish("@f");
  recipe.traits = std::move(unit.traits);

  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(unit.globals, error, context);
  if (!module)
    throw std::logic_error("the program " + recipe.text() + " is not valid: " + error.getMessage().str() +
                           ": " + error.getLineContents().str());
  for (llvm::Function& function : module->getFunctionDefs())
    makeSsa(function);
  return module;
}

} // namespace wavecheck::programs
