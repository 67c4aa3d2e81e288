#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavecheck {

enum class RegisterFile { Sgpr, Vgpr, Agpr, Ttmp, Vcc, Exec, M0, FlatScratch, XnackMask, Tba, Tma, Null };
enum class RegisterHalf { Whole, Low, High };

/// Consecutive 32-bit registers. `vcc` is {Vcc, 0, 2} and `exec_hi` is {Exec, 1, 1}.
struct Register {
  RegisterFile file = RegisterFile::Sgpr;
  unsigned index = 0;
  unsigned count = 1;
  RegisterHalf half = RegisterHalf::Whole; ///< `.l` or `.h`.

  bool operator==(const Register&) const = default;
};

struct Operand {
  enum class Kind {
    Register,
    Integer, ///< `integer`, as written: -1 and 0xffffffff differ.
    Float,   ///< `real`, written with a decimal point.
    Symbol,  ///< `name`, `relocation` and `integer` of `name@rel32@lo+4`; also a branch's label.
    Word,    ///< `name` of `off`, `src_scc`, `src_shared_base`, `mrt0`, `attr0.x`, `vmcnt(0)`, `hwreg(...)`.
    List,    ///< `registers` of an image address such as `[v0, v4, v[2:3]]`.
  };
  Kind kind = Kind::Integer;
  Register reg;
  int64_t integer = 0;
  double real = 0;
  std::string name;
  std::string relocation;             ///< Such as `rel32@lo`; `lo` or `hi` in a long branch.
  std::string base;                   ///< The label subtracted in a long branch's `(name-base)`.
  std::vector<std::string> arguments; ///< What a Word holds in parentheses.
  std::vector<Register> registers;
  bool neg = false;
  bool abs = false;
  bool sext = false;
};

/// What follows the operands: `clamp`, `offset:16`, `op_sel:[0,1]`, `dst_sel:BYTE_1`.
struct Modifier {
  std::string name;
  std::string text;            ///< All after the colon.
  std::vector<int64_t> values; ///< The number or the list after the colon, if that is what it holds.
};

enum class Encoding { Unstated, E32, E64, Sdwa, Dpp };

struct Instruction {
  std::string mnemonic; ///< Without `_e32`, `_e64`, `_sdwa` and `_dpp`.
  Encoding encoding = Encoding::Unstated;
  std::vector<Operand> operands;
  std::vector<Modifier> modifiers;
  std::vector<Instruction> dual; ///< The half after `::`, if any.
  std::string text;              ///< As written, without comment and indentation.
  unsigned line = 0;
  bool isInline = false; ///< It came from inline assembly.

  const Modifier* modifier(std::string_view name) const;
};

struct MachineFunction {
  std::string name;
  std::vector<Instruction> instructions;
  std::map<std::string, size_t, std::less<>> labels; ///< The index of the instruction that follows each.
  /// The kernel's or shader's settings with expressions resolved: `.amdhsa_*` directives and
  /// `.amd_kernel_code_t` fields by their names, and `.AMDGPU.config` registers as `config.0xb84c`.
  std::map<std::string, int64_t, std::less<>> settings;
  std::optional<std::string> unreadable; ///< Why its code cannot be run, such as data among instructions.
  std::string text;                      ///< Its labels and instructions, for people.
  bool returnsToEpilog = false;          ///< The compiler noted that a shader returns by running off its end.
};

/// The bytes that a data symbol is given.
struct DataObject {
  std::vector<uint8_t> bytes;
  bool hasRelocations = false; ///< Some bytes are not known, and are given as zero.

  /// `symbol + addend`, in `bytes` bytes. The symbol is empty where the value was not understood.
  struct Address {
    std::string symbol;
    int64_t addend = 0;
    unsigned bytes = 8;
  };
  std::map<uint64_t, Address> addresses; ///< By offset.
  uint64_t alignment = 1;
  bool isWritable = true;
};

/// Where a symbol lies, and who can see it.
struct Placement {
  uint64_t alignment = 1;
  bool isLocal = false;
  bool isWeak = false; ///< Another file's definition may take its place.
  bool isHidden = false;
  bool isProtected = false;
  bool isMerged = false;          ///< The linker may give it the address of an equal constant.
  uint64_t objectBytes = 0;       ///< Its `.size`, if its `.type` is that of a variable.
  uint32_t ldsBytes = UINT32_MAX; ///< What `.amdgpu_lds` asks the linker for.
  /// Why its name may not lead to the bytes that follow its label, in words that can follow the name.
  std::string oddity;
  /// Empty for a code object, of which only the alignment is read, since linking changes the rest.
  std::string section;
  std::string group;     ///< Of its section, which the linker keeps or drops with it.
  std::string standsFor; ///< The expression, if the name is set to one.
};

struct Assembly {
  std::vector<MachineFunction> functions;
  std::map<std::string, DataObject, std::less<>> data;
  std::map<std::string, int64_t, std::less<>> constants; ///< Symbols given by `.set`.
  std::string targetId;                                  ///< The triple and processor, if stated.
  std::map<std::string, Placement, std::less<>> placements;
  bool padsCode = false; ///< Whether its text puts padding after a function, for the prefetcher to run into.

  const MachineFunction* find(std::string_view name) const;
};

/// Reads printed assembly of any generation and release. Throws InputError, naming `path` and the line.
Assembly readAssembly(std::string_view text, std::string_view path);

/// Reads one line. Throws InputError.
Instruction readInstruction(std::string_view text);

} // namespace wavecheck
