#include "verify/comparisons/surroundings.h"

#include "support/errors.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

constexpr unsigned ldsSpace = 3;
constexpr uint32_t ldsCapacity = 1 << 16;
constexpr uint64_t segmentSpacing = 1 << 20;
constexpr uint64_t symbolSpacing = 1 << 28;
/// Scalar loads are widened to as much as sixteen words, which may run past the last argument.
constexpr size_t wordsOfSlack = 16;
constexpr std::array<std::string_view, 3> axisNames = {"x", "y", "z"};

/// The greatest size of a work-group along each axis, and whether it is also the only size.
struct GroupBounds {
  std::array<uint64_t, 3> sizes;
  uint64_t total = 1024;
  bool exact = false;
};

GroupBounds groupBoundsOf(const llvm::Function& function) {
  GroupBounds bounds;
  uint64_t most = 0;
  const llvm::StringRef range = function.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString();
  if (!range.split(',').second.trim().getAsInteger(0, most) && most >= 1 && most <= bounds.total)
    bounds.total = most;
  bounds.sizes.fill(bounds.total);
  const llvm::MDNode* required = function.getMetadata("reqd_work_group_size");
  bounds.exact = required && required->getNumOperands() == 3;
  for (unsigned axis = 0; bounds.exact && axis < 3; ++axis)
    if (const auto* size = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(required->getOperand(axis)))
      bounds.sizes[axis] = std::max<uint64_t>(1, size->getLimitedValue(1024));
  return bounds;
}

/// A work-group that is smaller than a wave fills only its first lanes.
Launch launchWithin(Graph& graph, uint64_t groupSize) {
  if (groupSize >= graph.waveSize())
    return plainLaunch(graph);
  const uint64_t lanes = llvm::maskTrailingOnes<uint64_t>(groupSize);
  graph.input("exec", graph.waveSize(), Scope::Wave, {.kind = Hint::Kind::LaneMask, .number = lanes});
  Launch launch = plainLaunch(graph);
  launch.precondition = launch.precondition & eq(launch.exec & int64_t(~lanes), 0);
  return launch;
}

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

/// A constant's initialiser, unless it holds an address. What is undefined is emitted as zero.
std::optional<std::vector<Term>> initialWords(Graph& graph, const llvm::GlobalVariable& variable) {
  const llvm::DataLayout& layout = variable.getDataLayout();
  const uint64_t bytes = layout.getTypeAllocSize(variable.getValueType());
  if (bytes > segmentSpacing / 2)
    throw Unsupported("constant over 512 KiB");
  llvm::Type* wordType = llvm::Type::getInt32Ty(variable.getContext());
  std::vector<Term> words;
  for (uint64_t offset = 0; offset < bytes; offset += 4) {
    const llvm::Constant* word = llvm::ConstantFoldLoadFromConst(
        const_cast<llvm::Constant*>(variable.getInitializer()), wordType, llvm::APInt(64, offset), layout);
    if (!llvm::isa_and_present<llvm::ConstantInt, llvm::UndefValue>(word))
      return std::nullopt;
    const auto* number = llvm::dyn_cast<llvm::ConstantInt>(word);
    words.push_back(graph.constant(32, number ? number->getZExtValue() : 0));
  }
  return words;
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

} // namespace

Surroundings::Surroundings(Graph& graph, const Subject& subject, const Abi& abi, const Survey& survey,
                           const MachineCode& code)
    : graph_(graph), subject_(subject), abi_(abi), survey_(survey),
      launch_(launchWithin(graph, groupBoundsOf(subject.source).total)) {
  launch_.usesFlatPointers = survey.usesFlatPointers;
  const bool aperturesInQueue = subject.target.codeObjectVersion < 5;
  if (survey.castsAddressSpaces && subject.target.generation < Generation::Gfx9 &&
      subject.source.hasFnAttribute(aperturesInQueue ? "amdgpu-no-queue-ptr" : "amdgpu-no-implicitarg-ptr"))
    throw Unsupported("address-space cast in a function that declines the apertures");
  if (abi.isEntryPoint())
    launch_.stackPointer = graph.constant(32, 0);
  setFloatMode();
  addIds();
  if (abi.convention == Convention::Kernel) {
    launch_.kernargPointer = newAddress("kernarg-pointer", 16, true);
    launch_.implicitArgPointer = launch_.kernargPointer + abi.implicitArgOffset;
  }
  if (groupSize_[0])
    addRuntimeData();
  addSymbols(code);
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
  launch_.floatMode = join({graph_.constant(4, 0), field(llvm::APFloat::IEEEsingle(), "denormal-mode-f32", 4),
                            field(llvm::APFloat::IEEEdouble(), "denormal-mode", 6)});
  if (subject_.target.generation < Generation::Gfx12) {
    launch_.ieeeMode = attributeOr(function, "amdgpu-ieee", abi_.convention != Convention::Shader);
    launch_.dx10Clamp = attributeOr(function, "amdgpu-dx10-clamp", true);
  }
}

void Surroundings::addIds() {
  const bool isCompute = abi_.convention == Convention::Kernel || abi_.convention == Convention::Function;
  const bool packsGroupIds = subject_.target.has("architected-sgprs");
  for (unsigned axis = 0; axis < 3 && (isCompute || packsGroupIds); ++axis)
    launch_.workGroupId[axis] =
        zext(graph_.input("work-group." + std::string(axisNames[axis]), packsGroupIds && axis > 0 ? 16 : 32,
                          Scope::Wave, {Hint::Kind::Integer}),
             32);
  if (!isCompute)
    return;
  launch_.dispatchId = graph_.input("dispatch-id", 64, Scope::Wave, {Hint::Kind::Integer});

  // Allocas may be moved to LDS, by the group's size. Before GFX9 the apertures are read from memory too.
  const bool needsSizes = survey_.readsRuntimeData || survey_.hasAllocas ||
                          (survey_.usesFlatPointers && subject_.target.generation < Generation::Gfx9);
  const GroupBounds bounds = groupBoundsOf(subject_.source);
  const uint64_t across = bounds.total >= 256 ? 2 : 1;
  const std::array<uint64_t, 3> testedShape = {bounds.total / across / across, across, across};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::string name(axisNames[axis]);
    const uint64_t most = bounds.sizes[axis];
    const uint64_t tested = needsSizes && !bounds.exact ? testedShape[axis] : most;
    const Hint hint{.kind = axis == 0 ? Hint::Kind::WorkItem : Hint::Kind::Below, .number = tested};
    Term id = most == 1
                  ? graph_.constant(32, 0)
                  : zext(graph_.input("work-item." + name, llvm::Log2_64_Ceil(most), Scope::Lane, hint), 32);
    launch_.workItemId[axis] = id;
    if (!llvm::isPowerOf2_64(most))
      launch_.precondition = launch_.precondition & ult(id, int64_t(most));
    if (!needsSizes)
      continue;
    Term size = bounds.exact ? graph_.constant(16, most)
                             : graph_.input("group-size." + name, 16, Scope::Wave,
                                            {.kind = Hint::Kind::Fixed, .number = tested});
    groupSize_[axis] = size;
    launch_.precondition = launch_.precondition & ult(id, zext(size, 32)) & ule(size, int64_t(most));
  }
  if (needsSizes && !bounds.exact)
    launch_.precondition = launch_.precondition &
                           ule(zext(groupSize_[0], 32) * zext(groupSize_[1], 32) * zext(groupSize_[2], 32),
                               int64_t(bounds.total));
}

void Surroundings::addRuntimeData() {
  std::vector<Term> packet = unknownWords("dispatch", 16);
  packet[1] = concat(groupSize_[1], groupSize_[0]);
  packet[2] = zext(groupSize_[2], 32);
  launch_.dispatchPointer = addSegment("dispatch-pointer", 16, std::move(packet));

  std::vector<Term> queue = unknownWords("queue", 18);
  queue[16] = launch_.sharedAperture;
  queue[17] = launch_.privateAperture;
  launch_.queuePointer = addSegment("queue-pointer", 16, std::move(queue));

  if (abi_.convention != Convention::Kernel)
    launch_.implicitArgPointer = addSegment("implicit-arguments", 8, implicitArguments());
}

std::vector<Term> Surroundings::implicitArguments() const {
  std::vector<Term> words = unknownWords("implicit", 64);
  if (subject_.target.codeObjectVersion < 5)
    return words;
  words[3] = concat(groupSize_[1], groupSize_[0]);
  words[4] = insert(words[4], 0, groupSize_[2]);
  words[48] = launch_.privateAperture;
  words[49] = launch_.sharedAperture;
  words[50] = trunc(launch_.queuePointer, 32);
  words[51] = extract(launch_.queuePointer, 32, 32);
  return words;
}

void Surroundings::addArguments(llvm::ArrayRef<ArgumentBits> arguments) {
  launch_.stackWords = wordsInMemory(graph_, abi_, arguments, AbiWord::Kind::Stack, abi_.stackWords);
  if (abi_.convention != Convention::Kernel)
    return;
  std::vector<Term> words =
      wordsInMemory(graph_, abi_, arguments, AbiWord::Kind::Kernarg, abi_.implicitArgOffset / 4);
  llvm::append_range(words, groupSize_[0] ? implicitArguments() : unknownWords("implicit", wordsOfSlack));
  for (unsigned axis = 0; axis < 3 && groupSize_[0] && subject_.target.os == OperatingSystem::None; ++axis)
    words[6 + axis] = zext(groupSize_[axis], 32);
  launch_.segments.push_back({launch_.kernargPointer, std::move(words)});
}

void Surroundings::addSymbol(const llvm::GlobalValue& global) {
  const std::string name = global.getName().str();
  if (global.getAddressSpace() == ldsSpace || launch_.symbols.contains(name))
    return;
  if (name.empty() || !llvm::isa<llvm::Function, llvm::GlobalVariable>(global))
    throw Unsupported(name.empty() ? "unnamed global" : "alias");
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  if (!variable && !global.isDeclarationForLinker() && !global.isDiscardableIfUnused() &&
      !subject_.assembly.find(name))
    throw Unsupported("use of a function that llc removed");
  const uint64_t alignment = variable ? variable->getPointerAlignment(variable->getDataLayout()).value() : 4;
  std::optional<std::vector<Term>> words;
  if (variable && variable->isConstant() && variable->hasDefinitiveInitializer())
    words = initialWords(graph_, *variable);
  Term address =
      words ? addSegment("@" + name, alignment, std::move(*words)) : newAddress("@" + name, alignment, false);
  launch_.symbols[name] = address;
  if (global.hasPrivateLinkage())
    launch_.symbols[".L" + name] = address;
}

void Surroundings::addSymbols(const MachineCode& code) {
  for (const llvm::GlobalValue* global : survey_.globals)
    addSymbol(*global);
  for (const std::string& name : code.symbols()) {
    const auto data = subject_.assembly.data.find(name);
    if (const llvm::GlobalValue* global = globalForSymbol(*subject_.source.getParent(), name))
      addSymbol(*global);
    else if (data != subject_.assembly.data.end() && !data->second.hasRelocations &&
             data->second.bytes.size() < segmentSpacing)
      launch_.symbols[name] = addSegment("@" + name, 16, wordsOf(graph_, data->second.bytes));
  }
  for (const std::string& name : code.gotSymbols())
    if (const auto symbol = launch_.symbols.find(name); symbol != launch_.symbols.end())
      launch_.gotEntries[name] =
          addSegment("@" + name + "@got", 8, {trunc(symbol->second, 32), extract(symbol->second, 32, 32)});
}

void Surroundings::layOutLds(const MachineCode& code) {
  if (!abi_.isEntryPoint())
    return;
  uint64_t bytes = abi_.ldsBytes;
  if (!abi_.mode) {
    // No descriptor says how much there is, so leave room for any layout.
    for (const llvm::GlobalValue* global : survey_.globals)
      bytes += global->getAddressSpace() == ldsSpace ? ldsBytesOf(*global) : 0;
    if (survey_.hasAllocas && abi_.convention == Convention::Kernel)
      bytes = ldsCapacity;
  }
  // The linker places what is left as a symbol.
  for (const std::string& name : code.symbols()) {
    const llvm::GlobalValue* global = globalForSymbol(*subject_.source.getParent(), name);
    if (global && global->getAddressSpace() == ldsSpace) {
      bytes = llvm::alignTo(
          bytes, std::max<uint64_t>(16, global->getPointerAlignment(global->getDataLayout()).value()));
      launch_.symbols[name] = graph_.constant(64, bytes);
      bytes += ldsBytesOf(*global);
    }
  }
  if (bytes > 4 * uint64_t{ldsCapacity})
    throw Unsupported("over 256 KiB of LDS");
  launch_.staticLdsBytes = bytes;
}

} // namespace wavecheck
