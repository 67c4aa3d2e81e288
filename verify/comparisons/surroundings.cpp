#include "verify/comparisons/surroundings.h"

#include "codegen/read/kernel_descriptor.h"
#include "codegen/target/cdna5.h"
#include "semantics/state/flat_scratch.h"
#include "semantics/state/wave_inputs.h"
#include "support/errors.h"
#include "verify/comparisons/emitted_data.h"
#include "verify/comparisons/given_inputs.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace wavecheck {
namespace {

using Field = GroupLaunch::Field;

constexpr unsigned ldsSpace = 3;
constexpr uint32_t ldsCapacity = 1 << 16;
constexpr uint64_t segmentSpacing = 1 << 20;
constexpr uint64_t symbolSpacing = 1 << 28;
/// Scalar loads are widened to as much as sixteen words, which may run past the last argument.
constexpr size_t wordsOfSlack = 16;

/// Two bits of MODE: whether denormal inputs, and denormal results, are kept.
Term denormalField(Graph& graph, llvm::DenormalMode mode, const std::string& name,
                   std::optional<unsigned> actual) {
  const auto keeps = [&](llvm::DenormalMode::DenormalModeKind kind, unsigned index) {
    if (kind != llvm::DenormalMode::Dynamic)
      return graph.boolean(kind != llvm::DenormalMode::PreserveSign);
    return actual ? graph.boolean((*actual >> index & 1) != 0)
                  : bit(graph.input(name, 2, Scope::Wave), index);
  };
  return concat(keeps(mode.Output, 1), keeps(mode.Input, 0));
}

bool attributeOr(const llvm::Function& function, llvm::StringRef name, bool otherwise) {
  const llvm::StringRef value = function.getFnAttribute(name).getValueAsString();
  return value.empty() ? otherwise : value == "true";
}

const llvm::Constant* initialValue(const llvm::GlobalVariable& variable, uint64_t offset, llvm::Type* type) {
  return llvm::ConstantFoldLoadFromConst(const_cast<llvm::Constant*>(variable.getInitializer()), type,
                                         llvm::APInt(64, offset), variable.getDataLayout());
}

/// The address of a global, or nothing if that is not modelled.
using AddressOf = llvm::function_ref<Term(const llvm::GlobalValue&)>;

/// The 64-bit address that an initialiser has at `offset`, if it is a constant away from a global.
Term initialAddress(const llvm::GlobalVariable& variable, uint64_t offset, AddressOf addressOf) {
  const llvm::DataLayout& layout = variable.getDataLayout();
  const auto* cast = llvm::dyn_cast_if_present<llvm::PtrToIntOperator>(
      initialValue(variable, offset, llvm::Type::getInt64Ty(variable.getContext())));
  if (!cast || layout.getIndexTypeSizeInBits(cast->getPointerOperand()->getType()) != 64)
    return {};
  llvm::APInt addend(64, 0);
  const auto* global =
      llvm::dyn_cast<llvm::GlobalValue>(cast->getPointerOperand()->stripAndAccumulateConstantOffsets(
          layout, addend, /*AllowNonInbounds=*/true));
  const Term address =
      global && layout.getPointerTypeSizeInBits(global->getType()) == 64 ? addressOf(*global) : Term();
  return address ? address + addend.getSExtValue() : Term();
}

/// A constant's initialiser. What is undefined is taken as zero, and what is not understood is an input.
std::vector<Term> initialWords(Graph& graph, const llvm::GlobalVariable& variable, AddressOf addressOf) {
  const uint64_t bytes = variable.getDataLayout().getTypeAllocSize(variable.getValueType());
  std::vector<Term> words;
  while (4 * words.size() < bytes) {
    const uint64_t offset = 4 * words.size();
    const llvm::Constant* word =
        initialValue(variable, offset, llvm::Type::getInt32Ty(variable.getContext()));
    if (llvm::isa_and_present<llvm::ConstantInt, llvm::UndefValue>(word)) {
      const auto* number = llvm::dyn_cast<llvm::ConstantInt>(word);
      words.push_back(graph.constant(32, number ? number->getZExtValue() : 0));
    } else if (const Term address = initialAddress(variable, offset, addressOf)) {
      words.insert(words.end(), {trunc(address, 32), extract(address, 32, 32)});
    } else {
      words.push_back(graph.input("@" + variable.getName().str() + "[" + std::to_string(words.size()) + "]",
                                  32, Scope::Wave, {Hint::Kind::Integer}));
    }
  }
  return words;
}

/// What follows the last of a symbol's bytes in its word belongs to something else.
void leaveTailOpen(std::vector<Term>& words, const std::string& name, size_t bytes) {
  if (const unsigned used = 8 * (bytes % 4); used != 0 && bytes / 4 < words.size()) {
    Term& last = words[bytes / 4];
    last = concat(last.graph().input("after @" + name, 32 - used, Scope::Wave), trunc(last, used));
  }
}

std::vector<Term> wordsOf(Graph& graph, const std::vector<uint8_t>& bytes) {
  std::vector<Term> words;
  for (size_t offset = 0; offset < bytes.size(); offset += 4) {
    uint32_t word = 0;
    for (size_t i = offset; i < std::min(offset + 4, bytes.size()); ++i)
      word |= uint32_t{bytes[i]} << 8 * (i - offset);
    words.push_back(graph.constant(32, word));
  }
  return words;
}

const llvm::GlobalValue* globalForSymbol(const llvm::Module& module, llvm::StringRef symbol) {
  const llvm::GlobalValue* global = module.getNamedValue(symbol);
  return !global && symbol.consume_front(".L") ? module.getNamedValue(symbol) : global;
}

uint64_t ldsBytesOf(const llvm::GlobalValue& global) {
  const llvm::DataLayout& layout = global.getDataLayout();
  const uint64_t bytes =
      global.getValueType()->isSized() ? uint64_t(layout.getTypeAllocSize(global.getValueType())) : 0;
  return bytes + std::max<uint64_t>(16, global.getPointerAlignment(layout).value());
}

std::optional<uint64_t> constantInitialExec(const Survey& survey, unsigned waveSize) {
  if (survey.setsExec.empty() || survey.setsExec[0]->arg_size() > 1)
    return std::nullopt;
  if (survey.setsExec[0]->arg_empty())
    return llvm::maxUIntN(waveSize);
  return llvm::cast<llvm::ConstantInt>(survey.setsExec[0]->getArgOperand(0))->getZExtValue() &
         llvm::maxUIntN(waveSize);
}

/// Tests give EXEC only the lanes of its hint, so that they often meet the precondition.
Launch launchOf(Graph& graph, const WorkGroup& group, const Survey& survey) {
  if (const std::optional<uint64_t> lanes = constantInitialExec(survey, graph.waveSize()))
    graph.input("exec", graph.waveSize(), Scope::Wave, {.kind = Hint::Kind::LaneMask, .number = *lanes});
  return group.plainLaunch();
}

constexpr size_t implicitWords = 64;

} // namespace

Surroundings::Surroundings(Graph& graph, const Subject& subject, const Abi& abi, const Survey& survey,
                           const MachineCode& code)
    : graph_(graph), subject_(subject), abi_(abi), survey_(survey), group_(graph, subject),
      launch_(launchOf(graph, group_, survey)) {
  launch_.usesFlatPointers = survey.usesFlatPointers;
  const bool aperturesInQueue = subject.target.codeObjectVersion < 5;
  if (survey.castsAddressSpaces && subject.target.generation < Generation::Gfx9 &&
      subject.source.hasFnAttribute(aperturesInQueue ? "amdgpu-no-queue-ptr" : "amdgpu-no-implicitarg-ptr"))
    throw Unsupported("address-space cast in a function that declines the apertures");
  if (isCdna5(subject.target) && survey.usesFlatPointers)
    flat_scratch::reserve(launch_);
  launch_.inheritsScratch = !abi.isEntryPoint();
  if (abi.isEntryPoint())
    launch_.stackPointer = graph.constant(32, 0);
  setFloatMode();
  addIds();
  if (abi.convention == Convention::Kernel) {
    launch_.kernargPointer = newAddress("kernarg-pointer", 16, true);
    launch_.implicitArgPointer = launch_.kernargPointer + abi.implicitArgOffset;
  }
  if (group_.size()[0])
    addRuntimeData();
  addSymbols(code);
  if (survey.readsProgramCounter)
    addCodeAddress(code);
  layOutLds(code);
}

Term Surroundings::newAddress(const std::string& name, uint64_t alignment, bool isSegment) {
  uint64_t& next = isSegment ? nextSegment_ : nextSymbol_;
  const uint64_t spacing = isSegment ? segmentSpacing : symbolSpacing;
  const uint64_t address = llvm::alignTo(next + spacing, alignment);
  if (address >= (isSegment ? test_layout::segmentsEnd : test_layout::symbolsEnd))
    throw Unsupported("over 4000 global symbols");
  next = address;
  const unsigned zeros = llvm::Log2_64(alignment);
  Term high =
      graph_.input(name, 64 - zeros, Scope::Wave, {.kind = Hint::Kind::Fixed, .number = address >> zeros});
  return zeros == 0 ? high : concat(high, graph_.constant(zeros, 0));
}

Term Surroundings::addSegment(const std::string& name, uint64_t alignment, std::vector<Term> words) {
  return launch_.segments.emplace_back(Segment{newAddress(name, alignment, true), std::move(words)}).base;
}

std::vector<Term> Surroundings::unknownWords(const std::string& name, size_t count) const {
  std::vector<Term> words;
  words.reserve(count);
  for (size_t index = 0; index < count; ++index)
    words.push_back(
        graph_.input(name + "[" + std::to_string(index) + "]", 32, Scope::Wave, {Hint::Kind::Integer}));
  return words;
}

void Surroundings::setFloatMode() {
  const llvm::Function& function = subject_.source;
  const auto field = [&](const llvm::fltSemantics& format, const std::string& name, unsigned low) {
    return denormalField(graph_, function.getDenormalMode(format), name,
                         abi_.mode ? std::optional(*abi_.mode >> low) : std::nullopt);
  };
  const Term rounding = survey_.inheritsRounding && !abi_.isEntryPoint()
                            ? graph_.input("rounding-mode", 4, Scope::Wave)
                            : graph_.constant(4, 0);
  launch_.floatMode = join({rounding, field(llvm::APFloat::IEEEsingle(), "denormal-mode-f32", 4),
                            field(llvm::APFloat::IEEEdouble(), "denormal-mode", 6)});
  if (subject_.target.generation < Generation::Gfx12) {
    launch_.ieeeMode = attributeOr(function, "amdgpu-ieee", abi_.convention != Convention::Shader);
    launch_.dx10Clamp = attributeOr(function, "amdgpu-dx10-clamp", true);
  }
}

void Surroundings::addIds() {
  const bool isCompute = abi_.convention == Convention::Kernel || abi_.convention == Convention::Function;
  if (isCompute || subject_.target.has("architected-sgprs"))
    group_.addGroupIds(launch_);
  if (!isCompute)
    return;
  launch_.dispatchId = graph_.input("dispatch-id", 64, Scope::Wave, {Hint::Kind::Integer});
  // Allocas may be moved to LDS, by the group's size. Before GFX9 the apertures are read from memory too.
  group_.addItemIds(launch_, survey_.readsRuntimeData || survey_.hasAllocas ||
                                 (survey_.usesFlatPointers && subject_.target.generation < Generation::Gfx9));
}

void Surroundings::addRuntimeData() {
  std::vector<Term> packet = unknownWords("dispatch", 16);
  packet[1] = concat(group_.size()[1], group_.size()[0]);
  packet[2] = zext(group_.size()[2], 32);
  for (unsigned axis = 0; axis < 3; ++axis)
    group_.describe(packet[3 + axis], Field::GridSize, axis);
  launch_.dispatchPointer = addSegment("dispatch-pointer", 16, std::move(packet));

  std::vector<Term> queue = unknownWords("queue", 18);
  queue[16] = launch_.sharedAperture;
  queue[17] = launch_.privateAperture;
  launch_.queuePointer = addSegment("queue-pointer", 16, std::move(queue));

  if (abi_.convention != Convention::Kernel)
    launch_.implicitArgPointer = addSegment("implicit-arguments", 8, implicitArguments());
}

std::vector<Term> Surroundings::implicitArguments() {
  std::vector<Term> words = unknownWords("implicit", implicitWords);
  const bool isOld = subject_.target.codeObjectVersion < 5;
  for (unsigned word = 0; word < 6; ++word)
    group_.describe(words[(isOld ? 0 : 10) + word], Field::Zero);
  if (isOld)
    return words;
  for (unsigned axis = 0; axis < 3; ++axis)
    group_.describe(words[axis], Field::GroupCount, axis);
  group_.describe(words[4], Field::Zero);
  group_.describe(words[5], Field::Zero);
  group_.describe(words[16], Field::Dimensions);
  words[3] = concat(group_.size()[1], group_.size()[0]);
  words[4] = insert(words[4], 0, group_.size()[2]);
  words[48] = launch_.privateAperture;
  words[49] = launch_.sharedAperture;
  words[50] = trunc(launch_.queuePointer, 32);
  words[51] = extract(launch_.queuePointer, 32, 32);
  return words;
}

void Surroundings::addArguments(llvm::ArrayRef<ArgumentBits> arguments) {
  launch_.stackWords = wordsInMemory(graph_, abi_, arguments, AbiWord::Kind::Stack, abi_.stackWords);
  for (const auto [index, word] : llvm::enumerate(launch_.stackWords))
    word = inActiveLanes(launch_, word, "stack[" + std::to_string(index) + "]");
  if (abi_.convention != Convention::Kernel)
    return;
  std::vector<Term> words =
      wordsInMemory(graph_, abi_, arguments, AbiWord::Kind::Kernarg, abi_.implicitArgOffset / 4);
  // The runtime fills in nothing for a kernel that declines them.
  llvm::append_range(words, !group_.size()[0] ? unknownWords("implicit", wordsOfSlack)
                            : subject_.source.hasFnAttribute("amdgpu-no-implicitarg-ptr")
                                ? unknownWords("implicit", implicitWords)
                                : implicitArguments());
  for (unsigned axis = 0; axis < 3 && group_.size()[0] && subject_.target.os == OperatingSystem::None; ++axis)
    words[6 + axis] = zext(group_.size()[axis], 32);
  launch_.segments.push_back({launch_.kernargPointer, std::move(words)});
  group_.finish(launch_);
}

void Surroundings::matchInitialExec(std::vector<Described>& arguments) {
  constexpr unsigned countBits = 7;
  if (survey_.setsExec.empty())
    return;
  const llvm::CallBase& call = *survey_.setsExec[0];
  const std::optional<uint64_t> lanes = constantInitialExec(survey_, graph_.waveSize());
  if (survey_.setsExec.size() > 1 || call.getParent() != &subject_.source.getEntryBlock() || lanes == 0U)
    throw Unsupported("llvm.amdgcn.init.exec other than once, in the first block, for some lanes");
  const Term exec = launch_.exec;
  launch_.precondition =
      launch_.precondition & (lanes ? eq(exec, int64_t(*lanes)) : eq(exec & (exec + 1), 0));
  if (lanes)
    return;
  const auto* input = llvm::dyn_cast<llvm::Argument>(call.getArgOperand(0));
  const uint64_t low = llvm::cast<llvm::ConstantInt>(call.getArgOperand(1))->getZExtValue();
  if (!input || !input->hasInRegAttr() || low + countBits > 32)
    throw Unsupported("llvm.amdgcn.init.exec.from.input of other than a field of an inreg argument");
  Term& word = arguments[input->getArgNo()].elements[0];
  word = insert(word, low, trunc(popcount(exec), countBits));
}

void Surroundings::placeLdsVariable(const std::string& name, uint32_t address) {
  launch_.symbols[name] = graph_.constant(64, address);
}

void Surroundings::addMachineRules(const ScratchSetUp& setUp, std::optional<uint32_t> declaredStackBytes) {
  launch_.scratchSetUp = setUp;
  launch_.declaredStackBytes = declaredStackBytes;
  launch_.comparesCommands = true;
  launch_.hasHelperLanes = subject_.source.getCallingConv() == llvm::CallingConv::AMDGPU_PS;
}

void Surroundings::addKnowledge(llvm::ArrayRef<Described> arguments) {
  if (subject_.knowledge)
    applyKnowledge(*subject_.knowledge, arguments, launch_);
}

void Surroundings::addSymbol(const llvm::GlobalValue& global) {
  const std::string name = global.getName().str();
  if (global.getAddressSpace() == ldsSpace || launch_.symbols.contains(name))
    return;
  if (llvm::is_contained(survey_.calledAliases, &global)) {
    if (!global.hasLocalLinkage())
      launch_.symbols[name] = newAddress("@" + name, 4, false);
    return;
  }
  if (name.empty() || !llvm::isa<llvm::Function, llvm::GlobalVariable>(global))
    throw Unsupported(name.empty() ? "unnamed global" : "alias");
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  if (!variable && !global.isDeclarationForLinker() && !global.isDiscardableIfUnused() &&
      !subject_.assembly.find(name))
    throw Unsupported("use of a function that llc removed");
  // The symbol of an intrinsic is a number that the linker fills in.
  const uint64_t alignment = variable ? variable->getPointerAlignment(variable->getDataLayout()).value()
                             : global.getName().starts_with("llvm.") ? 1
                                                                     : 4;
  const bool isKnown = variable && variable->isConstant() && variable->hasDefinitiveInitializer();
  if (isKnown && variable->getDataLayout().getTypeAllocSize(variable->getValueType()) > segmentSpacing / 2)
    throw Unsupported("constant over 512 KiB");
  const Term address = newAddress("@" + name, alignment, isKnown);
  launch_.symbols[name] = address;
  if (global.hasPrivateLinkage())
    launch_.symbols[".L" + name] = address;
  if (!isKnown)
    return;
  std::vector<Term> words = initialWords(graph_, *variable, [&](const llvm::GlobalValue& other) {
    try {
      addSymbol(other);
    } catch (const Unsupported&) {
      return Term(); // The function may never use this part of the constant.
    }
    return launch_.symbols.at(other.getName().str());
  });
  // Padding, and what is undefined, hold whatever was emitted for them.
  const auto emitted = subject_.assembly.data.find((global.hasPrivateLinkage() ? ".L" : "") + name);
  if (const DataComparison data = compareEmittedData(*variable, subject_.assembly);
      emitted != subject_.assembly.data.end() && data.isComplete && !data.fault)
    for (auto [word, given] : llvm::zip(words, wordsOf(graph_, emitted->second.bytes)))
      word = word.isConstant() ? given : word;
  leaveTailOpen(words, name, variable->getDataLayout().getTypeAllocSize(variable->getValueType()));
  launch_.segments.push_back({address, std::move(words)});
}

void Surroundings::addSymbols(const MachineCode& code) {
  for (const llvm::GlobalValue* global : survey_.globals)
    addSymbol(*global);
  for (const std::string& name : code.symbols()) {
    const auto data = subject_.assembly.data.find(name);
    if (const llvm::GlobalValue* global = globalForSymbol(*subject_.source.getParent(), name)) {
      addSymbol(*global);
    } else if (data != subject_.assembly.data.end() && !data->second.hasRelocations &&
               data->second.bytes.size() < segmentSpacing) {
      std::vector<Term> words = wordsOf(graph_, data->second.bytes);
      leaveTailOpen(words, name, data->second.bytes.size());
      launch_.symbols[name] =
          addSegment("@" + name, std::min<uint64_t>(data->second.alignment, 16), std::move(words));
    } else if (survey_.hasRelocatedConstants && data == subject_.assembly.data.end() &&
               !name.starts_with("SCRATCH_")) {
      launch_.symbols[name] = zext(graph_.input("@" + name, 32, Scope::Wave, {Hint::Kind::Integer}), 64);
    }
  }
  for (const std::string& name : code.gotSymbols())
    if (const auto symbol = launch_.symbols.find(name); symbol != launch_.symbols.end())
      launch_.gotEntries[name] =
          addSegment("@" + name + "@got", 8, {trunc(symbol->second, 32), extract(symbol->second, 32, 32)});
}

void Surroundings::addCodeAddress(const MachineCode& code) {
  size_t reads = 0;
  for (const FunctionBlocks& function : llvm::make_second_range(code.functions()))
    for (size_t index = 0; index < function.code().instructions.size(); ++index)
      reads += function.opcode(index).has(Trait::GetPc) && function.instruction(index).operands.size() == 1;
  // Under PAL, an entry point finds its scratch memory that way too.
  if (reads > 1 && abi_.isEntryPoint() && subject_.target.os == OperatingSystem::Pal &&
      !subject_.target.has("architected-flat-scratch"))
    throw Unsupported("llvm.amdgcn.s.getpc beside another read of the program counter");
  launch_.symbols.emplace(codeAddressSymbol, graph_.input("code-address", 16, Scope::Wave));
}

void Surroundings::layOutLds(const MachineCode& code) {
  if (!abi_.isEntryPoint())
    return;
  // What the code declares without need must not put the source's own addresses out of bounds.
  const auto isLds = [](const llvm::GlobalValue* global) { return global->getAddressSpace() == ldsSpace; };
  const bool isNeedless = abi_.mode && !survey_.hasAllocas && llvm::none_of(survey_.globals, isLds);
  uint64_t bytes = isNeedless ? 0 : abi_.ldsBytes;
  if (!abi_.mode) {
    // No descriptor says how much there is, so leave room for any layout.
    for (const llvm::GlobalValue* global : survey_.globals)
      bytes += global->getAddressSpace() == ldsSpace ? ldsBytesOf(*global) : 0;
    if (survey_.hasAllocas && abi_.convention == Convention::Kernel)
      bytes = ldsCapacity;
    if (const MachineFunction* function = subject_.assembly.find(subject_.source.getName()))
      bytes = std::min(bytes, ldsBytesForPal(*function, subject_.target).value_or(bytes));
    // PAL is told only a rounded size. With one variable, the compiler has no layout to choose.
    if (const auto only = llvm::find_if(survey_.globals, isLds); subject_.target.os == OperatingSystem::Pal &&
                                                                 !survey_.hasAllocas &&
                                                                 llvm::count_if(survey_.globals, isLds) == 1)
      if (const uint64_t size = (*only)->getDataLayout().getTypeAllocSize((*only)->getValueType());
          size <= bytes)
        launch_.symbols["llvm.amdgcn.groupstaticsize"] = graph_.constant(64, size);
  }
  // The linker places what is left as a symbol, and dynamic LDS after it.
  std::vector<const llvm::GlobalValue*> dynamic;
  for (const std::string& name : code.symbols()) {
    const llvm::GlobalValue* global = globalForSymbol(*subject_.source.getParent(), name);
    if (global && isLds(global) && global->getDataLayout().getTypeAllocSize(global->getValueType()) == 0) {
      dynamic.push_back(global);
    } else if (global && isLds(global)) {
      bytes = llvm::alignTo(
          bytes, std::max<uint64_t>(16, global->getPointerAlignment(global->getDataLayout()).value()));
      launch_.symbols[name] = graph_.constant(64, bytes);
      bytes += ldsBytesOf(*global);
    }
  }
  if (bytes > 4 * uint64_t{ldsCapacity})
    throw Unsupported("over 256 KiB of LDS");
  launch_.staticLdsBytes = bytes;
  for (const llvm::GlobalValue* global : dynamic)
    placeLdsVariable(
        global->getName().str(),
        llvm::alignTo(bytes,
                      std::max<uint64_t>(256, global->getPointerAlignment(global->getDataLayout()).value())));
}

} // namespace wavecheck
