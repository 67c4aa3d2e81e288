#include "semantics/mir/generic.h"

#include "codegen/mir/mir_interface.h"
#include "semantics/ir/function_rules.h"
#include "semantics/ir/memory.h"
#include "semantics/mir/generic_operation.h"
#include "semantics/mir/opcodes.h"
#include "semantics/state/flow.h"
#include "support/errors.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/Constants.h>

namespace wavecheck::ir {
namespace {

using llvm::MachineInstr;
using llvm::MachineOperand;

constexpr std::array returns{"S_ENDPGM", "SI_RETURN", "SI_RETURN_TO_EPILOG", "S_SETPC_B64_return"};
constexpr std::array moves{"COPY",          "S_MOV_B32",      "S_MOV_B64",
                           "G_FRAME_INDEX", "G_GLOBAL_VALUE", "SI_PC_ADD_REL_OFFSET"};
constexpr std::array modeChanges{"S_DENORM_MODE", "S_SETREG_IMM32_B32"};
constexpr std::array branches{"G_BR", "G_BRCOND", "SI_IF", "SI_ELSE", "SI_LOOP"};

llvm::APInt plainUndefBits(const Undefs& undefs, Term bits) {
  if (bits.is(Op::Concat))
    return plainUndefBits(undefs, bits[0]).concat(plainUndefBits(undefs, bits[1]));
  const bool isUndef = undefs.isUndef(bits.is(Op::Extract) ? bits[0] : bits);
  return isUndef ? llvm::APInt::getAllOnes(bits.width()) : llvm::APInt::getZero(bits.width());
}

class Runner {
public:
  Runner(const llvm::MachineFunction& function, MirSide side, MirSurroundings& surroundings, Effects& effects)
      : function_(function), registers_(function.getRegInfo()), side_(side), surroundings_(surroundings),
        context_(surroundings.target(), surroundings.launch(), effects) {
    context_.rules = surroundings.rules();
  }

  std::vector<MirResult> run() {
    std::vector<std::vector<size_t>> successors;
    for (const std::string& word : surroundings_.outputs())
      addWord(word);
    for (const llvm::MachineBasicBlock& block : function_) {
      numbers_[&block] = blocks_.size();
      blocks_.push_back(&block);
      for (const MachineInstr& instruction : block)
        reserveSlots(instruction);
    }
    for (const llvm::MachineBasicBlock* block : blocks_) {
      successors.emplace_back();
      for (const llvm::MachineBasicBlock* successor : block->successors())
        successors.back().push_back(numbers_.at(successor));
    }
    const auto meaning = [&](size_t block, Term guard, State state) {
      context_.guard = guard;
      state_ = std::move(state);
      return runBlock(*blocks_[block]);
    };
    state_ = walkBlocks(successors, {context_.guard, state_}, meaning, context_.effects).state;
    return results();
  }

private:
  /// Where a value that outlives its block is kept: its bits, then a poison bit for each byte or element.
  struct Kept {
    std::string name;
    size_t slot = 0;
    unsigned width = 0;
  };

  std::string_view opcodeOf(const MachineInstr& instruction) const {
    return function_.getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
  }
  std::string nameOf(llvm::Register physical) const {
    return llvm::StringRef(function_.getSubtarget().getRegisterInfo()->getName(physical)).lower();
  }
  bool observes(const MachineInstr& instruction) const {
    return opcodeOf(instruction) == "S_NOP" || llvm::is_contained(returns, opcodeOf(instruction));
  }

  std::vector<ScalarType> typesOf(llvm::Register value) const {
    const llvm::LLT whole = value.isVirtual() ? registers_.getType(value) : llvm::LLT();
    if (!whole.isValid())
      return {ScalarType{
          unsigned(function_.getSubtarget().getRegisterInfo()->getRegSizeInBits(value, registers_))}};
    ScalarType type{whole.getScalarSizeInBits()};
    if (whole.isPointerOrPointerVector())
      type.addressSpace = whole.getScalarType().getAddressSpace();
    return {whole.isVector() ? whole.getNumElements() : size_t{1}, type};
  }

  size_t reserve(size_t count) {
    state_.resize(state_.size() + count);
    return state_.size() - count;
  }

  void addWord(const std::string& word) {
    if (!words_.emplace(word, state_.size()).second)
      return;
    state_.push_back(surroundings_.onEntry(word));
    state_.push_back(context_.graph.constant(4, 0));
  }

  void reserveSlots(const MachineInstr& instruction) {
    for (const MachineOperand& operand : instruction.operands()) {
      if (!operand.isReg() || !operand.getReg())
        continue;
      const llvm::Register value = operand.getReg();
      if (value.isPhysical()) {
        if (operand.isDef())
          for (const std::string& word : wordsOf(nameOf(value)))
            addWord(word);
        continue;
      }
      const std::vector<ScalarType> types = typesOf(value);
      if (observes(instruction)) {
        if (isInLoop(*instruction.getParent()))
          throw Unsupported("S_NOP with operands in a loop of generic MIR");
        observed_[&operand] = kept_.size();
        const unsigned width = llvm::alignTo(types.size() * types[0].width, 8);
        kept_.push_back({"use " + std::to_string(kept_.size()), reserve(2), width});
      }
      const auto isElsewhere = [&](const MachineInstr& user) {
        return user.getParent() != instruction.getParent();
      };
      if (operand.isDef() && instruction.isPHI())
        phiSlots_[value] = reserve(2 * types.size());
      if (operand.isDef() && !instruction.getParent()->pred_empty() &&
          llvm::any_of(registers_.use_nodbg_instructions(value), isElsewhere))
        slots_[value] = reserve(2 * types.size());
    }
  }

  static void toSlots(State& state, size_t first, const Elements& value) {
    for (const Element& element : value) {
      state[first++] = element.bits;
      state[first++] = element.poison;
    }
  }

  Elements fromSlots(size_t first, llvm::Register value) {
    Elements elements;
    for (const ScalarType& type : typesOf(value)) {
      elements.push_back(state_[first] ? Element{state_[first], state_[first + 1]}
                                       : context_.undef(type.width));
      first += 2;
    }
    return elements;
  }

  Elements readPhysical(llvm::Register physical) {
    const std::string name = nameOf(physical);
    const Launch& launch = context_.launch;
    if (name == "src_shared_base" || name == "src_private_base")
      return {context_.defined(
          shl(zext(name[4] == 's' ? launch.sharedAperture : launch.privateAperture, 64), 32))};
    Elements bytes;
    for (const std::string& word : wordsOf(name)) {
      const auto slot = words_.find(word);
      if (slot == words_.end())
        bytes.push_back(context_.defined(surroundings_.onEntry(word)));
      else
        llvm::append_range(bytes, fromBytes({state_[slot->second], state_[slot->second + 1]},
                                            std::vector(4, ScalarType{8})));
    }
    if (bytes.empty())
      throw Unsupported("register $" + name + " in MIR");
    return bytes;
  }

  Elements read(const MachineOperand& operand) {
    const llvm::Register value = operand.getReg();
    if (operand.getSubReg() != 0)
      throw Unsupported("subregister in generic MIR");
    if (value.isPhysical())
      return readPhysical(value);
    const auto slot = slots_.find(value);
    const auto known = values_.find(value);
    Elements elements;
    if (slot != slots_.end())
      elements = fromSlots(slot->second, value);
    else if (known != values_.end())
      elements = known->second;
    else
      elements = perform("G_IMPLICIT_DEF", {context_, {}, typesOf(value)});
    if (side_ == MirSide::Reference && !registers_.hasOneNonDBGUse(value))
      for (Element& element : elements)
        element.bits = context_.undefs.anotherUse(element.bits);
    return elements;
  }

  static Elements perform(std::string_view opcode, Operation operation) {
    return genericOpcodes()[opcode](operation);
  }

  void write(const MachineOperand& operand, Elements value) {
    const llvm::Register target = operand.getReg();
    if (side_ == MirSide::Checked)
      for (Element& element : value)
        if (!element.poison.isZero())
          element = {context_.graph.doubt("mir-poison-is-junk", context_.freeze(element), element.bits),
                     context_.graph.boolean(false), element.origin};
    if (operand.getSubReg() != 0 || (target.isVirtual() && !registers_.hasOneDef(target)))
      throw Unsupported("MIR that is not in SSA form");
    if (target.isVirtual()) {
      if (const auto slot = slots_.find(target); slot != slots_.end())
        toSlots(state_, slot->second, value);
      values_[target] = std::move(value);
      return;
    }
    const std::vector<std::string> words = wordsOf(nameOf(target));
    if (words.empty())
      throw Unsupported("register $" + nameOf(target) + " in MIR");
    const Bytes bytes = toBytes(context_, value);
    for (unsigned index = 0; index < words.size(); ++index) {
      state_[words_.at(words[index])] = extract(bytes.bits, 32 * index, 32);
      state_[words_.at(words[index]) + 1] = extract(bytes.poison, 4 * index, 4);
    }
  }

  Operand operandOf(const MachineOperand& operand, unsigned immediateWidth) {
    const auto scalar = [&](Term bits) {
      return Operand{{context_.defined(bits)}, ScalarType{bits.width()}};
    };
    Graph& graph = context_.graph;
    switch (operand.getType()) {
    case MachineOperand::MO_Register: return {read(operand), typesOf(operand.getReg())[0]};
    case MachineOperand::MO_Immediate: return scalar(graph.constant(immediateWidth, operand.getImm()));
    case MachineOperand::MO_CImmediate: return scalar(graph.constant(operand.getCImm()->getValue()));
    case MachineOperand::MO_FPImmediate:
      return scalar(graph.constant(operand.getFPImm()->getValueAPF().bitcastToAPInt()));
    case MachineOperand::MO_Predicate: return scalar(graph.constant(32, operand.getPredicate()));
    case MachineOperand::MO_FrameIndex: return scalar(surroundings_.addressOfFrameObject(operand.getIndex()));
    case MachineOperand::MO_GlobalAddress: return scalar(addressOf(operand));
    case MachineOperand::MO_ShuffleMask: {
      Operand mask;
      for (const int index : operand.getShuffleMask())
        mask.elements.push_back(context_.defined(graph.constant(32, index)));
      return mask;
    }
    default: throw Unsupported("operand of " + std::string(opcodeOf(*operand.getParent())));
    }
  }

  Term addressOf(const MachineOperand& operand) const {
    for (const auto& [flag, name] :
         function_.getSubtarget().getInstrInfo()->getSerializableDirectMachineOperandTargetFlags())
      if (flag == operand.getTargetFlags()) {
        if (llvm::StringRef(name).starts_with("amdgpu-gotprel"))
          return surroundings_.gotEntryOf(*operand.getGlobal());
        if (llvm::StringRef(name) == "amdgpu-abs32-hi")
          return lshr(surroundings_.addressOf(*operand.getGlobal()) + operand.getOffset(), 32);
      }
    return surroundings_.addressOf(*operand.getGlobal()) + operand.getOffset();
  }

  /// A copy keeps the low bits, and leaves any others undefined.
  void move(const MachineInstr& instruction) {
    const MachineOperand& target = instruction.getOperand(0);
    const std::vector<ScalarType> types = typesOf(target.getReg());
    const unsigned width = types.size() * types[0].width;
    Elements value = operandOf(instruction.getOperand(1), width).elements;
    unsigned given = 0;
    for (const Element& element : value)
      given += element.bits.width();
    if (given < width)
      value.push_back(context_.undef(width - given));
    const bool sameShape =
        given <= width && (target.getReg().isPhysical() ||
                           (value.size() == types.size() && value[0].bits.width() == types[0].width));
    write(target, sameShape ? value : regroup(value, types));
  }

  void changeMode(const MachineInstr& instruction) {
    constexpr int64_t singleDenormalField = 1 | 4 << 6 | 1 << 11;
    const Term bits = context_.graph.constant(4, instruction.getOperand(0).getImm());
    const Flushing others = context_.rules.others;
    setDenormalMode(context_.rules, bits);
    if (opcodeOf(instruction) == "S_DENORM_MODE")
      return;
    if (instruction.getOperand(1).getImm() != singleDenormalField)
      throw Unsupported("MIR opcode S_SETREG_IMM32_B32");
    context_.rules.others = others;
  }

  void runOperation(const MachineInstr& instruction) {
    if (!opcodeOf(instruction).starts_with("G_") && !instruction.isImplicitDef())
      throw Unsupported("MIR opcode " + std::string(opcodeOf(instruction)));
    Operation operation{context_};
    for (const MachineOperand& operand : instruction.defs())
      llvm::append_range(operation.results, typesOf(operand.getReg()));
    for (const MachineOperand& operand : instruction.explicit_uses())
      if (!operand.isIntrinsicID())
        operation.operands.push_back(operandOf(operand, 32));
    if (!operation.operands.empty() && instruction.getOperand(instruction.getNumExplicitDefs()).isPredicate())
      std::ranges::rotate(operation.operands, operation.operands.begin() + 1);
    Elements results = computeGeneric(opcodeOf(instruction), instruction, side_, operation);
    // A carry may have been widened.
    for (size_t index = 0; index < results.size(); ++index)
      results[index].bits = zext(results[index].bits, operation.results[index].width);
    llvm::ArrayRef<Element> rest = results;
    for (const MachineOperand& operand : instruction.defs()) {
      const size_t count = typesOf(operand.getReg()).size();
      write(operand, rest.take_front(count));
      rest = rest.drop_front(count);
    }
  }

  void observe(const MachineInstr& instruction) {
    for (const MachineOperand& operand : instruction.operands())
      if (const auto entry = observed_.find(&operand); entry != observed_.end()) {
        const Kept& kept = kept_[entry->second];
        Elements value = read(operand);
        if (const unsigned spare = kept.width - value.size() * value[0].bits.width())
          value.push_back(context_.defined(context_.graph.constant(spare, 0)));
        const Bytes bytes = toBytes(context_, value);
        state_[kept.slot] = bytes.bits;
        state_[kept.slot + 1] = bytes.poison;
      }
  }

  Edge edgeTo(const llvm::MachineBasicBlock& from, const llvm::MachineBasicBlock& to, Term condition) {
    if (!from.isSuccessor(&to))
      throw Unsupported("branch to a block that is no successor");
    State state = state_;
    for (const MachineInstr& phi : to.phis())
      for (unsigned index = 1; index < phi.getNumOperands(); index += 2)
        if (phi.getOperand(index + 1).getMBB() == &from)
          toSlots(state, phiSlots_.at(phi.getOperand(0).getReg()), read(phi.getOperand(index)));
    return {numbers_.at(&to), condition, std::move(state)};
  }

  /// The condition on which a branch is taken.
  Term branch(const MachineInstr& instruction) {
    if (opcodeOf(instruction) == "G_BR")
      return context_.graph.boolean(true);
    const Term condition = bit(context_.require(read(*instruction.explicit_uses().begin())[0]), 0);
    for (const MachineOperand& mask : instruction.defs())
      write(mask, {context_.defined(sext(~condition, typesOf(mask.getReg())[0].width))});
    return opcodeOf(instruction) == "G_BRCOND" ? condition : ~condition;
  }

  std::vector<Edge> runBlock(const llvm::MachineBasicBlock& block) {
    std::vector<Edge> edges;
    Term remaining = context_.graph.boolean(true);
    for (const MachineInstr& instruction : block) {
      const std::string_view opcode = opcodeOf(instruction);
      if (instruction.isPHI()) {
        const MachineOperand& target = instruction.getOperand(0);
        write(target, fromSlots(phiSlots_.at(target.getReg()), target.getReg()));
      } else if (llvm::is_contained(branches, opcode)) {
        const Term taken = branch(instruction);
        edges.push_back(
            edgeTo(block, *std::prev(instruction.explicit_operands().end())->getMBB(), remaining & taken));
        remaining = remaining & ~taken;
      } else if (llvm::is_contained(moves, opcode)) {
        move(instruction);
      } else if (llvm::is_contained(modeChanges, opcode)) {
        changeMode(instruction);
      } else if (opcode == "V_READFIRSTLANE_B32") {
        Operation operation{context_, {operandOf(instruction.getOperand(1), 32)}, {ScalarType{32}}};
        write(instruction.getOperand(0), OperationTable::instance()["llvm.amdgcn.readfirstlane"](operation));
      } else if (observes(instruction)) {
        observe(instruction);
      } else if (!instruction.isDebugInstr() && !instruction.isLifetimeMarker()) {
        runOperation(instruction);
      }
    }
    if (context_.rules.single != surroundings_.rules().single ||
        context_.rules.others != surroundings_.rules().others)
      throw Unsupported("denormal mode that a block leaves changed");
    // Tests of one pass often end without a return.
    const llvm::MachineBasicBlock* next = block.getNextNode();
    if (!remaining.isZero())
      edges.push_back(next && block.isSuccessor(next) ? edgeTo(block, *next, remaining)
                                                      : Edge{blocks_.size(), remaining, state_});
    return edges;
  }

  std::vector<MirResult> results() {
    std::vector<Kept> all;
    for (const std::string& word : surroundings_.outputs())
      all.push_back({"$" + word, words_.at(word), 32});
    llvm::append_range(all, kept_);
    std::vector<MirResult> list;
    Graph& graph = context_.graph;
    for (const Kept& kept : all) {
      Bytes value{graph.constant(kept.width, 0), ~graph.constant(kept.width / 8, 0)};
      if (kept.slot < state_.size() && state_[kept.slot])
        value = {state_[kept.slot], state_[kept.slot + 1]};
      list.push_back({kept.name, value, graph.constant(plainUndefBits(context_.undefs, value.bits))});
    }
    return list;
  }

  const llvm::MachineFunction& function_;
  const llvm::MachineRegisterInfo& registers_;
  MirSide side_;
  MirSurroundings& surroundings_;
  Context context_;
  std::vector<const llvm::MachineBasicBlock*> blocks_;
  std::map<const llvm::MachineBasicBlock*, size_t> numbers_;
  std::map<unsigned, Elements> values_;
  std::map<unsigned, size_t> slots_; ///< For values that other blocks use.
  std::map<unsigned, size_t> phiSlots_;
  std::map<std::string, size_t> words_; ///< The slots of the physical registers that are written.
  std::map<const MachineOperand*, size_t> observed_;
  std::vector<Kept> kept_;
  State state_;
};

} // namespace

std::vector<MirResult> runGenericMir(const llvm::MachineFunction& function, MirSide side,
                                     MirSurroundings& surroundings, Effects& effects) {
  if (function.empty())
    throw Unsupported("MIR function without a body");
  Graph& graph = *surroundings.launch().graph;
  graph.setChoicesAreInputs(side == MirSide::Checked);
  const llvm::scope_exit restore([&] { graph.setChoicesAreInputs(false); });
  return Runner(function, side, surroundings, effects).run();
}

} // namespace wavecheck::ir
