#include "codegen/read/elf_image.h"

#include "support/errors.h"

#include <llvm/Object/ELFObjectFile.h>

namespace wavecheck {
namespace {

namespace elf = llvm::ELF;
using ObjectFile = llvm::object::ELF64LEObjectFile;
using Header = ObjectFile::Elf_Shdr;
using Kind = ElfImage::Symbol::Kind;

template <class T>
T checked(llvm::Expected<T> value) {
  if (!value)
    throw InputError("a damaged code object: " + llvm::toString(value.takeError()));
  return std::move(*value);
}

std::string processorOf(const ObjectFile& file) {
  unsigned number = file.getPlatformFlags() & elf::EF_AMDGPU_MACH;
  // gfx940 and gfx941, the early steppings of gfx942.
  if (number == elf::EF_AMDGPU_MACH_AMDGCN_RESERVED_0X40 ||
      number == elf::EF_AMDGPU_MACH_AMDGCN_RESERVED_0X4B)
    return "gfx942";
  // LLVM does not survive being asked for a number that it has no name for.
  bool named =
      number >= elf::EF_AMDGPU_MACH_AMDGCN_FIRST &&
      (number <= elf::EF_AMDGPU_MACH_AMDGCN_GFX1251 || number == elf::EF_AMDGPU_MACH_AMDGCN_GFX9_4_GENERIC) &&
      !llvm::is_contained({0x27U, 0x4dU, 0x50U, 0x56U, 0x57U}, number);
  if (!named)
    throw Unsupported("a code object for no known processor");
  return file.tryGetCPUName()->str();
}

class ImageReader {
public:
  explicit ImageReader(const ObjectFile& object)
      : file_(object.getELFFile()), headers_(checked(file_.sections())),
        relocatable_(file_.getHeader().e_type == elf::ET_REL) {}

  void read(ElfImage& image) const {
    bool hasFullTable =
        llvm::any_of(headers_, [](const Header& header) { return header.sh_type == elf::SHT_SYMTAB; });
    for (const Header& header : headers_) {
      llvm::StringRef name = checked(file_.getSectionName(header));
      if (name == ".AMDGPU.config")
        image.config = contents(header);
      else if (header.sh_type == elf::SHT_NOTE)
        readNotes(header, image);
      else if ((header.sh_type == elf::SHT_PROGBITS || header.sh_type == elf::SHT_NOBITS) &&
               (header.sh_flags & elf::SHF_ALLOC))
        image.sections.push_back(loaded(name, header));
      else if (header.sh_type == (hasFullTable ? elf::SHT_SYMTAB : elf::SHT_DYNSYM))
        readSymbols(header, image);
    }
    for (const Header& header : headers_)
      readRelocations(header, image);
  }

private:
  llvm::StringRef contents(const Header& header) const {
    return llvm::toStringRef(checked(file_.getSectionContents(header)));
  }
  ElfImage::Section loaded(llvm::StringRef name, const Header& header) const {
    return {name,
            addressOf(header),
            header.sh_type == elf::SHT_NOBITS ? llvm::StringRef() : contents(header),
            bool(header.sh_flags & elf::SHF_EXECINSTR),
            bool(header.sh_flags & elf::SHF_WRITE),
            header.sh_size,
            std::max<uint64_t>(header.sh_addralign, 1)};
  }
  const Header& section(unsigned index) const { return *checked(file_.getSection(index)); }

  uint64_t addressOf(const Header& header) const {
    return relocatable_ ? uint64_t(&header - headers_.data()) << 40 : uint64_t(header.sh_addr);
  }
  uint64_t addressOf(const ObjectFile::Elf_Sym& symbol) const {
    return symbol.st_value + (relocatable_ ? addressOf(section(symbol.st_shndx)) : 0);
  }

  void readNotes(const Header& header, ElfImage& image) const {
    contents(header); // It checks the section's bounds, which the walk over notes does not do in full.
    llvm::Error error = llvm::Error::success();
    for (const ObjectFile::Elf_Note& note : file_.notes(header, error))
      if (note.getType() == elf::NT_AMDGPU_METADATA && note.getName() == "AMDGPU")
        image.metadata = note.getDescAsStringRef(std::max<size_t>(header.sh_addralign, 4));
    if (error)
      throw InputError("a damaged code object: " + llvm::toString(std::move(error)));
  }

  void readSymbols(const Header& table, ElfImage& image) const {
    llvm::StringRef names = checked(file_.getStringTableForSymtab(table));
    for (const ObjectFile::Elf_Sym& symbol : checked(file_.symbols(&table))) {
      if (symbol.isUndefined() || symbol.st_shndx >= elf::SHN_LORESERVE ||
          symbol.getType() == elf::STT_SECTION)
        continue;
      Kind kind = Kind::Function;
      if (symbol.getType() == elf::STT_AMDGPU_HSA_KERNEL)
        kind = Kind::KernelWithHeader;
      else if (symbol.getType() == elf::STT_OBJECT ||
               !(section(symbol.st_shndx).sh_flags & elf::SHF_EXECINSTR))
        kind = Kind::Data;
      else if (symbol.getType() != elf::STT_FUNC && !symbol.isExternal())
        kind = Kind::Label;
      image.symbols.emplace(addressOf(symbol),
                            ElfImage::Symbol{checked(symbol.getName(names)), kind, symbol.st_size});
    }
  }

  void readRelocations(const Header& table, ElfImage& image) const {
    if (table.sh_type != elf::SHT_RELA && table.sh_type != elf::SHT_REL)
      return;
    // Debug information is not loaded.
    if (table.sh_info != 0 && !(section(table.sh_info).sh_flags & elf::SHF_ALLOC))
      return;
    uint64_t base = relocatable_ ? addressOf(section(table.sh_info)) : 0;
    if (table.sh_type == elf::SHT_RELA) {
      for (const ObjectFile::Elf_Rela& entry : checked(file_.relas(table)))
        image.relocations[base + entry.r_offset] = relocation(table, entry, entry.r_addend);
      return;
    }
    for (const ObjectFile::Elf_Rel& entry : checked(file_.rels(table))) {
      llvm::StringRef word = image.bytesAt(base + entry.r_offset, 4);
      int32_t addend = word.size() == 4 ? llvm::support::endian::read32le(word.data()) : 0;
      image.relocations[base + entry.r_offset] = relocation(table, entry, addend);
    }
  }

  ElfImage::Relocation relocation(const Header& table, const ObjectFile::Elf_Rel& entry,
                                  int64_t addend) const {
    ElfImage::Relocation result{.type = entry.getType(false), .addend = addend};
    const Header& symbols = section(table.sh_link);
    const ObjectFile::Elf_Sym* symbol = checked(file_.getRelocationSymbol(entry, &symbols));
    if (symbol && symbol->getType() == elf::STT_SECTION)
      result.addend = addressOf(*symbol) + addend;
    else if (symbol)
      result.symbol = checked(symbol->getName(checked(file_.getStringTableForSymtab(symbols))));
    return result;
  }

  const llvm::object::ELF64LEFile& file_;
  llvm::ArrayRef<Header> headers_;
  bool relocatable_;
};

} // namespace

llvm::StringRef ElfImage::bytesAt(uint64_t address, uint64_t size) const {
  for (const Section& section : sections)
    if (address - section.address < section.bytes.size())
      return section.bytes.substr(address - section.address, size);
  return {};
}

ElfImage readElfImage(llvm::StringRef bytes) {
  if (llvm::object::getElfArchType(bytes) !=
      std::pair<unsigned char, unsigned char>(elf::ELFCLASS64, elf::ELFDATA2LSB))
    throw InputError("an ELF file, but not for amdgcn");
  ObjectFile object = checked(ObjectFile::create({bytes, ""}));
  if (object.getELFFile().getHeader().e_machine != elf::EM_AMDGPU)
    throw InputError("an ELF file, but not for amdgcn");
  ElfImage image;
  image.triple = "amdgcn-amd-" + llvm::Triple::getOSTypeName(object.getOS()).str();
  image.processor = processorOf(object);
  if (const unsigned ecc = object.getPlatformFlags() & elf::EF_AMDGPU_FEATURE_SRAMECC_V4;
      ecc >= elf::EF_AMDGPU_FEATURE_SRAMECC_OFF_V4)
    image.eccSetting = ecc == elf::EF_AMDGPU_FEATURE_SRAMECC_ON_V4 ? ":sramecc+" : ":sramecc-";
  ImageReader(object).read(image);
  return image;
}

} // namespace wavecheck
