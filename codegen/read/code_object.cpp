#include "codegen/read/code_object.h"

#include "codegen/read/assembly_data.h"
#include "codegen/read/elf_image.h"
#include "codegen/read/kernel_descriptor.h"
#include "codegen/read/kernel_metadata.h"
#include "codegen/read/vgpr_banks.h"
#include "codegen/target/llvm_setup.h"
#include "support/errors.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Endian.h>

#include <memory>

namespace wavecheck {
namespace {

namespace elf = llvm::ELF;
using llvm::StringRef;
using SymbolKind = ElfImage::Symbol::Kind;

class Disassembler {
public:
  Disassembler(const ElfImage& image, Generation generation, unsigned waveSize)
      : context_(nullptr, LLVMDisasmDispose) {
    initializeLlvm();
    LLVMInitializeAMDGPUDisassembler();
    std::string features = "+wavefrontsize" + std::to_string(waveSize);
    // The hardware has `.l` and `.h` whether or not the compiler used them.
    if (generation >= Generation::Gfx11)
      features += ",+real-true16";
    context_.reset(LLVMCreateDisasmCPUFeatures(image.triple.c_str(), image.processor.c_str(),
                                               features.c_str(), nullptr, 0, nullptr, nullptr));
    if (!context_)
      throw Unsupported("a code object for " + image.processor);
  }

  /// The size of the instruction that `bytes` begin with, or 0 if they begin with none.
  size_t decode(StringRef bytes, std::string& text) const {
    char buffer[1024];
    // The C interface takes bytes that it could change, and does not change them.
    auto* data = const_cast<uint8_t*>(bytes.bytes_begin());
    size_t size = LLVMDisasmInstruction(context_.get(), data, bytes.size(), 0, buffer, sizeof buffer);
    text = size ? buffer : "";
    return size;
  }

private:
  std::unique_ptr<void, void (*)(void*)> context_;
};

/// Undoes the ways in which the disassembler spells an instruction otherwise than the compiler.
void respell(Instruction& instruction) {
  StringRef mnemonic = instruction.mnemonic;
  if (mnemonic.starts_with("s_") && (mnemonic.contains("_load_") || mnemonic.contains("_store_")) &&
      !instruction.modifier("offset") && instruction.operands.back().reg.file == RegisterFile::Null)
    instruction.operands.back() = {.kind = Operand::Kind::Integer};
  // It gives a high half twice: as `.h`, and in op_sel.
  auto highHalves = llvm::count_if(
      instruction.operands, [](const Operand& operand) { return operand.reg.half == RegisterHalf::High; });
  llvm::erase_if(instruction.modifiers, [&](const Modifier& modifier) {
    return modifier.name == "op_sel" && llvm::count(modifier.values, 1) == highHalves;
  });
}

const char* relocationName(uint32_t type) {
  switch (type) {
  case elf::R_AMDGPU_ABS32: return "";
  case elf::R_AMDGPU_ABS32_LO: return "abs32@lo";
  case elf::R_AMDGPU_ABS32_HI: return "abs32@hi";
  case elf::R_AMDGPU_REL32_LO: return "rel32@lo";
  case elf::R_AMDGPU_REL32_HI: return "rel32@hi";
  case elf::R_AMDGPU_GOTPCREL32_LO: return "gotpcrel32@lo";
  case elf::R_AMDGPU_GOTPCREL32_HI: return "gotpcrel32@hi";
  case elf::R_AMDGPU_ABS64: return "abs64";
  case elf::R_AMDGPU_REL64: return "rel64";
  case elf::R_AMDGPU_GOTPCREL: return "gotpcrel";
  default: return nullptr;
  }
}

std::string labelAt(uint64_t address) { return ".L" + llvm::utohexstr(uint32_t(address), true); }

std::string spell(const Operand& symbol) {
  if (!symbol.base.empty() && symbol.relocation.empty())
    return symbol.name + "-" + symbol.base;
  if (!symbol.base.empty())
    return "(" + symbol.name + "-" + symbol.base + (symbol.relocation == "lo" ? ")&4294967295" : ")>>32");
  return symbol.name + (symbol.relocation.empty() ? "" : "@" + symbol.relocation) +
         (symbol.integer > 0 ? "+" : "") + (symbol.integer ? std::to_string(symbol.integer) : "");
}

/// Names an address by the function or object that it lies in, or else by its section.
Operand symbolAt(const ElfImage& image, uint64_t address) {
  Operand operand{.kind = Operand::Kind::Symbol};
  auto after = image.symbols.upper_bound(address);
  for (auto entry = std::make_reverse_iterator(after); entry != image.symbols.rend(); ++entry) {
    const auto& [start, symbol] = *entry;
    if (symbol.kind == SymbolKind::Label)
      continue;
    if (address - start >= std::max<uint64_t>(symbol.size, 1))
      break;
    operand.name = symbol.name.str();
    operand.integer = address - start;
    return operand;
  }
  operand.name = labelAt(address);
  return operand;
}

/// Turns one function's bytes into instructions, and the numbers that are addresses back into names.
class FunctionReader {
public:
  FunctionReader(const ElfImage& image, MachineFunction& function, uint64_t start, uint64_t size)
      : image_(image), function_(function), start_(start), bytes_(image.bytesAt(start, size)) {}

  void read(const Disassembler& disassembler) {
    try {
      disassemble(disassembler);
      for (size_t index = 0; index < function_.instructions.size(); ++index)
        restoreNames(index);
    } catch (const std::runtime_error& error) {
      function_.unreadable = error.what();
    }
    list();
  }

private:
  void disassemble(const Disassembler& disassembler) {
    std::string text;
    addresses_.push_back(start_);
    for (StringRef rest = bytes_; !rest.empty();) {
      size_t size = disassembler.decode(rest, text);
      if (size == 0)
        throw Unsupported("data among instructions");
      Instruction instruction = readInstruction(text);
      if (instruction.mnemonic == "s_code_end")
        break;
      respell(instruction);
      function_.instructions.push_back(std::move(instruction));
      addresses_.push_back(addresses_.back() + size);
      rest = rest.substr(size);
    }
  }

  /// The label of the instruction at `address`, if this function has one there.
  std::optional<std::string> addLabel(uint64_t address) {
    auto found = llvm::lower_bound(addresses_, address);
    if (found == addresses_.end() || *found != address)
      return std::nullopt;
    return function_.labels.emplace(labelAt(address), found - addresses_.begin()).first->first;
  }

  /// Of scalar instructions, only gfx1250's with a literal of 64 bits take three words.
  bool hasWideLiteral(size_t index) const {
    return addresses_[index + 1] - addresses_[index] == 12 &&
           function_.instructions[index].mnemonic.starts_with("s_");
  }
  uint64_t literalAddress(size_t index) const {
    return addresses_[index + 1] - (hasWideLiteral(index) ? 8 : 4);
  }
  uint32_t lastWord(size_t index) const {
    return llvm::support::endian::read32le(bytes_.data() + (literalAddress(index) - start_));
  }

  void restoreNames(size_t index) {
    StringRef mnemonic = function_.instructions[index].mnemonic;
    auto relocation = image_.relocations.lower_bound(addresses_[index]);
    if (relocation != image_.relocations.end() && relocation->first < addresses_[index + 1])
      restoreRelocation(index, relocation->second);
    else if (mnemonic == "s_branch" || mnemonic == "s_call_b64" || mnemonic == "s_call_i64" ||
             (mnemonic.starts_with("s_cbranch_") && !mnemonic.contains("fork") && !mnemonic.contains("join")))
      restoreBranch(index);
    else if (mnemonic == "s_getpc_b64")
      restoreDistance(index);
    else if (mnemonic == "s_get_pc_i64")
      restoreWideDistance(index);
  }

  void restoreBranch(size_t index) {
    uint64_t target = addresses_[index + 1] + 4 * int64_t(int16_t(lastWord(index)));
    std::optional<std::string> label = addLabel(target);
    Instruction& instruction = function_.instructions[index];
    replace(instruction, instruction.operands.size() - 1,
            label ? Operand{.kind = Operand::Kind::Symbol, .name = *label} : symbolAt(image_, target));
  }

  void restoreRelocation(size_t index, const ElfImage::Relocation& relocation) {
    const char* name = relocationName(relocation.type);
    if (!name)
      throw Unsupported("relocation type " + std::to_string(relocation.type));
    Operand symbol{
        .kind = Operand::Kind::Symbol, .integer = relocation.addend, .name = relocation.symbol.str()};
    if (relocation.symbol.empty()) {
      // A distance's addend includes the way from the program counter that was read to the literal.
      uint64_t way = StringRef(name).contains("rel") ? literalAddress(index) - lastPc_ : 0;
      symbol = symbolAt(image_, relocation.addend - way);
      symbol.integer += way;
    }
    // The driver's two words of the scratch descriptor are written with no relocation.
    symbol.relocation = relocation.symbol.starts_with("SCRATCH_RSRC_DWORD") ? "" : name;
    replaceLiteral(index, symbol);
  }

  /// The next instruction with this mnemonic that adds a number to `sgpr`, past any that guard hazards.
  std::optional<size_t> findAddition(size_t after, std::initializer_list<StringRef> mnemonics,
                                     unsigned sgpr) const {
    constexpr size_t reach = 4;
    for (size_t index = after + 1; index < function_.instructions.size() && index <= after + reach; ++index) {
      const Instruction& instruction = function_.instructions[index];
      if (llvm::is_contained(mnemonics, instruction.mnemonic) && instruction.operands.size() == 3 &&
          instruction.operands[1].kind == Operand::Kind::Register &&
          instruction.operands[1].reg.file == RegisterFile::Sgpr &&
          instruction.operands[1].reg.index == sgpr &&
          instruction.operands[2].kind != Operand::Kind::Register)
        return index;
    }
    return std::nullopt;
  }

  uint32_t addedBy(size_t index) const {
    const Operand& number = function_.instructions[index].operands[2];
    return number.kind == Operand::Kind::Integer ? uint32_t(number.integer) : lastWord(index);
  }

  /// An assembler or a linker has filled in the distance that is added to the program counter.
  void restoreDistance(size_t index) {
    lastPc_ = addresses_[index + 1];
    unsigned pair = function_.instructions[index].operands.at(0).reg.index;
    std::optional<size_t> low = findAddition(index, {"s_add_u32", "s_add_co_u32"}, pair);
    std::optional<size_t> high = low ? findAddition(*low, {"s_addc_u32", "s_add_co_ci_u32"}, pair + 1) : low;
    if (!high || image_.relocations.contains(literalAddress(*low)))
      return;
    uint64_t target = lastPc_ + (uint64_t(addedBy(*high)) << 32 | addedBy(*low));
    // The very end of a function may be the start of the next one.
    bool inside = target != start_ && target != addresses_.back();
    std::optional<std::string> label = inside ? addLabel(target) : std::nullopt;
    for (auto [addition, half] : {std::pair(*low, "lo"), std::pair(*high, "hi")}) {
      Operand symbol{.kind = Operand::Kind::Symbol};
      if (label) {
        symbol.name = *label;
        symbol.base = *addLabel(lastPc_);
      } else {
        symbol = pcRelative(target);
        symbol.integer += literalAddress(addition) - lastPc_;
      }
      symbol.relocation += half;
      replace(function_.instructions[addition], 2, symbol);
    }
  }

  /// The same for gfx1250, which adds all of it at once.
  void restoreWideDistance(size_t index) {
    lastPc_ = addresses_[index + 1];
    const std::optional<size_t> sum =
        findAddition(index, {"s_add_nc_u64"}, function_.instructions[index].operands.at(0).reg.index);
    if (!sum || !hasWideLiteral(*sum) || image_.relocations.contains(literalAddress(*sum)))
      return;
    const uint64_t target =
        lastPc_ + llvm::support::endian::read64le(bytes_.data() + (literalAddress(*sum) - start_));
    const bool inside = target != start_ && target != addresses_.back();
    Operand symbol{.kind = Operand::Kind::Symbol};
    if (const std::optional<std::string> label = inside ? addLabel(target) : std::nullopt) {
      symbol.name = *label;
      symbol.base = *addLabel(lastPc_);
    } else {
      symbol = pcRelative(target);
      symbol.integer += literalAddress(*sum) - lastPc_;
      symbol.relocation = symbol.relocation.starts_with("got") ? "gotpcrel" : "rel64";
    }
    replace(function_.instructions[*sum], 2, symbol);
  }

  /// With a relocation that lacks only its half. An address that the loader fills in is a GOT entry.
  Operand pcRelative(uint64_t target) const {
    Operand symbol = symbolAt(image_, target);
    auto entry = image_.relocations.find(target);
    bool isGot = entry != image_.relocations.end() && symbol.name == labelAt(target);
    if (isGot && entry->second.symbol.empty())
      symbol = symbolAt(image_, entry->second.addend);
    else if (isGot)
      symbol.name = entry->second.symbol.str();
    symbol.relocation = isGot ? "gotpcrel32@" : "rel32@";
    return symbol;
  }

  void replaceLiteral(size_t index, const Operand& symbol) {
    Instruction& instruction = function_.instructions[index];
    // A literal that could be an inline constant is printed as `lit(...)`, which tells the two apart.
    auto literal = llvm::find_if(instruction.operands, [](const Operand& operand) {
      return operand.name == "lit" || operand.name == "lit64";
    });
    if (literal == instruction.operands.end())
      literal = llvm::find_if(instruction.operands, [&](const Operand& operand) {
        return operand.kind == Operand::Kind::Integer && uint32_t(operand.integer) == lastWord(index);
      });
    if (literal == instruction.operands.end() || !instruction.dual.empty())
      throw Unsupported("a relocation in " + instruction.mnemonic);
    replace(instruction, literal - instruction.operands.begin(), symbol);
  }

  static void replace(Instruction& instruction, size_t operand, const Operand& symbol) {
    instruction.operands.at(operand) = symbol;
    auto [mnemonic, rest] = StringRef(instruction.text).split(' ');
    llvm::SmallVector<StringRef> texts;
    rest.split(texts, ", ");
    std::string name = spell(symbol);
    if (operand < texts.size())
      texts[operand] = name;
    instruction.text = mnemonic.str() + " " + llvm::join(texts, ", ");
  }

  void list() {
    if (!function_.name.empty())
      function_.labels.emplace(function_.name, 0);
    std::multimap<size_t, StringRef> labels;
    for (const auto& [name, index] : function_.labels)
      labels.emplace(index, name);
    unsigned line = 0;
    for (size_t index = 0; index <= function_.instructions.size(); ++index) {
      for (const auto& label : llvm::make_range(labels.equal_range(index))) {
        function_.text += label.second.str() + ":\n";
        ++line;
      }
      if (index == function_.instructions.size())
        break;
      Instruction& instruction = function_.instructions[index];
      function_.text += "  " + instruction.text + "\n";
      instruction.line = ++line;
    }
  }

  const ElfImage& image_;
  MachineFunction& function_;
  uint64_t start_;
  StringRef bytes_;
  std::vector<uint64_t> addresses_; ///< Of each instruction, and of the end.
  uint64_t lastPc_ = 0;             ///< What the latest s_getpc read.
};

class ObjectReader {
public:
  ObjectReader(const ElfImage& image, const WaveSizeOf& waveSizeOf)
      : image_(image), waveSizeOf_(waveSizeOf), target_(describeTarget(image.triple, image.processor)) {
    if (target_.generation < Generation::Gfx8)
      throw Unsupported("a code object for GFX6 or GFX7");
  }

  Assembly read() {
    result_.targetId = image_.triple + "--" + image_.processor + image_.eccSetting;
    for (const auto& [address, symbol] : image_.symbols)
      if (symbol.kind == SymbolKind::Data)
        readData(address, symbol);
    for (const ElfImage::Section& section : image_.sections)
      if (section.isCode)
        readCodeSection(section);
    std::vector<Settings> configs = readConfigSection(image_.config);
    if (configs.size() == result_.functions.size())
      for (auto [function, config] : llvm::zip(result_.functions, configs))
        function.settings.merge(config);
    if (!image_.metadata.empty())
      addPackedMetadata(image_.metadata, result_.functions);
    return std::move(result_);
  }

private:
  uint64_t alignmentAt(uint64_t address) const {
    for (const ElfImage::Section& section : image_.sections)
      if (address - section.address < section.size)
        return llvm::MinAlign(address - section.address, std::max<uint64_t>(section.alignment, 4));
    return 4;
  }

  void readData(uint64_t address, const ElfImage::Symbol& symbol) {
    StringRef bytes = image_.bytesAt(address, symbol.size);
    StringRef name = symbol.name;
    if (bytes.size() == kernelDescriptorBytes && name.consume_back(".kd")) {
      result_.placements[symbol.name.str()].alignment = alignmentAt(address);
      descriptors_[name] = readKernelDescriptor(bytes, target_);
      // The functions that kernels call have their wave size.
      target_.waveSize = waveSizeIn(descriptors_[name]);
      return;
    }
    const auto section = llvm::find_if(image_.sections, [&](const ElfImage::Section& each) {
      return address - each.address < each.size && symbol.size <= each.size - (address - each.address);
    });
    if (section == image_.sections.end() || symbol.size == 0 || symbol.size > dataBudget_)
      return;
    dataBudget_ -= symbol.size;
    DataObject& object = result_.data[name.str()] = {.bytes = {bytes.bytes_begin(), bytes.bytes_end()},
                                                     .alignment = llvm::MinAlign(address, section->alignment),
                                                     .isWritable = section->isWritable};
    object.bytes.resize(symbol.size);
    for (auto entry = image_.relocations.lower_bound(address);
         entry != image_.relocations.end() && entry->first - address < symbol.size; ++entry) {
      object.hasRelocations = true;
      object.addresses[entry->first - address] = addressOf(entry->second);
    }
  }

  DataObject::Address addressOf(const ElfImage::Relocation& relocation) const {
    const unsigned bytes = relocation.type == elf::R_AMDGPU_ABS32 ? 4 : 8;
    if (!llvm::is_contained({elf::R_AMDGPU_ABS32, elf::R_AMDGPU_ABS64, elf::R_AMDGPU_RELATIVE64},
                            relocation.type))
      return {"", 0, 0};
    if (!relocation.symbol.empty())
      return {relocation.symbol.str(), relocation.addend, bytes};
    const Operand place = symbolAt(image_, relocation.addend);
    return {place.name == labelAt(relocation.addend) ? "" : place.name, place.integer, bytes};
  }

  unsigned waveSizeIn(const Settings& settings) const {
    for (const char* name : {".amdhsa_wavefront_size32", "enable_wavefront_size32"})
      if (auto found = settings.find(name); found != settings.end())
        return found->second ? 32 : 64;
    return target_.waveSize;
  }

  void readCodeSection(const ElfImage::Section& section) {
    uint64_t end = section.address + section.bytes.size();
    std::vector<std::pair<uint64_t, ElfImage::Symbol>> functions;
    for (auto entry = image_.symbols.lower_bound(section.address);
         entry != image_.symbols.end() && entry->first <= end; ++entry)
      if (entry->second.kind == SymbolKind::Function || entry->second.kind == SymbolKind::KernelWithHeader)
        functions.emplace_back(*entry);
    if (functions.empty() && !section.bytes.empty()) {
      auto label = image_.symbols.find(section.address);
      functions.push_back(
          {section.address, {label == image_.symbols.end() ? "" : label->second.name, SymbolKind::Function}});
    }
    // Hand-written code often gives no sizes. Where others have one, a size of 0 is meant.
    bool hasSizes = llvm::any_of(functions, [](const auto& function) { return function.second.size != 0; });
    for (size_t i = 0; i < functions.size(); ++i) {
      auto [address, symbol] = functions[i];
      if (!hasSizes)
        symbol.size = (i + 1 < functions.size() ? functions[i + 1].first : end) - address;
      readFunction(address, symbol);
    }
  }

  void readFunction(uint64_t address, const ElfImage::Symbol& symbol) {
    MachineFunction& function = result_.functions.emplace_back();
    function.name = symbol.name.str();
    result_.placements[function.name].alignment = alignmentAt(address);
    uint64_t header =
        symbol.kind == SymbolKind::KernelWithHeader ? std::min(kernelHeaderBytes, symbol.size) : 0;
    function.settings =
        header ? readKernelHeader(image_.bytesAt(address, header)) : descriptors_.lookup(symbol.name);
    unsigned waveSize = function.settings.empty() && waveSizeOf_ ? waveSizeOf_(function.name) : 0;
    if (waveSize == 0)
      waveSize = waveSizeIn(function.settings);
    FunctionReader(image_, function, address + header, symbol.size - header)
        .read(disassemblers_.try_emplace(waveSize, image_, target_.generation, waveSize).first->second);
  }

  const ElfImage& image_;
  const WaveSizeOf& waveSizeOf_;
  Target target_;
  llvm::StringMap<Settings> descriptors_;
  std::map<unsigned, Disassembler> disassemblers_;
  Assembly result_;
  uint64_t dataBudget_ = maxDataBytes;
};

} // namespace

bool isCodeObject(std::string_view bytes) { return bytes.starts_with("\177ELF"); }

Assembly readCodeObject(std::string_view bytes, std::string_view path, const WaveSizeOf& waveSizeOf) {
  try {
    ElfImage image = readElfImage(bytes);
    Assembly assembly = ObjectReader(image, waveSizeOf).read();
    for (MachineFunction& function : assembly.functions)
      resolveVgprBanks(function, image.processor);
    return assembly;
  } catch (const InputError& error) {
    throw InputError(std::string(path) + ": " + error.what());
  }
}

} // namespace wavecheck
