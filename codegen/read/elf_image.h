#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace wavecheck {

/// What an AMDGPU ELF file holds, at one set of addresses: the sections of a relocatable file are placed far
/// apart. It refers to the file's bytes.
struct ElfImage {
  struct Section {
    llvm::StringRef name;
    uint64_t address = 0;
    llvm::StringRef bytes;
    bool isCode = false;
    bool isWritable = false;
    uint64_t size = 0; ///< More than the bytes, if it is all zeros.
    uint64_t alignment = 1;
  };
  struct Symbol {
    enum class Kind { Function, KernelWithHeader, Data, Label };
    llvm::StringRef name;
    Kind kind = Kind::Data;
    uint64_t size = 0;
  };
  /// `symbol + addend`; `addend` alone is an address if there is no symbol.
  struct Relocation {
    uint32_t type = 0;
    llvm::StringRef symbol;
    int64_t addend = 0;
  };

  std::string triple;
  std::string processor;
  std::string eccSetting;        ///< As in a target id: `:sramecc+`, `:sramecc-` or nothing.
  std::vector<Section> sections; ///< Those that are loaded.
  llvm::StringRef config;        ///< The bytes of .AMDGPU.config.
  llvm::StringRef metadata;      ///< What the note for the runtime holds.
  std::multimap<uint64_t, Symbol> symbols;
  std::map<uint64_t, Relocation> relocations; ///< By the address that they change.

  /// At most `size` bytes: as many as the section has.
  llvm::StringRef bytesAt(uint64_t address, uint64_t size) const;
};

/// Throws InputError with only the cause, or Unsupported.
ElfImage readElfImage(llvm::StringRef bytes);

} // namespace wavecheck
