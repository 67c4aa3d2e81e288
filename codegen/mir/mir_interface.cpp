#include "codegen/mir/mir_interface.h"

#include "codegen/mir/mir_registers.h"
#include "support/errors.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace wavecheck {
namespace {

using llvm::MachineInstr;
using llvm::StringRef;

/// The single registers of a name. SCC and MODE have none.
std::vector<Register> registersNamed(StringRef name) {
  std::vector<Register> registers;
  if (const std::optional<Register> reg = registerNamed(name); reg && reg->file != RegisterFile::Null)
    for (unsigned word = 0; word < reg->count; ++word)
      registers.push_back({reg->file, reg->index + word, 1, reg->half});
  return registers;
}

void addUnique(std::vector<Register>& list, const std::vector<Register>& registers) {
  for (const Register& reg : registers)
    if (!llvm::is_contained(list, reg))
      list.push_back(reg);
}

/// Tests keep values alive by naming them on an instruction that does nothing with them.
bool marksResults(const MachineInstr& instruction) {
  return instruction.isReturn() || opcodeName(instruction) == "S_NOP";
}

uint32_t promisesOf(const MachineInstr& instruction) {
  return instruction.getFlags() &
         (MachineInstr::FmNoNans | MachineInstr::FmNoInfs | MachineInstr::FmNsz | MachineInstr::FmArcp |
          MachineInstr::FmContract | MachineInstr::FmAfn | MachineInstr::FmReassoc | MachineInstr::NoUWrap |
          MachineInstr::NoSWrap | MachineInstr::IsExact | MachineInstr::Disjoint);
}

/// The instructions with flags that no run checks, each without its encoding.
std::multiset<std::pair<StringRef, uint32_t>> uncheckedPromisesOf(const llvm::MachineFunction& function) {
  std::multiset<std::pair<StringRef, uint32_t>> promises;
  forEachInstruction(function, [&](const MachineInstr& instruction) {
    if (promisesOf(instruction) != 0 && !isSumOrUnion(instruction))
      promises.emplace(opcodeName(instruction).split("_e").first, promisesOf(instruction));
  });
  return promises;
}

std::string hiddenFreedomIn(const MachineInstr& instruction) {
  // The backend keeps some vector registers for its own use, whatever a test says is in them.
  const auto isReserved = [&](const llvm::MachineOperand& operand) {
    const llvm::MachineFunction& function = *instruction.getMF();
    const std::optional<Register> reg =
        operand.getReg().isPhysical() ? registerOf(function, operand.getReg()) : std::nullopt;
    return reg && reg->file == RegisterFile::Vgpr && function.getRegInfo().isReserved(operand.getReg());
  };
  if (marksResults(instruction) && llvm::any_of(instruction.all_uses(), isReserved))
    return "a reserved register";
  if (instruction.isLifetimeMarker())
    return opcodeName(instruction).str();
  // SelectionDAG means a whole lane mask by it, and later passes one bit.
  const llvm::MCRegister scc = physicalNamed(*instruction.getMF(), "SCC");
  if (instruction.isCopy() &&
      (instruction.getOperand(0).getReg() == scc || instruction.getOperand(1).getReg() == scc))
    return "what a copy of SCC means";
  return {};
}

std::string freedomIn(const MachineInstr& instruction) {
  const auto isUndef = [](const llvm::MachineOperand& operand) { return operand.isUndef(); };
  if (!marksResults(instruction) && llvm::any_of(instruction.all_uses(), isUndef))
    return "an undef operand";
  // Passes take a memory operand's word for what may alias.
  if (instruction.mayStore() && !instruction.memoperands_empty() &&
      !opcodeName(instruction).starts_with("SI_SPILL_"))
    return "what memory operands promise";
  if (instruction.isImplicitDef() || instruction.isKill())
    return opcodeName(instruction).str();
  return promisesOf(instruction) != 0 ? "an instruction's flags" : hiddenFreedomIn(instruction);
}

std::string lastFreedomOf(const llvm::MachineFunction& function, std::string (*find)(const MachineInstr&)) {
  std::string freedom;
  forEachInstruction(function, [&](const MachineInstr& instruction) {
    if (std::string own = find(instruction); !own.empty())
      freedom = std::move(own);
  });
  for (const llvm::Attribute& attribute : function.getFunction().getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() && attribute.getKindAsString().ends_with("-fp-math") &&
        attribute.getValueAsString() == "true")
      freedom = attribute.getKindAsString().str();
  return freedom;
}

class InterfaceReader {
public:
  explicit InterfaceReader(const llvm::MachineFunction& function)
      : function_(function), registers_(*function.getSubtarget().getRegisterInfo()) {}

  MirInterface read(StringRef yaml) {
    if (function_.empty())
      throw Unsupported("a function with no block");
    for (const auto& liveIn : function_.front().liveins_dbg())
      addUnique(result_.liveIns, registersNamed(registers_.getName(liveIn.PhysReg)));
    readResults();
    readMode(yaml);
    forEachOperand(function_, [](const llvm::MachineOperand& operand) {
      if (operand.isFI())
        throw Unsupported("a frame index");
    });
    result_.freedom = freedomOf(function_);
    return std::move(result_);
  }

private:
  /// Registers that are used from here to the end of the block, where no instruction changes any.
  std::set<unsigned> resultsOf(const llvm::MachineBasicBlock& block) const {
    std::set<unsigned> used;
    bool atEnd = block.succ_empty();
    for (const MachineInstr& instruction : llvm::reverse(block.instrs())) {
      if (!marksResults(instruction)) {
        atEnd = atEnd && instruction.isMetaInstruction();
        continue;
      }
      for (const llvm::MachineOperand& operand : instruction.operands()) {
        if (!operand.isReg() || !operand.getReg() || operand.isUndef())
          continue;
        if (operand.isDef() || !atEnd)
          throw Unsupported("a register that S_NOP uses or defines in mid-function");
        used.insert(operand.getReg().id());
      }
    }
    return used;
  }

  void readResults() {
    std::optional<std::set<unsigned>> common;
    for (const llvm::MachineBasicBlock& block : function_) {
      std::set<unsigned> used = resultsOf(block);
      if (!block.succ_empty())
        continue;
      if (common && *common != used)
        throw Unsupported("exits with different results");
      common = std::move(used);
    }
    for (unsigned reg : common.value_or(std::set<unsigned>())) {
      StringRef name = registers_.getName(reg);
      std::vector<Register> named = registersNamed(name);
      if (named.empty() && name != "SCC")
        throw Unsupported("a result in $" + name.lower());
      result_.sccIsResult |= name == "SCC";
      addUnique(result_.results, named);
    }
  }

  /// The class that holds the mode is private to the backend, but its YAML form is not.
  void readMode(StringRef yaml) {
    auto isOn = [&](StringRef key) {
      return !yaml.split((" " + key + ":").str()).second.ltrim().starts_with("false");
    };
    result_.ieeeMode = isOn("ieee");
    result_.dx10Clamp = isOn("dx10-clamp");
    result_.floatMode = isOn("fp32-input-denormals") << 4 | isOn("fp32-output-denormals") << 5 |
                        isOn("fp64-fp16-input-denormals") << 6 | isOn("fp64-fp16-output-denormals") << 7;
  }

  const llvm::MachineFunction& function_;
  const llvm::TargetRegisterInfo& registers_;
  MirInterface result_;
};

} // namespace

MirStage stageOf(const llvm::MachineFunction& function) {
  const llvm::MachineRegisterInfo& info = function.getRegInfo();
  MirStage stage = MirStage::Allocated;
  for (const llvm::MachineBasicBlock& block : function)
    for (const MachineInstr& instruction : block.instrs()) {
      if (instruction.isPreISelOpcode())
        return MirStage::Generic;
      for (const llvm::MachineOperand& operand : instruction.operands()) {
        if (!operand.isReg() || !operand.getReg().isVirtual())
          continue;
        if (!info.getRegClassOrNull(operand.getReg()))
          return MirStage::Generic;
        stage = MirStage::Virtual;
      }
    }
  return stage;
}

std::string freedomOf(const llvm::MachineFunction& function) { return lastFreedomOf(function, freedomIn); }

std::string hiddenFreedomOf(const llvm::MachineFunction& before, const llvm::MachineFunction& after) {
  return std::ranges::includes(uncheckedPromisesOf(after), uncheckedPromisesOf(before))
             ? lastFreedomOf(before, hiddenFreedomIn)
             : "an instruction's flags";
}

bool isSumOrUnion(const MachineInstr& instruction) {
  static const llvm::Regex names("^[SV]_(ADD(_CO)?_[UI]|OR_B)(32|64)(_e32|_e64|_PSEUDO)?$");
  return names.match(opcodeName(instruction));
}

bool isInLoop(const llvm::MachineBasicBlock& block) {
  return llvm::any_of(llvm::depth_first(&block),
                      [&](const llvm::MachineBasicBlock* reached) { return reached->isSuccessor(&block); });
}

std::vector<bool> flatAccessesOf(const llvm::MachineFunction& function) {
  auto isGlobal = [](const llvm::MachineMemOperand* operand) {
    return operand->getAddrSpace() != llvm::AMDGPUAS::FLAT_ADDRESS &&
           operand->getAddrSpace() != llvm::AMDGPUAS::LOCAL_ADDRESS;
  };
  std::vector<bool> reachesLds;
  for (const llvm::MachineBasicBlock& block : function)
    for (const MachineInstr& instruction : block.instrs())
      if (function.getSubtarget().getInstrInfo()->getName(instruction.getOpcode()).starts_with("FLAT_"))
        reachesLds.push_back(instruction.memoperands_empty() ||
                             !llvm::all_of(instruction.memoperands(), isGlobal));
  return reachesLds;
}

const llvm::Function& irFunctionOf(const llvm::MachineFunction& function) { return function.getFunction(); }

MirInterface describeInterface(const MirFile& file, const llvm::MachineFunction& function) {
  return InterfaceReader(function).read(file.print(function));
}

} // namespace wavecheck
