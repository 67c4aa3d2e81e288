#include "codegen/read/device_images.h"

#include "codegen/read/elf_image.h"
#include "support/errors.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Object/OffloadBinary.h>
#include <llvm/Object/OffloadBundle.h>
#include <llvm/Support/DataExtractor.h>

namespace wavecheck {
namespace {

using llvm::StringRef;
namespace object = llvm::object;

constexpr StringRef bundleMark = "__CLANG_OFFLOAD_BUNDLE__";
constexpr StringRef textStartMark = "__CLANG_OFFLOAD_BUNDLE____START__ ";
constexpr StringRef textEndMark = "__CLANG_OFFLOAD_BUNDLE____END__ ";
constexpr StringRef compressedMark = "CCOB";

bool isAmdgpuObject(StringRef bytes) {
  constexpr size_t machineOffset = 18;
  return bytes.starts_with("\177ELF") && bytes.size() >= machineOffset + 2 &&
         llvm::support::endian::read16le(bytes.data() + machineOffset) == llvm::ELF::EM_AMDGPU;
}

/// The target that a directive of assembly names, or nothing.
StringRef targetOfAssembly(StringRef text) {
  for (StringRef line : llvm::split(text, '\n'))
    if (line = line.ltrim(); line.starts_with(".amdgcn_target") || line.starts_with(".amd_amdgpu_isa"))
      return line.split('"').second.split('"').first;
  return "";
}

/// The target of a code object, or nothing if it is malformed, which its reader will report.
std::string targetOfObject(StringRef bytes) {
  try {
    return readElfImage(bytes).processor;
  } catch (const std::runtime_error&) {
    return "";
  }
}

class Unpacker {
public:
  explicit Unpacker(const std::string& path) : path_(path) {}

  std::vector<DeviceImage> unpack(StringRef bytes) {
    addFile(bytes);
    if (!images_.empty())
      return std::move(images_);
    throw InputError(path_ + (sawBitcode_ ? ": its device code is still bitcode; give the linked program"
                                          : ": it holds no AMDGPU code"));
  }

private:
  void addFile(StringRef bytes) {
    llvm::file_magic kind = llvm::identify_magic(bytes);
    if (bytes.starts_with(bundleMark) || bytes.starts_with(compressedMark))
      addBundles(bytes);
    else if (kind == llvm::file_magic::offload_binary)
      addOffloadBinaries(bytes);
    else if (kind == llvm::file_magic::archive)
      addArchive(bytes);
    else if (bytes.starts_with("\177ELF") && !isAmdgpuObject(bytes) &&
             bytes.size() >= sizeof(llvm::ELF::Elf64_Ehdr))
      addHostObject(bytes);
    else if (bytes.contains(textStartMark))
      addTextBundle(bytes);
    else
      addImage("", bytes);
  }

  /// `id` is what a container says of the target, if anything.
  void addImage(StringRef id, StringRef bytes) {
    if (llvm::identify_magic(bytes) == llvm::file_magic::bitcode) {
      sawBitcode_ = true;
      return;
    }
    std::string stated = !id.empty()             ? id.str()
                         : isAmdgpuObject(bytes) ? targetOfObject(bytes)
                                                 : targetOfAssembly(bytes).str();
    // Settings follow after `:`, or before code object 4 after `+`.
    auto [processor, settings] = StringRef(stated).substr(stated.find("gfx")).split(':');
    DeviceImage image{.processor = processor.split('+').first.str(), .bytes = bytes.str()};
    for (StringRef setting : llvm::split(settings, ':'))
      if (!setting.empty())
        image.settings.push_back(setting.back() + setting.drop_back().str());
    images_.push_back(std::move(image));
  }

  void addEntry(StringRef id, StringRef bytes) {
    if (id.contains("-amdg") && !bytes.empty())
      addImage(id, bytes);
  }

  /// A linker puts the bundles of all source files one after the other, with zeros between them.
  void addBundles(StringRef bytes) {
    for (; !bytes.empty(); bytes = bytes.ltrim(StringRef("\0", 1))) {
      if (bytes.starts_with(compressedMark))
        bytes = bytes.substr(addCompressedBundle(bytes));
      else
        bytes = bytes.substr(addBundle(bytes));
    }
  }

  /// These two return the bundle's length.
  size_t addBundle(StringRef bytes) {
    if (!bytes.starts_with(bundleMark))
      refuse("its mark is missing");
    llvm::DataExtractor data(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
    llvm::DataExtractor::Cursor cursor(bundleMark.size());
    uint64_t end = 0;
    for (uint64_t count = data.getU64(cursor); count > 0; --count) {
      uint64_t offset = data.getU64(cursor);
      uint64_t size = data.getU64(cursor);
      StringRef id = data.getBytes(cursor, data.getU64(cursor));
      check(cursor.takeError());
      if (offset > bytes.size() || size > bytes.size() - offset)
        refuse("it ends inside the entry for " + id.str());
      addEntry(id, bytes.substr(offset, size));
      end = std::max(end, offset + size);
    }
    check(cursor.takeError());
    return std::max(end, cursor.tell());
  }

  size_t addCompressedBundle(StringRef bytes) {
    using Compressed = object::CompressedOffloadBundle;
    Compressed::CompressedBundleHeader header = take(Compressed::CompressedBundleHeader::tryParse(bytes));
    size_t length = header.FileSize.value_or(bytes.size());
    constexpr size_t shortestHeader = 20;
    constexpr size_t longestHeader = 32;
    if (length > bytes.size() || length < (header.FileSize ? longestHeader : shortestHeader))
      refuse("it is cut short");
    if (header.UncompressedFileSize > maxFileBytes - unpacked_)
      throw InputError(path_ + ": unpacked, it is larger than the limit of " +
                       std::to_string(maxFileBytes >> 20) + " MiB");
    unpacked_ += header.UncompressedFileSize;
    std::unique_ptr<llvm::MemoryBuffer> plain = take(Compressed::decompress(
        *llvm::MemoryBuffer::getMemBuffer(bytes.take_front(length), "", /*RequiresNullTerminator=*/false)));
    addBundle(plain->getBuffer());
    return length;
  }

  void addTextBundle(StringRef text) {
    while (text.contains(textStartMark)) {
      auto [id, rest] = text.split(textStartMark).second.split('\n');
      size_t end = rest.find(textEndMark);
      if (end == StringRef::npos)
        refuse("it ends inside the entry for " + id.trim().str());
      addEntry(id.trim(), rest.take_front(rest.rfind('\n', end) + 1));
      text = rest.substr(end);
    }
  }

  void addOffloadBinaries(StringRef bytes) {
    llvm::SmallVector<object::OffloadFile> files;
    check(object::extractOffloadBinaries({bytes, path_}, files));
    for (const object::OffloadFile& file : files)
      if (const object::OffloadBinary& binary = *file.getBinary(); binary.getTriple().starts_with("amdg"))
        addImage(binary.getArch(), binary.getImage());
  }

  void addArchive(StringRef bytes) {
    std::unique_ptr<object::Archive> archive = take(object::Archive::create({bytes, path_}));
    std::vector<StringRef> members;
    llvm::Error error = llvm::Error::success();
    for (const object::Archive::Child& child : archive->children(error))
      members.push_back(llvm::expectedToOptional(child.getBuffer()).value_or(""));
    check(std::move(error));
    // Members are not aligned as LLVM's readers need them to be.
    for (StringRef member : members)
      if (member.starts_with("\177ELF"))
        addFile(member.str());
  }

  void addHostObject(StringRef bytes) {
    std::unique_ptr<object::ObjectFile> host = take(object::ObjectFile::createObjectFile({bytes, path_}));
    for (const object::SectionRef& section : host->sections()) {
      StringRef name = take(section.getName());
      if (name == ".hip_fatbin")
        addBundles(take(section.getContents()));
      else if (name == ".llvm.offloading")
        addOffloadBinaries(take(section.getContents()));
      else if (name.consume_front(bundleMark))
        addEntry(name, take(section.getContents()));
    }
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(path_ + ": malformed offload bundle or object: " + cause);
  }

  void check(llvm::Error error) const {
    if (error)
      refuse(llvm::toString(std::move(error)));
  }

  template <typename T>
  T take(llvm::Expected<T> value) const {
    check(value.takeError());
    return std::move(*value);
  }

  const std::string& path_;
  std::vector<DeviceImage> images_;
  size_t unpacked_ = 0;
  bool sawBitcode_ = false;
};

} // namespace

std::string DeviceImage::targetId() const {
  std::string id = processor;
  for (const std::string& setting : settings)
    id += ":" + setting.substr(1) + setting[0];
  return id;
}

std::vector<DeviceImage> readDeviceImages(std::string_view bytes, const std::string& path) {
  return Unpacker(path).unpack(bytes);
}

} // namespace wavecheck
