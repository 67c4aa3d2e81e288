#include "codegen/read/assembly_placement.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

/// The assembler gives `.data.x` the flags of `.data`, and `.datax` none.
bool isKindOf(StringRef name, std::initializer_list<StringRef> kinds) {
  return llvm::any_of(kinds, [&](StringRef kind) {
    return name.starts_with(kind) && (name.size() == kind.size() || name[kind.size()] == '.');
  });
}

bool isZero(uint8_t byte) { return byte == 0; }

/// Whether the only character that is zero is the last.
bool isOneString(llvm::ArrayRef<uint8_t> bytes, uint64_t characterBytes) {
  for (; bytes.size() >= characterBytes; bytes = bytes.drop_front(characterBytes))
    if (llvm::all_of(bytes.take_front(characterBytes), isZero))
      return bytes.size() == characterBytes;
  return false;
}

/// `rest` is what follows a section's flags: its type, the size of any merged entries, and then the group.
std::string groupIn(StringRef rest, bool isMerged) {
  rest = rest.ltrim(", \t").split(',').second;
  rest = (isMerged ? rest.split(',').second : rest).ltrim();
  return (rest.consume_front("\"") ? rest.split('"').first : rest.split(',').first.rtrim()).str();
}

} // namespace

bool isWritableSection(StringRef name, StringRef flags) {
  // The loader protects this one once it has applied the relocations.
  return !isKindOf(name, {".data.rel.ro"}) && (flags.contains('w') || isKindOf(name, {".data", ".bss"}));
}

void PlacementReader::describeSection(const std::string& name, StringRef flags, StringRef rest) {
  const auto [entry, isNew] = sections_.try_emplace(name);
  Section& section = entry->second;
  section.changesFlags |= !isNew && !flags.empty() && !section.flags.empty() &&
                          flags.contains('w') != StringRef(section.flags).contains('w');
  if (!isNew)
    return;
  section.name = name;
  section.flags = flags;
  section.isLoaded = flags.contains('a') || rest.contains("#alloc") ||
                     isKindOf(name, {".text", ".hsatext", ".data", ".rodata", ".bss"});
  section.isLoaded &= !flags.contains('e');
  section.isThreadLocal = flags.contains('T') || isKindOf(name, {".tdata", ".tbss"});
  section.holdsOnlyZeros = rest.contains("nobits") || isKindOf(name, {".bss"});
  section.holdsStrings = flags.contains('S');
  if (flags.contains('M'))
    rest.split("bits").second.ltrim(", \t").consumeInteger(0, section.mergedBytes);
  section.isExecutable =
      flags.contains('x') || rest.contains("#execinstr") || isKindOf(name, {".text", ".hsatext"});
  section.alignment = section.isExecutable ? 4 : 1;
}

void PlacementReader::enterSection(const std::string& name) {
  Section part = sections_[StringRef(name).split(' ').first.str()];
  part.alignment = std::min<uint64_t>(part.alignment, 4);
  if (StringRef(part.flags).contains('G'))
    part.group = groupIn(StringRef(name).split(' ').second, part.mergedBytes != 0);
  section_ = &sections_.try_emplace(name, part).first->second;
}

void PlacementReader::align(uint64_t alignment) {
  section_->alignment = std::max(section_->alignment, alignment);
  ++section_->steps;
}

void PlacementReader::advance(uint64_t unit) {
  section_->alignment = llvm::MinAlign(section_->alignment, unit);
  ++section_->steps;
}

void PlacementReader::defineLabel(const std::string& name) {
  if (!labels_.try_emplace(name, Label{{section_, section_->steps}, section_->alignment}).second)
    repeated_.insert(name);
}

void PlacementReader::defineDescriptor(const std::string& kernel) {
  defineLabel(kernel + ".kd");
  // It is bound as its kernel is so far.
  const auto binding = exported_.find(kernel);
  exported_[kernel + ".kd"] = binding != exported_.end() && binding->second;
}

void PlacementReader::declare(StringRef directive, const std::string& name) {
  if (llvm::is_contained({".globl", ".global", ".weak", ".local"}, directive))
    exported_[name] = directive != ".local";
  declared_.insert(name);
  if (directive == ".weak")
    weak_.insert(name);
  if (directive == ".hidden" || directive == ".internal")
    hidden_.insert(name);
  if (directive == ".protected")
    protected_.insert(name);
}

void PlacementReader::stateType(const std::string& name, StringRef type) {
  if (type.contains_insensitive("tls") || type.contains("indirect") || type.contains("IFUNC"))
    indirect_.insert(name);
  if (type.contains_insensitive("object"))
    objects_.insert(name);
}

std::string PlacementReader::oddityOf(const Section& section, const DataObject* object) {
  if (!section.isLoaded || section.isThreadLocal)
    return section.isLoaded ? "is in a thread-local section" : "is in a section that is not loaded";
  if (isKindOf(section.name, {".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors"}))
    return "is in a section that the loader takes for a list of functions";
  if (section.changesFlags)
    return "is in a section whose flags are given twice, and differ";
  if (section.holdsOnlyZeros && (!object || object->hasRelocations || !llvm::all_of(object->bytes, isZero)))
    return "is in a section that holds only zeros";
  if (section.mergedBytes != 0 && object &&
      !(section.holdsStrings ? isOneString(object->bytes, section.mergedBytes)
                             : object->bytes.size() <= section.mergedBytes))
    return "is in a section whose entries the linker moves apart";
  return "";
}

void PlacementReader::finish(Assembly& assembly) const {
  std::map<decltype(Label::place), std::string> variables;
  for (const auto& [name, label] : labels_) {
    const auto data = assembly.data.find(name);
    const DataObject* object = data == assembly.data.end() ? nullptr : &data->second;
    const auto binding = exported_.find(name);
    Placement& placement = assembly.placements[name] = {
        .alignment = label.alignment,
        .isLocal = binding == exported_.end() || !binding->second,
        .isWeak = weak_.contains(name),
        .isHidden = hidden_.contains(name),
        .isProtected = protected_.contains(name),
        .isMerged = label.place.first->mergedBytes != 0,
        .objectBytes = objects_.contains(name) && sizes_.contains(name) ? sizes_.at(name) : 0,
        .oddity = oddityOf(*label.place.first, object),
        .section = label.place.first->name,
        .group = label.place.first->group};
    // A fragment of assembly gives a function nothing but its label.
    if (!object && !declared_.contains(name))
      placement.section.clear();
    if (const auto size = sizes_.find(name);
        object && size != sizes_.end() && size->second < object->bytes.size())
      placement.oddity = "has a `.size` that leaves some of its bytes out";
    if (indirect_.contains(name))
      placement.oddity = "has a `.type` that gives its name another address";
    if (repeated_.contains(name))
      placement.oddity = "is defined twice";
    if (object && !object->bytes.empty())
      if (const auto [other, isNew] = variables.try_emplace(label.place, name); !isNew) {
        placement.oddity = "shares its bytes with " + other->second;
        assembly.placements[other->second].oddity = "shares its bytes with " + name;
      }
  }
  for (const std::string& name : commons_) {
    const bool isLocal = exported_.contains(name) && !exported_.at(name);
    assembly.placements[name] = {.isLocal = isLocal,
                                 .isWeak = !isLocal,
                                 .isHidden = hidden_.contains(name),
                                 .isProtected = protected_.contains(name),
                                 .section = ".bss"};
  }
  for (const MachineFunction& function : assembly.functions)
    if (const auto label = labels_.find(function.name);
        label != labels_.end() && !label->second.place.first->isExecutable)
      assembly.placements[function.name].oddity = "is in a section that cannot be run";
  for (const std::string& name : weak_)
    assembly.placements[name].isWeak = true;
  for (const std::string& name : hidden_)
    assembly.placements[name].isHidden = true;
  for (const std::string& name : protected_)
    assembly.placements[name].isProtected = true;
  // Instructions are read as if they named `f` where they name `f$local` or `.Lf$local`.
  for (const auto& [name, label] : labels_)
    if (StringRef plain = name; plain.consume_back("$local"))
      for (const StringRef twin : {plain, plain.substr(plain.starts_with(".L") ? 2 : 0)})
        if (const auto found = labels_.find(twin.str());
            found != labels_.end() && found->second.place != label.place)
          assembly.placements[twin.str()].oddity = "is not where " + name + " is";
  for (const auto& [alias, expression] : aliases_) {
    StringRef name = alias;
    if (!name.ends_with("$local") && !isRedefined(alias))
      assembly.placements[alias].standsFor = StringRef(expression).trim('"').str();
    name.consume_back("$local");
    assembly.placements[name.str()].oddity = "stands for another symbol or a number";
  }
}

} // namespace wavecheck
