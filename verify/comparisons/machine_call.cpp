#include "verify/comparisons/machine_call.h"

#include "semantics/isa/memory.h"
#include "semantics/isa/symbols.h"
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

Register registerAt(AbiWord location) {
  return {location.kind == Kind::Sgpr ? RegisterFile::Sgpr : RegisterFile::Vgpr, location.index};
}

Term preloadedWords(const Launch& launch, size_t first, size_t count) {
  for (const Segment& segment : launch.segments)
    if (segment.base == launch.kernargPointer && first + count <= segment.words.size())
      return join(llvm::ArrayRef(segment.words).slice(first, count));
  throw Unsupported("preloading beyond the kernel's arguments");
}

} // namespace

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

MachineCall::MachineCall(const Abi& abi, const Target& target, const Launch& launch,
                         llvm::ArrayRef<ArgumentBits> arguments, Term resultPointer)
    : abi_(abi), target_(target), launch_(launch) {
  if (!abi.isEntryPoint())
    finish_.returnAddress = launch.graph->input("return-address", 64, Scope::Wave);
  finish_.mayRunOffEnd = abi.convention == Convention::Shader && !abi.result.empty();
  for (const auto& [special, reg] : abi.specials) {
    finish_.skipsPrologue |= special == Special::PreloadedArguments;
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
  const auto& [groupX, groupY, groupZ] = launch_.workGroupId;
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

Wave MachineCall::enter(Effects& effects) const {
  Wave wave(target_, launch_, effects);
  for (const auto& [reg, value] : registers_)
    wave.set(reg, value);
  // GFX12 has no IEEE or DX10_CLAMP bit, and its descriptors use their places for other things.
  if (abi_.mode)
    wave.setMode(wave.graph().constant(32, *abi_.mode & (target_.generation >= gfx12 ? ~0x300U : ~0U)));
  for (const Piece& piece : abi_.result)
    wave.declare(registerAt(piece.location));
  return wave;
}

std::vector<Term> MachineCall::resultIn(const std::function<Term(const Register&)>& valueOf) const {
  std::vector<std::map<unsigned, Term>> parts;
  for (const Piece& piece : abi_.result) {
    parts.resize(std::max<size_t>(parts.size(), piece.element + 1));
    parts[piece.element][piece.from] =
        readPiece(piece, given(launch_.active(), valueOf(registerAt(piece.location))));
  }
  std::vector<Term> elements;
  for (const std::map<unsigned, Term>& pieces : parts) {
    Term& element = elements.emplace_back();
    for (const auto& [from, bits] : pieces)
      element = element ? concat(bits, element) : bits;
  }
  return elements;
}

void MachineCall::listPreserved(const MachineCode& code, const Wave& before, const Wave& after, Leeway leeway,
                                std::vector<Outcome::Preserved>& preserved) const {
  Term everywhere = launch_.graph->boolean(true);
  Term inactive = ~launch_.active();
  for (const Register& reg : code.registers()) {
    const bool saved = isCalleeSaved(abi_, target_, reg);
    if (!saved && (!isVector(reg) || leeway.inactiveLanes))
      continue;
    Term old = before.get(reg);
    Term now = saved ? after.get(reg) : given(inactive, after.get(reg));
    if (!saved && reg.file == RegisterFile::Agpr)
      now = launch_.graph->doubt("agpr-inactive-lanes", now, old);
    if (now != old)
      preserved.push_back({registerName(reg) + (saved ? "" : " of an inactive lane"), old, now,
                           saved ? everywhere : inactive});
  }
  if (after.exec() != before.exec())
    preserved.push_back({"exec", before.exec(), after.exec(), everywhere});
}

MachineCall::Returned MachineCall::run(const MachineCode& code, Effects& effects, Leeway leeway) const {
  const Wave entry = enter(effects);
  const MachineExit exit = code.run(entry, finish_);
  Returned returned{resultIn([&](const Register& reg) { return exit.wave.get(reg); })};
  if (leeway.mode)
    returned.elements.push_back(exit.wave.mode());
  Term yes = launch_.graph->boolean(true);
  if (exit.finished != yes)
    returned.preserved.push_back(
        {abi_.isEntryPoint() ? "end of the program" : "return to the caller", yes, exit.finished, yes});
  if (abi_.isEntryPoint())
    return returned;
  listPreserved(code, entry, exit.wave, leeway, returned.preserved);
  if (!leeway.mode && exit.wave.mode() != entry.mode())
    returned.preserved.push_back({"mode", entry.mode(), exit.wave.mode(), yes});
  return returned;
}

} // namespace wavecheck
