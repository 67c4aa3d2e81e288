#include "semantics/mir/target_values.h"

#include "semantics/isa/indexing.h"
#include "semantics/isa/memory.h"
#include "semantics/isa/table.h"
#include "support/errors.h"

#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

using llvm::MachineInstr;
using llvm::MachineOperand;

const llvm::TargetRegisterInfo& registersOf(const MirLayout& layout) {
  return *layout.function().getSubtarget().getRegisterInfo();
}

Scope scopeOf(const RegisterShape& shape) { return shape.isVector() ? Scope::Lane : Scope::Wave; }

} // namespace

bool isSpill(const MachineInstr& instruction) {
  const llvm::StringRef name = opcodeName(instruction);
  return name.starts_with("SI_SPILL_") && (name.ends_with("_SAVE") || name.ends_with("_RESTORE"));
}

MirLayout::MirLayout(const llvm::MachineFunction& function, unsigned waveSize)
    : function_(function), waveSize_(waveSize) {
  unsigned nextIncoming = function.getRegInfo().getNumVirtRegs();
  std::map<int, RegisterShape> spillSlots;
  forEachInstruction(function, [&](const MachineInstr& instruction) {
    for (const MachineOperand& operand : instruction.operands())
      addOperand(operand);
    if (instruction.isPHI()) {
      incoming_[&instruction] = llvm::Register::index2VirtReg(nextIncoming++);
      addHolder(incoming_[&instruction], shapeOf(instruction.getOperand(0)));
    }
    if (!isSpill(instruction))
      return;
    if (!instruction.getOperand(1).isFI() || instruction.getOperand(1).getIndex() < 0 ||
        (instruction.getNumExplicitOperands() > 3 && instruction.getOperand(3).getImm() != 0))
      throw Unsupported("spill to anything but the start of a stack slot");
    const RegisterShape shape = shapeOf(instruction.getOperand(0));
    RegisterShape& slot = spillSlots.try_emplace(instruction.getOperand(1).getIndex(), shape).first->second;
    slot = {shape.isVector() ? shape.file : slot.file, std::max(slot.width, shape.width)};
  });
  forEachOperand(function, [&](const MachineOperand& operand) {
    if (operand.isFI() && spillSlots.contains(operand.getIndex()) && !isSpill(*operand.getParent()))
      throw Unsupported("spill slot whose address is taken");
  });
  for (const auto& [index, shape] : spillSlots)
    addHolder(llvm::Register::index2StackSlot(index), shape);
}

void MirLayout::addHolder(llvm::Register holder, RegisterShape shape) {
  if (holders_.try_emplace(holder.id(), Holder{shape, slotCount_}).second)
    slotCount_ += shape.words();
}

void MirLayout::addOperand(const MachineOperand& operand) {
  if (!operand.isReg() || !operand.getReg())
    return;
  if (operand.getReg().isVirtual())
    return addHolder(operand.getReg(), wavecheck::shapeOf(function_, operand.getReg(), waveSize_));
  const std::optional<Register> named = registerOf(function_, operand.getReg());
  for (unsigned word = 0; named && named->file != RegisterFile::Null && word < named->count; ++word)
    if (const Register one{named->file, named->index + word}; !llvm::is_contained(physicalWords_, one))
      physicalWords_.push_back(one);
}

RegisterShape MirLayout::shapeOf(MirPlace place) const {
  RegisterShape shape = place.reg.isPhysical() ? wavecheck::shapeOf(function_, place.reg, waveSize_)
                                               : holders_.at(place.reg.id()).shape;
  if (place.subregister == 0)
    return shape;
  const llvm::TargetRegisterInfo& registers = registersOf(*this);
  const unsigned width = registers.getSubRegIdxSize(place.subregister);
  if (registers.getSubRegIdxOffset(place.subregister) + width > 32 * shape.words())
    throw Unsupported("subregister that its register cannot have");
  return {shape.file, width};
}

unsigned MirValues::offsetOf(MirPlace place) const {
  return place.subregister == 0 ? 0 : registersOf(layout_).getSubRegIdxOffset(place.subregister);
}

Term MirValues::getPhysical(llvm::MCRegister physical) const {
  if (const std::optional<Register> named = registerOf(layout_.function(), physical))
    return wave_.get(*named);
  const llvm::StringRef name = registersOf(layout_).getName(physical);
  const unsigned width = shapeOf(llvm::Register(physical)).width;
  if (name == "SCC")
    return wave_.scc();
  if (name == "PRIVATE_RSRC_REG")
    return scratchDescriptor(wave_.graph());
  if (name.ends_with("_REG"))
    return wave_.graph().input("$" + name.lower(), width, Scope::Wave, {Hint::Kind::Integer});
  const Operand special{.kind = Operand::Kind::Word, .name = name.drop_back(width == 32 ? 3 : 0).lower()};
  return trunc(wave_.get(special, OperandType::B64), width);
}

Term MirValues::get(MirPlace place) const {
  const unsigned width = shapeOf(place).width, low = offsetOf(place);
  if (place.reg.isPhysical())
    return extract(getPhysical(place.reg), low, width);
  const size_t first = layout_.holders().at(place.reg.id()).slot + low / 32;
  return extract(join(llvm::ArrayRef(wave_.state()).slice(first, (width + 31) / 32)), low % 32, width);
}

void MirValues::set(MirPlace place, Term value) {
  const unsigned low = offsetOf(place);
  if (place.reg.isPhysical()) {
    value = insert(getPhysical(place.reg), low, value);
    if (const std::optional<Register> named = registerOf(layout_.function(), place.reg))
      return wave_.set(*named, value);
    if (value.width() != 1)
      throw Unsupported("write to $" + llvm::StringRef(registersOf(layout_).getName(place.reg)).lower());
    return wave_.setScc(value);
  }
  Term* word = &wave_.state()[layout_.holders().at(place.reg.id()).slot + low / 32];
  for (unsigned done = 0; done < value.width(); done += 32, ++word)
    *word = insert(*word, low % 32, extract(value, done, std::min(32U, value.width() - done)));
}

Term MirValues::unwritten(MirPlace place) const {
  const RegisterShape shape = shapeOf(place);
  const unsigned low = offsetOf(place);
  std::vector<Term> words(shape.words());
  for (unsigned word = 0; word < words.size(); ++word)
    words[word] = inputs_.unwritten(place.reg, low / 32 + word, scopeOf(shape));
  return extract(join(words), low % 32, shape.width);
}

Term MirValues::addressOf(const MachineOperand& operand) const {
  const llvm::GlobalValue& global = *operand.getGlobal();
  llvm::StringRef flag;
  for (const auto& [number, name] :
       layout_.function().getSubtarget().getInstrInfo()->getSerializableDirectMachineOperandTargetFlags())
    flag = number == operand.getTargetFlags() ? name : flag;
  const bool isSum = opcodeName(*operand.getParent()).starts_with("SI_PC_ADD_REL_OFFSET");
  if (!isSum && !flag.empty() && !flag.starts_with("amdgpu-abs"))
    throw Unsupported("address relative to the program counter in MIR");

  const auto& known = flag.starts_with("amdgpu-got") ? wave_.launch().gotEntries : wave_.launch().symbols;
  const auto found = known.find(std::string_view(global.getName()));
  const std::optional<llvm::ConstantRange> range = global.getAbsoluteSymbolRange();
  Term address;
  if (range && range->isSingleElement())
    address = wave_.graph().constant(range->getLower());
  else if (found != known.end())
    address = found->second;
  else
    throw Unsupported(global.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS ? "LDS variable in MIR"
                                                                                : "global that a pass added");
  address = zext(address, 64) + (flag.starts_with("amdgpu-got") ? 0 : operand.getOffset());
  return flag == "amdgpu-abs32-hi" ? lshr(address, 32) : address;
}

Term MirValues::get(const MachineOperand& operand, unsigned width) const {
  if (operand.isImm())
    return sext(wave_.graph().constant(64, operand.getImm()), width);
  if (operand.isFI())
    return zext(inputs_.frameAddress(operand.getIndex()), width);
  if (operand.isGlobal())
    return zext(addressOf(operand), width);
  if (!operand.isReg())
    throw Unsupported("operand of " + opcodeName(*operand.getParent()).str());
  if (!operand.getReg())
    return inputs_.open(width, Scope::Wave);
  // A physical register that is marked `undef` may still hold what inactive lanes need.
  return operand.isUndef() && operand.isUse() && operand.getReg().isVirtual() ? unwritten(operand)
                                                                              : get(MirPlace(operand));
}

Term MirValues::read(const MachineOperand& operand, unsigned width) const {
  const Term value = get(operand, width);
  if (!value.perLane())
    return value;
  std::vector<Term> words;
  for (unsigned low = 0; low < value.width(); low += 32)
    words.push_back(given(wave_.active(), extract(value, low, std::min(32U, value.width() - low))));
  return join(words);
}

/// Until si-fix-sgpr-copies has run, a copy to a scalar register may stand for a value in each lane.
Term MirValues::uniform(Term value) {
  if (!value.perLane())
    return value;
  const Term first = readFirstLane(value, wave_.exec());
  const Term differs = wave_.guard() & wave_.active() & ne(value, first);
  if (inputs_.isSource) {
    wave_.effects().assume("uniform-copies");
    wave_.effects().undefinedIf(differs);
  } else {
    wave_.effects().unmodelledIf(differs, "copy of a value that differs between lanes to a scalar register");
  }
  return first;
}

void MirValues::copy(MirPlace place, Term value, Term lanes) {
  const RegisterShape shape = shapeOf(place);
  lanes = lanes ? lanes : wave_.active();
  if (shape.width == 1)
    return set(place, ne(uniform(value), 0));
  if (value.width() == 1)
    value = zext(value, shape.width);
  if (shape.isLaneBits) {
    const Term bits = value.perLane() ? bit(value, 0) : laneBit(zext(value, shape.width));
    return set(place, ballot(ite(lanes, bits, laneBit(get(place)))));
  }
  if (!shape.isVector())
    value = uniform(value);
  if (value.width() < shape.width)
    value = concat(inputs_.open(shape.width - value.width(), scopeOf(shape)), value);
  if (!shape.isVector())
    return set(place, trunc(value, shape.width));
  const Term old = get(place);
  std::vector<Term> words;
  for (unsigned low = 0, width = std::min(32U, shape.width); low < shape.width; low += 32)
    words.push_back(ite(lanes, extract(value, low, width), extract(old, low, width)));
  set(place, join(words));
}

void MirValues::forget(MirPlace place) {
  if (place.reg.isVirtual())
    copy(place, unwritten(place));
}

void MirValues::define(const MachineOperand& result, Term value) {
  if (result.isUndef())
    forget(result.getReg());
  copy(result, value);
}

/// A tied operand is copied to the result's register first, so inactive lanes keep what that held.
Term MirValues::tiedValue(const MachineOperand& use, const Register& standIn) const {
  const Term old = wave_.get(standIn);
  const Term value = get(use, old.width());
  if (value.width() != old.width())
    throw Unsupported("tied operands of different sizes");
  const llvm::StringRef name = opcodeName(*use.getParent());
  if (!isVector(standIn) || name.starts_with("V_WRITELANE") || name == "SI_SPILL_S32_TO_VGPR")
    return value;
  std::vector<Term> words;
  for (unsigned low = 0, width = std::min(32U, old.width()); low < old.width(); low += 32)
    words.push_back(ite(wave_.active(), extract(value, low, width), extract(old, low, width)));
  return join(words);
}

void MirValues::execute(const PrintedInstruction& printed) {
  const auto isResult = [](const MachineOperand& operand) { return operand.isReg() && operand.isDef(); };
  std::vector<Term> saved, loaded;
  for (const auto& [operand, standIn] : printed.standIns) {
    saved.push_back(wave_.get(standIn));
    loaded.push_back(isResult(*operand) ? Term() : get(*operand, 32));
  }
  // What a result's register holds shows in the lanes and bits that the instruction does not write.
  for (const auto& [operand, standIn] : printed.standIns)
    if (isResult(*operand))
      wave_.set(standIn, get(MirPlace(*operand)));
  for (const auto& [each, value] : llvm::zip(printed.standIns, loaded))
    if (value)
      wave_.set(each.reg,
                each.operand->isReg() && each.operand->isTied() ? tiedValue(*each.operand, each.reg) : value);

  // The meanings keep state of their own beyond the registers, where the virtual ones lie.
  State& state = wave_.state();
  const State beyond(state.begin() + Wave::slotCount, state.end());
  state.resize(Wave::slotCount);
  if (isIndexingVgprs(wave_) && llvm::StringRef(printed.assembly.text).starts_with('v'))
    executeIndexed(wave_, printed.assembly);
  else
    wavecheck::execute(wave_, printed.assembly);
  llvm::append_range(state, beyond);

  for (const auto& [operand, standIn] : printed.standIns)
    if (isResult(*operand) && operand->isUndef())
      forget(operand->getReg());
  for (const auto& [operand, standIn] : printed.standIns)
    if (isResult(*operand))
      set(*operand, wave_.get(standIn));
  for (const auto& [each, value] : llvm::zip(printed.standIns, saved))
    wave_.set(each.reg, value);
}

} // namespace wavecheck
