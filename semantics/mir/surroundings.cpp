#include "semantics/mir/surroundings.h"

#include "codegen/target/cdna5.h"
#include "codegen/target/group_sizes.h"
#include "semantics/ir/function_rules.h"
#include "semantics/ir/memory.h"
#include "semantics/mir/opcodes.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>

#include <bit>

namespace wavecheck::ir {
namespace {

constexpr uint64_t addressSpacing = 1 << 20;
// Where chips before GFX9 find the apertures, in words.
constexpr size_t sharedApertureInQueue = 0x40 / 4;
constexpr size_t privateApertureInQueue = 0x44 / 4;
constexpr size_t privateApertureInImplicitArguments = 0xc0 / 4;
constexpr size_t sharedApertureInImplicitArguments = 0xc4 / 4;

Scope scopeOf(const std::string& word) {
  return word.starts_with("vgpr") || word.starts_with("agpr") ? Scope::Lane : Scope::Wave;
}

std::vector<std::string> wordsIn(const llvm::MachineFunction& function, const llvm::MachineOperand& operand) {
  if (!operand.isReg() || !operand.getReg().isPhysical())
    return {};
  return wordsOf(
      llvm::StringRef(function.getSubtarget().getRegisterInfo()->getName(operand.getReg())).lower());
}

/// Its clusters and its flat addresses of private memory are not followed through MIR.
void refuseCdna5(const Target& target) {
  if (isCdna5(target))
    throw Unsupported("MIR for gfx1250");
}

/// Guesses from a value's users whether it is a float.
std::optional<Format> formatByUse(const llvm::MachineFunction& function, llvm::Register value,
                                  unsigned depth) {
  const llvm::MachineRegisterInfo& registers = function.getRegInfo();
  for (const llvm::MachineInstr& user : registers.use_nodbg_instructions(value)) {
    const llvm::StringRef name = function.getSubtarget().getInstrInfo()->getName(user.getOpcode());
    const unsigned width =
        registers.getType(value).isValid() ? registers.getType(value).getScalarSizeInBits() : 0;
    if (floatOperandsOf(name) > 0 && (width == 16 || width == 32 || width == 64))
      return formatOf({width});
    if (depth > 0 && user.getNumExplicitDefs() > 0 && user.getOperand(0).getReg().isVirtual() &&
        llvm::is_contained({"COPY", "G_TRUNC", "G_BITCAST", "G_BUILD_VECTOR", "G_UNMERGE_VALUES"}, name))
      if (const std::optional<Format> format = formatByUse(function, user.getOperand(0).getReg(), depth - 1))
        return format;
  }
  return std::nullopt;
}

Term addressIn(const std::map<std::string, Term, std::less<>>& addresses, const llvm::GlobalValue& global) {
  const auto found = addresses.find(std::string_view(global.getName()));
  if (found == addresses.end())
    throw Unsupported("global that a pass added");
  return found->second;
}

bool hasFlatPointers(const llvm::MachineFunction& function) {
  const llvm::MachineRegisterInfo& registers = function.getRegInfo();
  for (unsigned index = 0; index < registers.getNumVirtRegs(); ++index) {
    const llvm::LLT type = registers.getType(llvm::Register::index2VirtReg(index));
    if (type.isPointerOrPointerVector() && type.getScalarType().getAddressSpace() == address_space::flat)
      return true;
  }
  return false;
}

/// One more than the largest work-item id along an axis.
uint64_t workItemLimit(const llvm::Function& function, unsigned axis) {
  if (const llvm::MDNode* sizes = function.getMetadata("reqd_work_group_size");
      sizes && sizes->getNumOperands() == 3)
    return llvm::mdconst::extract<llvm::ConstantInt>(sizes->getOperand(axis))->getZExtValue();
  return groupSizesOf(function).most;
}

} // namespace

std::vector<std::string> wordsOf(std::string_view name) {
  if (name == "vcc")
    return {"vcc_lo", "vcc_hi"};
  if (name == "vcc_lo" || name == "vcc_hi")
    return {std::string(name)};
  std::vector<std::string> words;
  for (const llvm::StringRef word : llvm::split(name, '_')) {
    if (word != "m0" && !word.drop_front(word.empty() ? 0 : 1).starts_with("gpr") &&
        !word.starts_with("ttmp"))
      return {};
    words.push_back(word.str());
  }
  return words;
}

MirSurroundings::MirSurroundings(Graph& graph, const llvm::MachineFunction& reference,
                                 const llvm::MachineFunction& other, const Target& target)
    : graph_(graph), target_(target), launch_(plainLaunch(graph)) {
  refuseCdna5(target);
  const FunctionInfo info = infoOf(reference);
  launch_.floatMode = graph.constant(8, info.floatMode);
  launch_.ieeeMode = info.ieeeMode;
  launch_.dx10Clamp = info.dx10Clamp;
  rules_ = rulesOf(reference.getFunction(), target, launch_);
  rules_.highAddressBits = info.highAddressBits;
  setDenormalMode(rules_, extract(launch_.floatMode, 4, 4));
  launch_.usesFlatPointers = hasFlatPointers(reference);
  const bool loadsApertures = launch_.usesFlatPointers && target.generation < Generation::Gfx9;
  bindImplicitInputs(reference, info, loadsApertures);
  if (loadsApertures)
    placeApertures(info);
  findOutputs(reference);
  // Both versions get one layout below the stack pointer, so that their objects are compared like other
  // memory.
  if (const uint64_t bytes = placeFrame(reference, graph.constant(32, 0)); !frame_.empty())
    launch_.stackPointer = graph.constant(32, std::max<uint64_t>(test_layout::stackPointer, bytes));

  for (const llvm::MachineFunction* function : {&reference, &other})
    for (const llvm::MachineBasicBlock& block : *function)
      for (const llvm::MachineInstr& instruction : block) {
        if (instruction.isCopy() && function == &reference)
          describeInput(reference, instruction);
        for (const llvm::MachineOperand& operand : instruction.operands())
          if (operand.isGlobal())
            placeGlobal(*operand.getGlobal());
      }
}

MirSurroundings::MirSurroundings(const Launch& launch, std::map<std::string, Term> registers,
                                 const llvm::MachineFunction& function, const Target& target)
    : graph_(*launch.graph), target_(target), launch_(launch),
      rules_(rulesOf(function.getFunction(), target, launch)), registers_(std::move(registers)) {
  refuseCdna5(target);
  findOutputs(function);
  placeFrame(function, launch.stackPointer);
}

void MirSurroundings::findOutputs(const llvm::MachineFunction& function) {
  for (const llvm::MachineBasicBlock& block : function)
    for (const llvm::MachineInstr& instruction : block)
      if (instruction.isCopy())
        for (const std::string& word : wordsIn(function, instruction.getOperand(0)))
          if (!llvm::is_contained(outputs_, word))
            outputs_.push_back(word);
}

void MirSurroundings::bind(const std::vector<std::string>& words, Term value) {
  for (unsigned index = 0; index < words.size(); ++index)
    registers_.emplace(words[index], extract(value, 32 * index, 32));
}

Term MirSurroundings::onEntry(const std::string& word) {
  Term& value = registers_[word];
  if (!value)
    value = graph_.input("$" + word, 32, scopeOf(word), {Hint::Kind::Integer});
  return value;
}

Term MirSurroundings::fixedAddress(const std::string& name, bool isSegment) {
  const uint64_t address = isSegment ? test_layout::segmentsStart + ++addresses_ * addressSpacing
                                     : test_layout::symbolsEnd - ++addresses_ * addressSpacing;
  return concat(graph_.input(name, 58, Scope::Wave, {.kind = Hint::Kind::Fixed, .number = address >> 6}),
                graph_.constant(6, 0));
}

/// Makes inputs that suit the type as which a copy reads registers.
void MirSurroundings::describeInput(const llvm::MachineFunction& function, const llvm::MachineInstr& copy) {

  std::vector<std::string> words = wordsIn(function, copy.getOperand(1));
  llvm::Register value = copy.getOperand(0).getReg();
  if (words.empty() || !value.isVirtual())
    return;
  // The IR translator joins a 64-bit argument from two copies.
  const llvm::MachineRegisterInfo& registers = function.getRegInfo();
  if (registers.hasOneNonDBGUse(value)) {
    const llvm::MachineInstr& user = *registers.use_instr_nodbg_begin(value);
    if (user.getOpcode() == llvm::TargetOpcode::G_MERGE_VALUES && user.getNumOperands() == 3 &&
        user.getOperand(1).getReg() == value)
      if (const llvm::MachineInstr* high = registers.getVRegDef(user.getOperand(2).getReg());
          high && high->isCopy()) {
        llvm::append_range(words, wordsIn(function, high->getOperand(1)));
        value = user.getOperand(0).getReg();
      }
  }
  const llvm::LLT whole = registers.getType(value);
  ScalarType type{whole.isValid() && whole.getScalarSizeInBits() == 64 && words.size() % 2 == 0 ? 64U : 32U};
  if (const std::optional<Format> format = formatByUse(function, value, 3);
      format && widthOf(*format) <= type.width)
    type = {std::max(32U, widthOf(*format)), format};
  if (whole.isPointerOrPointerVector())
    type.addressSpace = whole.getScalarType().getAddressSpace();
  for (size_t first = 0; first < words.size(); first += type.width / 32) {
    const std::vector<std::string> part = llvm::ArrayRef(words).slice(first, type.width / 32);
    if (llvm::any_of(part, [&](const std::string& word) { return registers_.contains(word); }))
      continue;
    const std::string name = "$" + llvm::join(part, "_");
    const auto piece = [&](const char* suffix, unsigned width) {
      const Term input = graph_.input(name + suffix, width, scopeOf(part[0]), hintFor(type));
      inputs_.push_back({name + suffix, input, type.format});
      return input;
    };
    if (type.format == Format::Half)
      bind(part, join({piece(".l", 16), piece(".h", 16)}));
    else
      bind(part, piece("", type.width));
  }
}

void MirSurroundings::bindImplicitInputs(const llvm::MachineFunction& function, const FunctionInfo& info,
                                         bool loadsApertures) {
  const bool inArguments = loadsApertures && target_.codeObjectVersion >= 5;

  const auto bound = [&](const char* name, unsigned width, bool isSegment = false) -> Term {
    const auto argument = info.arguments.find(name);
    if (argument == info.arguments.end())
      return {};
    const std::vector<std::string> words = wordsOf(argument->second.registers);
    if (words.size() != width / 32)
      return {};
    if (width == 32)
      return onEntry(words[0]);
    bind(words, fixedAddress(name, isSegment));
    return concat(onEntry(words[1]), onEntry(words[0]));
  };
  launch_.queuePointer = bound("queuePtr", 64, loadsApertures);
  launch_.dispatchPointer = bound("dispatchPtr", 64);
  launch_.kernargPointer = bound("kernargSegmentPtr", 64, inArguments);
  launch_.implicitArgPointer = bound("implicitArgPtr", 64, inArguments);
  launch_.workGroupId = {bound("workGroupIDX", 32), bound("workGroupIDY", 32), bound("workGroupIDZ", 32)};
  bindWorkItemIds(function, info);
}

void MirSurroundings::bindWorkItemIds(const llvm::MachineFunction& function, const FunctionInfo& info) {
  std::map<std::string, Term> packed;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::string name = std::string("workItemID") + "XYZ"[axis];
    const uint64_t limit = workItemLimit(function.getFunction(), axis);
    const auto argument = info.arguments.find(name);
    if (limit <= 1)
      launch_.workItemId.at(axis) = graph_.constant(32, 0);
    if (argument == info.arguments.end())
      continue;
    Term& id = launch_.workItemId.at(axis);
    if (!id)
      id = zext(graph_.input(name, std::bit_width(limit - 1), Scope::Lane,
                             {.kind = Hint::Kind::Below, .number = limit}),
                32);
    launch_.precondition = launch_.precondition & ult(id, int64_t(std::max<uint64_t>(limit, 1)));
    const Term shifted = shl(id, std::countr_zero(argument->second.mask));
    Term& word = packed[argument->second.registers];
    word = word ? word | shifted : shifted;
  }
  registers_.insert(packed.begin(), packed.end());
}

void MirSurroundings::placeApertures(const FunctionInfo& info) {
  const auto place = [&](Term base, const char* name, size_t shared, size_t scratch) {
    Segment segment{base};
    for (size_t word = 0; word <= std::max(shared, scratch); ++word)
      segment.words.push_back(word == shared    ? launch_.sharedAperture
                              : word == scratch ? launch_.privateAperture
                                                : graph_.input(name + ("[" + std::to_string(word) + "]"), 32,
                                                               Scope::Wave, {Hint::Kind::Integer}));
    launch_.segments.push_back(std::move(segment));
  };
  if (launch_.queuePointer)
    place(launch_.queuePointer, "queue", sharedApertureInQueue, privateApertureInQueue);
  if (target_.codeObjectVersion < 5)
    return;
  if (launch_.implicitArgPointer)
    place(launch_.implicitArgPointer, "implicit", sharedApertureInImplicitArguments,
          privateApertureInImplicitArguments);
  if (launch_.kernargPointer) {
    const size_t first = (llvm::alignTo(info.kernargBytes, target_.os == OperatingSystem::Hsa ? 8 : 4) +
                          (target_.os == OperatingSystem::None ? 36 : 0)) /
                         4;
    place(launch_.kernargPointer, "kernarg", first + sharedApertureInImplicitArguments,
          first + privateApertureInImplicitArguments);
  }
}

void MirSurroundings::placeGlobal(const llvm::GlobalValue& global) {
  const std::string name = global.getName().str();
  if (launch_.symbols.contains(name) || global.getAddressSpace() == address_space::local)
    return;
  const uint64_t number = test_layout::segmentsEnd + (launch_.symbols.size() << 28);
  const unsigned zeros = Log2(global.getPointerAlignment(global.getDataLayout()));
  const Hint hint{.kind = Hint::Kind::Fixed, .number = number >> zeros};
  const Term address = shl(zext(graph_.input("@" + name, 64 - zeros, Scope::Wave, hint), 64), zeros);
  launch_.symbols[name] = address;
  launch_.gotEntries[name] = fixedAddress("got." + name, true);
  launch_.segments.push_back({launch_.gotEntries[name], {trunc(address, 32), extract(address, 32, 32)}});
}

Term MirSurroundings::addressOf(const llvm::GlobalValue& global) const {
  if (global.getAddressSpace() != address_space::local)
    return addressIn(launch_.symbols, global);
  const std::optional<llvm::ConstantRange> range = global.getAbsoluteSymbolRange();
  if (!range || !range->isSingleElement())
    throw Unsupported("LDS variable in MIR");
  return graph_.constant(32, range->getLower().getZExtValue());
}

Term MirSurroundings::gotEntryOf(const llvm::GlobalValue& global) const {
  return addressIn(launch_.gotEntries, global);
}

uint64_t MirSurroundings::placeFrame(const llvm::MachineFunction& function, Term base) {
  const llvm::MachineFrameInfo& objects = function.getFrameInfo();
  uint64_t next = 0;
  for (int index = objects.getObjectIndexBegin(); index < objects.getObjectIndexEnd(); ++index) {
    if (objects.isDeadObjectIndex(index) || objects.isVariableSizedObjectIndex(index))
      continue;
    const uint64_t offset =
        index < 0 ? objects.getObjectOffset(index) : llvm::alignTo(next, objects.getObjectAlign(index));
    frame_[index] = base + int64_t(offset);
    next = std::max(next, offset + objects.getObjectSize(index));
  }
  return llvm::alignTo(next, 16);
}

Term MirSurroundings::addressOfFrameObject(int index) const {
  const auto object = frame_.find(index);
  if (object == frame_.end())
    throw Unsupported("stack object that the pass added");
  return object->second;
}

} // namespace wavecheck::ir
