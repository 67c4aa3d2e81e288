#include "verify/comparisons/mir_pairing.h"

#include "semantics/isa/memory.h"
#include "semantics/mir/function_info.h"
#include "support/errors.h"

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

class Pairer {
public:
  Pairer(const llvm::MachineFunction& before, const llvm::MachineFunction& after, unsigned waveSize,
         bool onlyVirtual)
      : waveSize_(waveSize), onlyVirtual_(onlyVirtual), exitsBefore_(instructionsThat(isExit, before)),
        exitsAfter_(instructionsThat(isExit, after)), markersAfter_(instructionsThat(isMarker, after)) {
    if (instructionsThat(isMarker, before).size() != markersAfter_.size())
      throw Unsupported("S_NOP or inline assembly with operands that the passes copied or removed");
    size_t markers = 0, exits = 0;
    forEachInstruction(before, [&](const MachineInstr& instruction) {
      if (isMarker(instruction))
        pairMarker(instruction, *markersAfter_[markers++]);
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

  void watchBoth(size_t index, const MachineOperand& operand, llvm::ArrayRef<const MachineInstr*> laterOnes) {
    pairing_.before.watches.emplace(operand.getParent(), MirProbes::Watch{index, operand});
    for (const MachineInstr* later : laterOnes)
      pairing_.after.watches.emplace(
          later, MirProbes::Watch{index, operand.getReg().isPhysical() ? operand : twinOf(operand, *later)});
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
  Instructions markersAfter_;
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
