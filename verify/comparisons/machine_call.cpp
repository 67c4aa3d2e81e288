#include "verify/comparisons/machine_call.h"

#include "codegen/target/cdna5.h"
#include "semantics/isa/memory.h"
#include "semantics/isa/no_effects.h"
#include "semantics/isa/symbols.h"
#include "semantics/state/cluster.h"
#include "semantics/state/integer_formulas.h"
#include "semantics/state/wave_inputs.h"
#include "semantics/term/walk.h"
#include "support/errors.h"

#include <llvm/Support/MathExtras.h>

namespace wavecheck {
namespace {

using Kind = AbiWord::Kind;

constexpr unsigned halfToSingleShift = fractionBits(Format::Single) - fractionBits(Format::Half);

/// These two conversions keep a NaN's sign and payload, as the hardware's do.
Term widenHalf(Term half) {
  Term nan = join({half.graph().constant(halfToSingleShift, 0), trunc(half, 9),
                   half.graph().constant(9, 0x1ff), signBit(half)});
  return withNaN(convert({half, Format::Half}, Format::Single), nan).bits;
}

Term narrowToHalf(Term single) {
  Term nan = join({extract(single, halfToSingleShift, 9), single.graph().constant(6, 0x3f), signBit(single)});
  return withNaN(convert({single, Format::Single}, Format::Half), nan).bits;
}

/// A piece with whatever the ABI puts above it.
Term filled(const Piece& piece, Term element) {
  Term bits = extract(element, piece.from, piece.width);
  switch (piece.filling) {
  case Filling::Unspecified: return bits;
  case Filling::Zeros: return zext(bits, 32);
  case Filling::ZerosInByte: return zext(bits, llvm::alignTo(piece.shift + piece.width, 8) - piece.shift);
  case Filling::Sign: return sext(bits, 32);
  case Filling::WidenedHalf: return widenHalf(bits);
  case Filling::WidenedBFloat: return concat(bits, bits.like(0));
  }
  return bits;
}

Term readPiece(const Piece& piece, Term word) {
  switch (piece.filling) {
  case Filling::Zeros:
  case Filling::Sign: return word;
  case Filling::WidenedHalf: return narrowToHalf(word);
  case Filling::WidenedBFloat: return quietIfNaN({extract(word, 16, 16), Format::BFloat}).bits;
  default: return extract(word, piece.shift, piece.width);
  }
}

/// `low`, which may be missing, with junk above it up to `width` bits.
Term padded(Graph& graph, Term low, unsigned width, Scope scope) {
  if (low && low.width() == width)
    return low;
  return low ? concat(graph.junk(width - low.width(), scope), low) : graph.junk(width, scope);
}

Scope scopeOf(Kind kind) { return kind == Kind::Sgpr || kind == Kind::Kernarg ? Scope::Wave : Scope::Lane; }

/// The words of one kind that hold arguments, by index. Pieces come in rising order within a word.
std::map<unsigned, Term> assembleWords(Graph& graph, const Abi& abi, llvm::ArrayRef<ArgumentBits> arguments,
                                       Kind kind) {
  std::map<unsigned, Term> words;
  for (size_t index = 0; index < arguments.size(); ++index)
    for (const Piece& piece : abi.arguments[index].pieces)
      if (piece.location.kind == kind) {
        Term& word = words[piece.location.index];
        Term bits = filled(piece, arguments[index][piece.element]);
        word = piece.shift == 0 ? bits : concat(bits, padded(graph, word, piece.shift, scopeOf(kind)));
      }
  for (auto& [index, word] : words)
    word = padded(graph, word, 32, scopeOf(kind));
  return words;
}

/// Whether v_writelane can have had a part in it. What comes out of a loop may have any form.
bool mayBeWrittenByLane(Term value) {
  return dependsOn(value, Role::Internal) ||
         std::ranges::any_of(postOrder(value), [](Term term) { return term.is(Op::LaneId); });
}

/// Whether its bits are those of inputs, just rearranged.
bool isAnyValue(Term value) {
  return std::ranges::all_of(postOrder(value), [](Term term) {
    return term.is(Op::Var) || term.is(Op::Extract) || term.is(Op::Concat);
  });
}

bool namesHighExec(const MachineCode& code, const Target& target) {
  return target.waveSize == 32 && llvm::is_contained(code.registers(), Register{RegisterFile::Exec, 1});
}

Term preloadedWords(const Launch& launch, size_t first, size_t count) {
  for (const Segment& segment : launch.segments)
    if (segment.base == launch.kernargPointer && first + count <= segment.words.size())
      return join(llvm::ArrayRef(segment.words).slice(first, count));
  throw Unsupported("preloading beyond the kernel's arguments");
}

} // namespace

Term inActiveLanes(const Launch& launch, Term word, const std::string& name) {
  return isAnyValue(word) ? word : ite(launch.active(), word, launch.graph->input(name, 32, Scope::Lane));
}

Float quietIfNaN(Float value) {
  if (value.bits.is(Op::WithNaN))
    return withNaN(value.withBits(value.bits[0]), quiet(value.withBits(value.bits[1])).bits);
  return withNaN(value, quiet(value).bits);
}

std::vector<Term> wordsInMemory(Graph& graph, const Abi& abi, llvm::ArrayRef<ArgumentBits> arguments,
                                AbiWord::Kind kind, size_t count) {
  std::vector<Term> words(count);
  for (const auto& [index, word] : assembleWords(graph, abi, arguments, kind))
    words[index] = word;
  const std::string name = kind == Kind::Stack ? "stack[" : "kernarg[";
  for (size_t index = 0; index < count; ++index)
    if (!words[index])
      words[index] =
          graph.input(name + std::to_string(index) + "]", 32, scopeOf(kind), {Hint::Kind::Integer});
  return words;
}

Register registerAt(AbiWord location) {
  return {location.kind == Kind::Sgpr ? RegisterFile::Sgpr : RegisterFile::Vgpr, location.index};
}

Term asPassed(const Piece& piece, Term element, std::optional<Format> format) {
  const unsigned wholeWords = llvm::alignTo(element.width(), 32);
  if (piece.filling == Filling::Zeros)
    return zext(element, wholeWords);
  if (piece.filling == Filling::Sign)
    return sext(element, wholeWords);
  return isWidened(piece.filling) ? quietIfNaN({element, *format}).bits : element;
}

std::vector<Term> elementsIn(llvm::ArrayRef<Piece> pieces, llvm::function_ref<Term(AbiWord)> wordAt) {
  std::vector<std::map<unsigned, Term>> parts;
  for (const Piece& piece : pieces) {
    parts.resize(std::max<size_t>(parts.size(), piece.element + 1));
    parts[piece.element][piece.from] = readPiece(piece, wordAt(piece.location));
  }
  std::vector<Term> elements;
  for (const std::map<unsigned, Term>& part : parts) {
    Term& element = elements.emplace_back();
    for (const auto& [from, bits] : part)
      element = element ? concat(bits, element) : bits;
  }
  return elements;
}

std::vector<std::pair<Register, Term>> registersHolding(Graph& graph, llvm::ArrayRef<Piece> pieces,
                                                        const std::vector<Term>& elements) {
  std::vector<std::pair<Register, Term>> registers;
  const Abi abi{.arguments = {ArgumentLayout{pieces.vec()}}};
  for (const auto& [index, word] : assembleWords(graph, abi, llvm::ArrayRef(&elements, 1), Kind::Vgpr))
    registers.emplace_back(registerAt({Kind::Vgpr, index}), word);
  return registers;
}

void storeResult(Effects& effects, Term pointer, Term guard, llvm::ArrayRef<Leaf> leaves,
                 llvm::ArrayRef<Term> elements, llvm::ArrayRef<Term> poison) {
  for (const auto [index, leaf] : llvm::enumerate(leaves)) {
    if (leaf.bitOffset % 8 != 0)
      throw Unsupported("result in memory with elements that are not whole bytes");
    const unsigned bytes = llvm::divideCeil(leaf.width, 8);
    effects.store({Space::Private, pointer + int64_t(leaf.bitOffset / 8), bytes, guard},
                  {zext(elements[index], 8 * bytes), poison.empty() ? Term() : sext(poison[index], bytes)});
  }
}

MachineCall::MachineCall(const Abi& abi, const Target& target, const Launch& launch,
                         llvm::ArrayRef<ArgumentBits> arguments, Term resultPointer)
    : abi_(abi), target_(target), launch_(launch) {
  if (!abi.isEntryPoint())
    finish_.returnAddress = returnAddressOf(*launch.graph);
  finish_.mustRunOffEnd = finish_.mayRunOffEnd = abi.convention == Convention::Shader && !abi.result.empty();
  for (const auto& [special, reg] : abi.specials) {
    finish_.skipsPrologue |= special == Special::PreloadedArguments && !isCdna5(target_);
    if (Term value = specialValue(special, reg))
      registers_.emplace_back(reg, value);
  }
  for (const Kind kind : {Kind::Sgpr, Kind::Vgpr})
    for (const auto& [index, word] : assembleWords(*launch.graph, abi, arguments, kind))
      registers_.emplace_back(registerAt({kind, index}), word);
  if (abi.resultPointer)
    registers_.emplace_back(registerAt(*abi.resultPointer), resultPointer);
}

Term MachineCall::specialValue(Special special, const Register& reg) const {
  Graph& graph = *launch_.graph;
  const auto& [itemX, itemY, itemZ] = launch_.workItemId;
  const auto [groupX, groupY, groupZ] =
      isCdna5(target_) && launch_.workGroupId[0] ? Cluster(graph).position : launch_.workGroupId;
  switch (special) {
  case Special::ScratchDescriptor: return scratchDescriptor(graph);
  case Special::ImplicitBufferPointer: return driverTablePointer(graph);
  case Special::DispatchPointer: return launch_.dispatchPointer;
  case Special::QueuePointer: return launch_.queuePointer;
  case Special::KernargPointer: return launch_.kernargPointer;
  case Special::ImplicitArgPointer: return launch_.implicitArgPointer;
  case Special::DispatchId: return launch_.dispatchId;
  case Special::PreloadedArguments: return preloadedWords(launch_, abi_.firstPreloadedWord, reg.count);
  case Special::WorkGroupX: return groupX;
  case Special::WorkGroupY: return groupY;
  case Special::WorkGroupZ: return groupZ;
  case Special::PackedWorkGroupYZ: return groupY ? concat(trunc(groupZ, 16), trunc(groupY, 16)) : Term();
  case Special::PlaceInCluster: return Cluster(graph).packed();
  case Special::WorkItemX: return itemX;
  case Special::WorkItemY: return itemY;
  case Special::WorkItemZ: return itemZ;
  case Special::PackedWorkItems:
    return itemX ? zext(trunc(join({trunc(itemX, 10), trunc(itemY, 10), trunc(itemZ, 10)}),
                              10 * std::min(abi_.workItemDimensions, 3U)),
                        32)
                 : Term();
  case Special::StackPointer:
    return shl(launch_.stackPointer, abi_.scalesStackPointer ? llvm::Log2_32(target_.waveSize) : 0);
  case Special::ReturnAddress: return finish_.returnAddress;
  }
  return {};
}

Branching MachineCall::trapEnding() const {
  return target_.os == OperatingSystem::Hsa && target_.has("trap-handler") ? Branching::Trap
                                                                           : Branching::EndProgram;
}

Wave MachineCall::enter(Effects& effects) const {
  Wave wave(target_, launch_, effects);
  for (const auto& [reg, value] : registers_)
    wave.set(reg, isVector(reg) && !abi_.isEntryPoint() ? inActiveLanes(launch_, value, registerName(reg))
                                                        : value);
  // GFX12 has no IEEE or DX10_CLAMP bit, and its descriptors use their places for other things.
  if (abi_.mode)
    wave.setMode(wave.graph().constant(32, *abi_.mode & (target_.generation >= gfx12 ? ~0x300U : ~0U)));
  for (const Piece& piece : abi_.result)
    wave.declare(registerAt(piece.location));
  // s_setreg writes it without naming it.
  wave.declare({RegisterFile::FlatScratch, 0, 2});
  return wave;
}

Term MachineCall::valueOnEntry(const Register& reg) const {
  NoEffects effects;
  return enter(effects).get(reg);
}

std::vector<Term> MachineCall::resultIn(const std::function<Term(const Register&)>& valueOf) const {
  return elementsIn(abi_.result,
                    [&](AbiWord word) { return given(launch_.active(), valueOf(registerAt(word))); });
}

void MachineCall::listPreserved(const MachineCode& code, const Wave& before, const Wave& after, Leeway leeway,
                                std::vector<Outcome::Preserved>& preserved) const {
  Term everywhere = launch_.graph->boolean(true);
  Term inactive = ~launch_.active();
  std::vector<Register> registers = code.registers();
  for (const Register reg : {Register{RegisterFile::FlatScratch, 0}, Register{RegisterFile::FlatScratch, 1}})
    if (!llvm::is_contained(registers, reg))
      registers.push_back(reg);
  const uint64_t writtenLanes =
      leeway.writtenLanes | (target_.waveSize == 32 ? leeway.writtenLanes >> 32 : 0);
  for (const Register& reg : registers) {
    const bool saved = isCalleeSaved(abi_, target_, reg);
    if (!saved && !isVector(reg))
      continue;
    Term old = before.get(reg);
    Term now = saved ? after.get(reg) : given(inactive, after.get(reg));
    Term where = saved ? everywhere : inactive;
    if (!saved && now != old && leeway.wordsWrittenByLane > 0 && mayBeWrittenByLane(now)) {
      leeway.wordsWrittenByLane -= dependsOn(now, Role::Internal) ? 0 : 1;
      where = where & ~laneBit(launch_.exec.like(int64_t(writtenLanes)));
      if (leeway.lanesKnownWritten)
        after.effects().unprovedIf(inactive & ~laneBit(leeway.lanesKnownWritten) & ne(now, old),
                                   "v_writelane may change another inactive lane than the source's");
    }
    if (!saved && reg.file == RegisterFile::Agpr)
      now = launch_.graph->doubt("agpr-inactive-lanes", now, old);
    if (now != old)
      preserved.push_back({registerName(reg) + (saved ? "" : " of an inactive lane"), old, now, where});
  }
  if (after.exec() != before.exec())
    preserved.push_back({"exec", before.exec(), after.exec(), everywhere});
  if (const Register high{RegisterFile::Exec, 1};
      namesHighExec(code, target_) && after.get(high) != before.get(high))
    preserved.push_back({"exec_hi", before.get(high),
                         launch_.graph->doubt("exec-hi-zero", after.get(high), before.get(high)),
                         everywhere});
}

MachineCall::Returned MachineCall::run(const MachineCode& code, Effects& effects, Leeway leeway,
                                       const UnknownCall& callUnknown, const UnknownCall& chain) const {
  Wave entry = enter(effects);
  if (const Register high{RegisterFile::Exec, 1}; namesHighExec(code, target_))
    entry.set(high, launch_.graph->doubt("exec-hi-zero", launch_.graph->constant(32, 0), entry.get(high)));
  if (llvm::is_contained(llvm::make_first_range(abi_.specials), Special::PreloadedArguments))
    effects.assume("firmware-preloads");
  if (leeway.setsExec)
    entry.setExec(execBeforeSetting(*launch_.graph));
  if (leeway.ldsKernel)
    entry.set({RegisterFile::Sgpr, 15}, launch_.graph->constant(32, *leeway.ldsKernel));
  Finish finish = finish_;
  finish.mayKill = leeway.kills;
  if (leeway.trap)
    finish.trap = trapEnding();
  if (leeway.trap)
    entry.declare({RegisterFile::Sgpr, 0, 2});
  if (callUnknown)
    finish.callUnknown = [&](Wave& wave, Term destination) { callUnknown(wave, destination, entry); };
  if (chain)
    finish.chain = [&](Wave& wave, Term destination) { chain(wave, destination, entry); };
  const MachineExit exit = code.run(entry, finish);
  Returned returned{resultIn([&](const Register& reg) { return exit.wave.get(reg); })};
  if (leeway.mode)
    returned.elements.push_back(exit.wave.mode());
  if (leeway.trap)
    returned.elements.push_back(exit.trapped);
  if (leeway.kills && hasEpilog())
    returned.elements.push_back(exit.wave.active());
  Term yes = launch_.graph->boolean(true);
  if (exit.finished != yes)
    returned.preserved.push_back(
        {abi_.isEntryPoint() ? "end of the program" : "return to the caller", yes, exit.finished, yes});
  // Before GFX9, the handler cannot find the queue for itself (AMDGPUUsage, Trap Handler ABI).
  if (leeway.trap && leeway.hasQueue && trapEnding() == Branching::Trap &&
      target_.generation < Generation::Gfx9)
    returned.preserved.push_back({"the queue's address in s[0:1] at the trap", launch_.queuePointer,
                                  exit.wave.get({RegisterFile::Sgpr, 0, 2}), exit.trapped});
  const size_t firstRegister = returned.preserved.size();
  // The epilog runs for the lanes that the shader leaves on.
  if (const Term exec = exit.wave.exec(); finish_.mustRunOffEnd && exec != launch_.exec) {
    const Term helpers = leeway.helperLanes ? wholeQuads(launch_.exec) & ~launch_.exec : exec.like(0);
    returned.preserved.push_back(
        {"exec", launch_.exec, (leeway.kills ? exec | launch_.exec : exec) & ~helpers, yes});
  }
  if (!abi_.isEntryPoint() && leeway.writtenLanes == ~uint64_t{0})
    effects.assume("one-lane-written");
  if (!abi_.isEntryPoint())
    listPreserved(code, entry, exit.wave, leeway, returned.preserved);
  if (const Term mode = exit.wave.mode();
      (!abi_.isEntryPoint() || finish_.mustRunOffEnd) && !leeway.mode && mode != entry.mode())
    returned.preserved.push_back(
        {"mode", entry.mode(),
         abi_.isEntryPoint() ? mode.graph().doubt("epilog-needs-mode", mode, entry.mode()) : mode, yes});
  for (Outcome::Preserved& preserved : llvm::drop_begin(returned.preserved, firstRegister))
    preserved.where = preserved.where & ~exit.trapped;
  return returned;
}

} // namespace wavecheck
