#include "verify/comparisons/mir_pairing.h"

#include "codegen/mir/mir_interface.h"
#include "semantics/isa/memory.h"
#include "semantics/mir/function_info.h"
#include "support/errors.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

using llvm::MachineInstr;
using llvm::MachineOperand;
using Instructions = std::vector<const MachineInstr*>;

Instructions instructionsThat(bool (*qualifies)(const MachineInstr&), const llvm::MachineFunction& function) {
  Instructions found;
  forEachInstruction(function, [&](const MachineInstr& instruction) {
    if (qualifies(instruction))
      found.push_back(&instruction);
  });
  return found;
}

unsigned widthOf(const MachineOperand& operand, unsigned waveSize) {
  const llvm::MachineFunction& function = *operand.getParent()->getMF();
  return operand.getSubReg() != 0
             ? function.getSubtarget().getRegisterInfo()->getSubRegIdxSize(operand.getSubReg())
             : shapeOf(function, operand.getReg(), waveSize).width;
}

bool isValue(const MachineOperand& operand) {
  if (!operand.isReg() || !operand.getReg())
    return false;
  const llvm::MachineFunction& function = *operand.getParent()->getMF();
  return operand.getReg().isVirtual() || registerOf(function, operand.getReg()) ||
         operand.getReg() == physicalNamed(function, "SCC");
}

std::string nameOf(const MachineOperand& operand) {
  std::string name;
  const llvm::MachineFunction& function = *operand.getParent()->getMF();
  llvm::raw_string_ostream(name) << llvm::printReg(operand.getReg(),
                                                   function.getSubtarget().getRegisterInfo(),
                                                   operand.getSubReg(), &function.getRegInfo());
  return name;
}

using Block = const llvm::MachineBasicBlock*;

/// The blocks in an order that does not depend on their layout. Those that are never reached come last.
std::vector<Block> inFlowOrder(const llvm::MachineFunction& function) {
  llvm::SetVector<Block, std::vector<Block>> blocks(llvm::from_range, llvm::depth_first(&function));
  blocks.insert_range(llvm::make_pointer_range(function));
  return blocks.takeVector();
}

/// For each block in that order, the places of its successors.
std::vector<std::vector<ptrdiff_t>> flowOf(const llvm::MachineFunction& function) {
  const std::vector<Block> blocks = inFlowOrder(function);
  std::vector<std::vector<ptrdiff_t>> flow(blocks.size());
  for (auto [block, next] : llvm::zip(blocks, flow))
    for (const Block successor : block->successors())
      next.push_back(llvm::find(blocks, successor) - blocks.begin());
  return flow;
}

struct MarkedBlock {
  std::string text; ///< Its markers' operands.
  Instructions markers;
};

std::vector<MarkedBlock> markedBlocksOf(const llvm::MachineFunction& function) {
  std::vector<MarkedBlock> blocks;
  for (const Block block : inFlowOrder(function)) {
    MarkedBlock marked;
    for (const MachineInstr& instruction : llvm::make_filter_range(block->instrs(), isMarker)) {
      marked.markers.push_back(&instruction);
      for (const MachineOperand& operand : instruction.operands())
        marked.text += operand.isReg()      ? nameOf(operand) + " "
                       : operand.isImm()    ? std::to_string(operand.getImm()) + " "
                       : operand.isSymbol() ? operand.getSymbolName()
                                            : "";
    }
    if (!marked.markers.empty())
      blocks.push_back(std::move(marked));
  }
  return blocks;
}

struct MarkerTwins {
  std::map<const MachineInstr*, const MachineInstr*> later;
  bool areGuessed = false;
};

/// Passes that move blocks keep the registers' names, and those that rename registers keep the flow.
MarkerTwins pairMarkers(const llvm::MachineFunction& before, const llvm::MachineFunction& after) {
  std::array versions{markedBlocksOf(before), markedBlocksOf(after)}, sorted = versions;
  for (std::vector<MarkedBlock>& blocks : sorted)
    std::ranges::sort(blocks, {}, &MarkedBlock::text);
  const bool areKnownByText =
      std::ranges::equal(sorted[0], sorted[1], {}, &MarkedBlock::text, &MarkedBlock::text) &&
      std::ranges::adjacent_find(sorted[0], {}, &MarkedBlock::text) == sorted[0].end();
  std::array<Instructions, 2> markers;
  for (auto [blocks, all] : llvm::zip(areKnownByText ? sorted : versions, markers))
    for (const MarkedBlock& block : blocks)
      llvm::append_range(all, block.markers);
  if (markers[0].size() != markers[1].size())
    throw Unsupported("S_NOP or inline assembly with operands that the passes copied or removed");
  MarkerTwins twins{.areGuessed =
                        !areKnownByText && versions[0].size() > 1 && flowOf(before) != flowOf(after)};
  for (const auto [earlier, later] : llvm::zip(markers[0], markers[1]))
    twins.later[earlier] = later;
  return twins;
}

class Pairer {
public:
  Pairer(const llvm::MachineFunction& before, const llvm::MachineFunction& after, unsigned waveSize,
         bool onlyVirtual)
      : waveSize_(waveSize), onlyVirtual_(onlyVirtual), exitsBefore_(instructionsThat(isExit, before)),
        exitsAfter_(instructionsThat(isExit, after)) {
    const MarkerTwins markers = pairMarkers(before, after);
    size_t exits = 0;
    forEachInstruction(before, [&](const MachineInstr& instruction) {
      if (isMarker(instruction))
        pairMarker(instruction, *markers.later.at(&instruction));
      else if (isExit(instruction))
        pairExit(instruction, exits++);
    });
    pairing_.before.watchCount = pairing_.after.watchCount = pairing_.values.size();
  }

  MirPairing take() { return std::move(pairing_); }

private:
  bool isWatched(const MachineOperand& operand) const {
    return isValue(operand) &&
           (onlyVirtual_ ? operand.getReg().isVirtual() : operand.isUse() && !operand.isUndef());
  }

  /// The operand in the same place, which passes may have renamed.
  const MachineOperand& twinOf(const MachineOperand& operand, const MachineInstr& later) const {
    const unsigned index = operand.getOperandNo();
    if (index >= later.getNumOperands() || !isValue(later.getOperand(index)) ||
        later.getOperand(index).isDef() != operand.isDef() ||
        (!onlyVirtual_ && widthOf(later.getOperand(index), waveSize_) != widthOf(operand, waveSize_)))
      throw Unsupported("pass that changes the values a function hands on");
    return later.getOperand(index);
  }

  void watchBoth(size_t index, const MachineOperand& operand, llvm::ArrayRef<const MachineInstr*> laterOnes,
                 bool isOfOneVisit = false) {
    pairing_.before.watches.emplace(operand.getParent(), MirProbes::Watch{index, operand, isOfOneVisit});
    for (const MachineInstr* later : laterOnes)
      pairing_.after.watches.emplace(
          later, MirProbes::Watch{index, operand.getReg().isPhysical() ? operand : twinOf(operand, *later),
                                  isOfOneVisit});
  }

  size_t addValue(const MachineOperand& operand) {
    pairing_.values.push_back({nameOf(operand), &operand});
    return pairing_.values.size() - 1;
  }

  void pairMarker(const MachineInstr& earlier, const MachineInstr& later) {
    for (const MachineOperand& operand : earlier.operands()) {
      if (isValue(operand) && operand.isDef()) {
        if (onlyVirtual_)
          throw Unsupported("a register that S_NOP defines in generic MIR");
        const MachineOperand& twin = twinOf(operand, later);
        pairing_.before.inputs[&operand] = pairing_.after.inputs[&twin] =
            nameOf(operand) + "#" + std::to_string(pairing_.before.inputs.size());
      } else if (isWatched(operand)) {
        watchBoth(addValue(operand), operand, &later);
        if (!onlyVirtual_ && isInLoop(*earlier.getParent())) {
          watchBoth(addValue(operand), operand, &later, /*isOfOneVisit=*/true);
          pairing_.values.back().name += " on one visit";
        }
      }
    }
  }

  /// Passes copy, merge and reorder exits, so a value is what any exit hands on in one place.
  void pairExit(const MachineInstr& exit, size_t rank) {
    if (onlyVirtual_ && exitsBefore_.size() != exitsAfter_.size())
      throw Unsupported("pass that changes the values a function hands on");
    for (const MachineOperand& operand : exit.operands()) {
      if (!isWatched(operand))
        continue;
      if (onlyVirtual_) {
        watchBoth(addValue(operand), operand, exitsAfter_[rank]);
        continue;
      }
      const bool isPhysical = operand.getReg().isPhysical();
      const unsigned width = widthOf(operand, waveSize_);
      const auto [entry, isNew] = results_.try_emplace(
          {isPhysical ? operand.getReg().id() : operand.getOperandNo(), isPhysical ? 0 : width});
      Instructions laterOnes;
      if (isNew) {
        entry->second = addValue(operand);
        llvm::copy_if(exitsAfter_, std::back_inserter(laterOnes), [&](const MachineInstr* later) {
          const unsigned index = operand.getOperandNo();
          return isPhysical || (index < later->getNumOperands() && isValue(later->getOperand(index)) &&
                                widthOf(later->getOperand(index), waveSize_) == width);
        });
        if (isPhysical)
          laterOnes.push_back(nullptr); // A shader's return to its epilog ends as nothing at all.
        if (laterOnes.empty())
          throw Unsupported("pass that changes the values a function hands on");
      }
      watchBoth(entry->second, operand, laterOnes);
    }
  }

  unsigned waveSize_;
  bool onlyVirtual_;
  Instructions exitsBefore_;
  Instructions exitsAfter_;
  std::map<std::pair<unsigned, unsigned>, size_t> results_;
  MirPairing pairing_;
};

} // namespace

void MirPairing::addResult(const llvm::MachineFunction& first, const llvm::MachineFunction& second,
                           llvm::MCRegister reg) {
  for (auto [function, probes] : {std::pair(&first, &before), std::pair(&second, &after)}) {
    Instructions ends = instructionsThat(isExit, *function);
    ends.push_back(nullptr);
    for (const MachineInstr* end : ends)
      probes->watches.emplace(end, MirProbes::Watch{values.size(), llvm::Register(reg)});
    ++probes->watchCount;
  }
  values.push_back({"$" + llvm::StringRef(first.getSubtarget().getRegisterInfo()->getName(reg)).lower()});
}

MirPairing pairOperands(const llvm::MachineFunction& before, const llvm::MachineFunction& after,
                        unsigned waveSize, bool onlyVirtual) {
  return Pairer(before, after, waveSize, onlyVirtual).take();
}

bool markersAreGuessed(const llvm::MachineFunction& before, const llvm::MachineFunction& after) {
  return pairMarkers(before, after).areGuessed;
}

llvm::DenseMap<llvm::Register, std::string> stableNames(const llvm::MachineFunction& function) {
  const llvm::MachineRegisterInfo& registers = function.getRegInfo();
  llvm::DenseMap<llvm::Register, std::string> names;
  for (unsigned index = 0, unnamed = 0; index < registers.getNumVirtRegs(); ++index) {
    const llvm::Register reg = llvm::Register::index2VirtReg(index);
    const llvm::StringRef own = registers.getVRegName(reg);
    names[reg] = "%" + (own.empty() ? std::to_string(unnamed++) : own.str());
  }
  for (int index = 0; index < function.getFrameInfo().getObjectIndexEnd(); ++index)
    names[llvm::Register::index2StackSlot(index)] = "%stack." + std::to_string(index);
  return names;
}

std::string unwrittenInput(const std::string& holder, unsigned word, Scope scope) {
  return "undef " + holder + (scope == Scope::Lane ? ".v" : ".s") + std::to_string(word);
}

MirInputs inputsOfChecked(Graph& graph, const llvm::MachineFunction& function,
                          std::function<Term(int)> frameAddress) {
  return {.unwritten =
              [&graph, names = stableNames(function)](llvm::Register holder, unsigned word, Scope scope) {
                const std::string name =
                    names.contains(holder) ? names.at(holder) : "phi" + std::to_string(holder.id());
                return graph.input(unwrittenInput(name, word, scope), 32, scope, {Hint::Kind::Integer});
              },
          .open = [&graph](unsigned width, Scope scope) { return graph.junk(width, scope); },
          .frameAddress = std::move(frameAddress)};
}

MirLines::MirLines(const TargetMir& code) {
  const llvm::MachineFunction& function = code.layout().function();
  llvm::ModuleSlotTracker slots(function.getFunction().getParent(), /*ShouldInitializeAllMetadata=*/false);
  slots.incorporateFunction(function.getFunction());
  const llvm::MachineBasicBlock* block = nullptr;
  for (const MachineInstr* instruction : code.instructions()) {
    llvm::raw_string_ostream out(texts_.emplace_back());
    instruction->print(out, slots, /*IsStandalone=*/false, /*SkipOpers=*/false, /*SkipDebugLoc=*/true,
                       /*AddNewLine=*/false, function.getSubtarget().getInstrInfo());
    lines_.push_back(
        {unsigned(lines_.size() + 1), texts_.back(),
         std::exchange(block, instruction->getParent()) != instruction->getParent(),
         instruction->mayStore() && !instruction->memoperands_empty() && !isSpill(*instruction)});
  }
}

void provideScratch(const llvm::MachineFunction& function, Wave& entry) {
  bool isPrivate = function.getFrameInfo().hasStackObjects();
  forEachInstruction(function, [&](const MachineInstr& instruction) {
    for (const llvm::MachineMemOperand* access : instruction.memoperands())
      isPrivate |= access->getAddrSpace() == llvm::AMDGPUAS::PRIVATE_ADDRESS;
  });
  if (!isPrivate || !ir::scalesStackPointer(entry.target()))
    return;
  ir::FunctionInfo info = ir::infoOf(function);
  for (const std::string& name : {info.scratchDescriptor, info.arguments["privateSegmentBuffer"].registers})
    if (const std::optional<Register> reg = registerNamed(llvm::StringRef(name).upper());
        reg && reg->count == 4)
      entry.set(*reg, scratchDescriptor(entry.graph()));
}

} // namespace wavecheck
