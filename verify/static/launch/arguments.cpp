// A kernel's arguments: where the metadata puts them, and the prologue that preloads them.

#include "codegen/read/kernel_descriptor.h"
#include "codegen/target/cdna5.h"
#include "codegen/target/release.h"
#include "verify/static/launch/rules.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Module.h>

namespace wavecheck::launch {
namespace {

using std::to_string;
using Base = TracedValue::Base;

constexpr Rule offsetRule{"argument-offset", "Code Object Metadata, Kernel Argument Metadata Map"};
constexpr Rule sizeRule{"kernarg-size", "Kernel Descriptor"};
constexpr Rule entryRule{"preload-entry", "Preloaded Kernel Arguments"};
constexpr Rule prologueRule{"preload-prologue", "Preloaded Kernel Arguments"};

struct ArgumentPlace {
  std::string name;
  int64_t offset = 0;
  int64_t size = 0;

  std::string text() const { return to_string(size) + " bytes at offset " + to_string(offset); }
};

struct HiddenPlace {
  std::string_view kind;
  int64_t offset; ///< Behind the source's arguments.
  int64_t size;
};

/// From code object version 5, and before it.
constexpr HiddenPlace hiddenPlaces[] = {
    {"block_count_x", 0, 4},       {"block_count_y", 4, 4},      {"block_count_z", 8, 4},
    {"group_size_x", 12, 2},       {"group_size_y", 14, 2},      {"group_size_z", 16, 2},
    {"remainder_x", 18, 2},        {"remainder_y", 20, 2},       {"remainder_z", 22, 2},
    {"global_offset_x", 40, 8},    {"global_offset_y", 48, 8},   {"global_offset_z", 56, 8},
    {"grid_dims", 64, 2},          {"printf_buffer", 72, 8},     {"hostcall_buffer", 80, 8},
    {"multigrid_sync_arg", 88, 8}, {"heap_v1", 96, 8},           {"default_queue", 104, 8},
    {"completion_action", 112, 8}, {"dynamic_lds_size", 120, 4}, {"private_base", 192, 4},
    {"shared_base", 196, 4},       {"queue_ptr", 200, 8}};
constexpr HiddenPlace oldHiddenPlaces[] = {{"global_offset_x", 0, 8},    {"global_offset_y", 8, 8},
                                           {"global_offset_z", 16, 8},   {"printf_buffer", 24, 8},
                                           {"hostcall_buffer", 24, 8},   {"default_queue", 32, 8},
                                           {"completion_action", 40, 8}, {"multigrid_sync_arg", 48, 8}};

std::optional<ArgumentPlace> listed(const MachineFunction& code, const std::string& key,
                                    const std::string& name) {
  const auto offset = code.settings.find("metadata." + key + ".offset");
  const auto size = code.settings.find("metadata." + key + ".size");
  if (offset == code.settings.end() || size == code.settings.end())
    return std::nullopt;
  return ArgumentPlace{name, int32_t(offset->second), int32_t(size->second)};
}

std::vector<ArgumentPlace> listedArguments(const MachineFunction& code) {
  std::vector<ArgumentPlace> places;
  while (auto place =
             listed(code, "args." + to_string(places.size()), "argument " + to_string(places.size())))
    places.push_back(*place);
  return places;
}

std::vector<ArgumentPlace> allListed(const MachineFunction& code) {
  std::vector<ArgumentPlace> places = listedArguments(code);
  constexpr std::string_view prefix = "metadata.hidden_";
  for (auto each = code.settings.lower_bound(prefix);
       each != code.settings.end() && each->first.starts_with(prefix); ++each)
    if (llvm::StringRef key = each->first; key.consume_front("metadata.") && key.consume_back(".offset"))
      if (auto place = listed(code, key.str(), key.str()))
        places.push_back(*place);
  std::ranges::sort(places, {},
                    [](const ArgumentPlace& place) { return std::pair(place.offset, place.size); });
  return places;
}

bool hasMetadata(const MachineFunction& code) {
  return code.settings.contains("metadata.kernarg_segment_size");
}

struct SourceLayout {
  std::vector<ArgumentPlace> arguments;
  int64_t end = 0;
  int64_t alignment = 1;
};

SourceLayout layOut(const llvm::Function& source) {
  const llvm::DataLayout& layout = source.getDataLayout();
  SourceLayout result;
  for (const llvm::Argument& argument : source.args()) {
    if (argument.hasAttribute("amdgpu-hidden-argument"))
      continue;
    const bool byRef = argument.hasByRefAttr();
    llvm::Type* type = byRef ? argument.getParamByRefType() : argument.getType();
    const llvm::Align alignment =
        layout.getValueOrABITypeAlignment(byRef ? argument.getParamAlign() : std::nullopt, type);
    const ArgumentPlace& place = result.arguments.emplace_back(ArgumentPlace{
        "argument " + to_string(argument.getArgNo()), int64_t(llvm::alignTo(result.end, alignment)),
        int64_t(layout.getTypeAllocSize(type).getKnownMinValue())});
    result.end = place.offset + place.size;
    // No load needs more than 16, but a source can see where a `byref` argument lies.
    result.alignment = std::max<int64_t>(result.alignment, byRef ? alignment.value()
                                                                 : std::min<uint64_t>(alignment.value(), 16));
  }
  return result;
}

void checkAgainstSource(const EntryPoint& entry, const llvm::Function& source) {
  const MachineFunction& code = entry.code.function;
  const SourceLayout expected = layOut(source);
  if (const Stated& size = entry.declared.kernargBytes; size && size->value < expected.end)
    entry.fault(sizeRule,
                "the source's arguments take " + to_string(expected.end) + " bytes, but " + size->text(),
                "at least " + to_string(expected.end) + " bytes");
  if (!hasMetadata(code))
    return;
  const std::vector<ArgumentPlace> places = listedArguments(code);
  if (places.size() != expected.arguments.size())
    return entry.fault(offsetRule,
                       "the metadata lists " + to_string(places.size()) + " arguments, but the source has " +
                           to_string(expected.arguments.size()),
                       "one entry for each");
  for (const auto& [place, wanted] : llvm::zip(places, expected.arguments))
    if (place.offset != wanted.offset || place.size != wanted.size)
      entry.fault(offsetRule,
                  "the metadata gives " + place.name + " " + place.text() +
                      ", which is not where the calling convention has it",
                  wanted.text());
  if (const Stated alignment = settingIn(code, "metadata.kernarg_segment_align");
      alignment && alignment->value < expected.alignment)
    entry.fault(offsetRule,
                "an argument is aligned to " + to_string(expected.alignment) + " bytes, but " +
                    alignment->text(),
                "an alignment of " + to_string(expected.alignment));
  const bool isOld = !code.settings.contains("metadata.hidden_block_count_x.offset") &&
                     entry.subject.target.codeObjectVersion < 5;
  for (const auto& [kind, offset, size] :
       isOld ? llvm::ArrayRef(oldHiddenPlaces) : llvm::ArrayRef(hiddenPlaces)) {
    const std::string key = "hidden_" + std::string(kind);
    const ArgumentPlace wanted{key, int64_t(llvm::alignTo(expected.end, 8)) + offset, size};
    if (const auto place = listed(code, key, key);
        place && (place->offset != wanted.offset || place->size != size))
      entry.fault(offsetRule,
                  "the metadata gives " + key + " " + place->text() +
                      ", which is not where the calling convention has it",
                  wanted.text());
  }
}

/// The instruction that begins where firmware enters, if one does. Nothing if sizes are not known.
std::optional<std::optional<size_t>> instructionAtPreloadEntry(const DescribedCode& code) {
  int64_t least = 0;
  int64_t most = 0;
  for (size_t index = 0; index < code.size() && least <= int64_t(preloadPrologueBytes); ++index) {
    const Padding padding = paddingBefore(code.function, index);
    const uint64_t alignment = std::max<int64_t>(padding.alignment, 1);
    least = int64_t(llvm::alignTo(least + padding.fill, alignment));
    most = int64_t(llvm::alignTo(most + padding.fill, alignment));
    if (least <= int64_t(preloadPrologueBytes) && most >= int64_t(preloadPrologueBytes))
      return least == most ? std::optional(std::optional(index)) : std::nullopt;
    const Description& description = code[index];
    const bool isWord =
        description.branching != Branching::None || description.hasAny({Trait::CounterWait, Trait::Nop});
    least += description.unit == ExecutionUnit::Smem ? 8 : 4;
    most += isWord ? 4 : 8;
  }
  return std::optional<size_t>();
}

/// Where the prologue goes on: at the target of its first jump, or after it if it has none.
std::optional<size_t> endOfPrologue(const DescribedCode& code, size_t entry) {
  for (size_t index = 0; index < std::min(entry, code.size()); ++index)
    if (code[index].branching != Branching::None)
      return code[index].branching == Branching::Jump ? std::optional(code.flow.after(index)[0])
                                                      : std::nullopt;
  return entry;
}

} // namespace

void checkArguments(const EntryPoint& entry) {
  const std::vector<ArgumentPlace> places = allListed(entry.code.function);
  if (entry.subject.source && entry.declared.input(UserInput::KernargPointer))
    checkAgainstSource(entry, *entry.subject.source);
  const Stated& size = entry.declared.kernargBytes;
  for (size_t index = 0; index < places.size(); ++index) {
    const ArgumentPlace& place = places[index];
    if (size && place.offset + place.size > size->value)
      entry.fault(sizeRule, "the metadata gives " + place.name + " " + place.text() + ", but " + size->text(),
                  "at least " + to_string(place.offset + place.size) + " bytes");
    if (index > 0 && place.size > 0 && places[index - 1].offset + places[index - 1].size > place.offset)
      entry.fault(offsetRule,
                  "the metadata gives " + place.name + " " + place.text() + ", where " +
                      places[index - 1].name + " lies",
                  "a place of its own for each");
  }
}

/// With a source, what the code reads is the source's doing, and its values are compared.
void checkArgumentLoad(const EntryPoint& entry, size_t index, const TracedRegisters& registers) {
  if (entry.subject.source || entry.code[index].memory != MemoryClass::Load)
    return;
  const TracedValue address = registers.address();
  const Peak here = entry.at(index);
  const Stated& size = entry.declared.kernargBytes;
  const Stated& pointer = entry.declared.input(UserInput::KernargPointer);
  // A source may ask for such a load, and the size only advises the firmware.
  if (address.base == Base::Kernarg && size && address.offset >= size->value)
    entry.fault(sizeRule,
                cite(here) + " reads the arguments at offset " + to_string(address.offset) + ", but " +
                    size->text(),
                "at least " + to_string(address.offset + int64_t(entry.code[index].bytes)) + " bytes", here,
                Verdict::Inconclusive);
  if (entry.code[index].unit == ExecutionUnit::Smem && address.origins == origin::unwritten && pointer &&
      pointer->value == 0 && size && size->value > 0)
    entry.fault({"input-disabled", "Initial Kernel Execution State"},
                cite(here) + " loads through registers that nothing sets, and " + pointer->text(),
                "it set to 1", here);
}

void checkPreloadPrologue(const EntryPoint& entry) {
  const Declaration& declared = entry.declared;
  const DescribedCode& code = entry.code;
  // All firmware for gfx1250 preloads, so its kernels have no prologue.
  if (declared.preloadedWords == 0 || isCdna5(entry.subject.target))
    return;
  const auto found = instructionAtPreloadEntry(code);
  if (!found)
    return entry.report.assume("launch-settings");
  const std::string entered =
      "firmware that preloads arguments enters the kernel " + to_string(preloadPrologueBytes) + " bytes in";
  const char* alignIt = "`.p2align 8` between the prologue and the body";
  if (!*found)
    return entry.fault(entryRule, entered + ", where no instruction of it begins", alignIt);
  const size_t body = **found;
  // A prologue that stops the wave on older firmware gives no wrong result.
  const std::optional<size_t> next = endOfPrologue(code, body);
  if (!next || *next >= code.size())
    return;
  // No-ops are padding in a code object.
  size_t reached = *next;
  while (reached < body && code[reached].has(Trait::Nop))
    ++reached;
  if (reached != body)
    return entry.fault(entryRule,
                       entered + ", at " + cite(entry.at(body)) + ", but the prologue goes on at " +
                           cite(entry.at(*next)),
                       alignIt, entry.at(body));
  if (!hasChange(entry.subject.target, Change::PreloadHasPrologue))
    return;

  const EntryValues start = entryValuesOf(declared, entry.subject.target);
  size_t last = 0;
  while (last + 1 < body && code[last].branching == Branching::None)
    ++last;
  traceOrigins(code, start, [&](size_t index, const TracedRegisters& registers) {
    if (index != (code[last].branching == Branching::Jump ? last : body))
      return;
    for (unsigned word = 0; word < declared.preloadedWords; ++word) {
      const unsigned sgpr = declared.sgprsBefore() + word;
      const int32_t wanted = 4 * int32_t(declared.firstPreloadedWord + word);
      const TracedValue value = registers.valueOf({RegisterFile::Sgpr, sgpr});
      if (value.base == Base::KernargWord ? value.offset != wanted : value.origins == origin::unwritten)
        entry.fault(
            prologueRule,
            "firmware preloads s" + to_string(sgpr) + " from offset " + to_string(wanted) +
                " of the arguments, but the prologue for older firmware reaches " + cite(entry.at(index)) +
                (value.base == Base::KernargWord ? " with the word at offset " + to_string(value.offset)
                                                 : " with nothing") +
                " in it",
            "a load from offset " + to_string(wanted), entry.at(index));
    }
  });
}

} // namespace wavecheck::launch
