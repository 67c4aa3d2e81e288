#pragma once

#include "semantics/isa/blocks.h"
#include "semantics/isa/description.h"

#include <llvm/ADT/STLFunctionalExtras.h>

// Where the value in each register comes from, over all paths. It follows moves and additions of constants,
// and otherwise keeps only what a value may depend on.
namespace wavecheck {

/// A function's control-flow graph, with the description of each instruction.
struct DescribedCode {
  /// `code` and `processor` must outlive this. Throws Unsupported.
  DescribedCode(const MachineFunction& code, const Target& processor);

  size_t size() const { return descriptions.size(); }
  const Description& operator[](size_t index) const { return descriptions[index]; }
  const Instruction& instruction(size_t index) const { return function.instructions[index]; }
  /// Whether an instruction enters another function, to come back or not.
  bool calls(size_t index) const;

  const MachineFunction& function;
  const Target& target;
  FunctionBlocks flow;
  std::vector<Description> descriptions;
};

/// A set of things that a value may depend on.
using Origins = uint64_t;
namespace origin {
constexpr Origins unwritten = 1; ///< A register that the launch does not set.
constexpr Origins untraced = 2;  ///< It may depend on any argument too.
constexpr Origins loaded = 4;
constexpr Origins programCounter = 8;
constexpr Origins launchPointer = 16; ///< To the kernel's arguments, the dispatch packet or the queue.
constexpr Origins scratch = 32;       ///< The queue's scratch memory, as a descriptor or an address.
constexpr Origins waveOffset = 64;    ///< The place of this wave's part of it.
constexpr Origins privateAperture = 128;
constexpr Origins anyArgument = ~Origins{255};
/// Arguments that are 56 apart share a bit.
constexpr Origins argument(unsigned number) { return Origins{256} << number % 56; }
} // namespace origin

struct TracedValue {
  /// What the value is on every path, with `offset` added.
  enum class Base : uint8_t {
    Unknown,
    Zero,
    StackPointer,  ///< As it was on entry.
    Kernarg,       ///< The low word of the pointer to the kernel's arguments.
    KernargWord,   ///< The word that lies `offset` bytes behind that pointer.
    ScratchBuffer, ///< The first word of the descriptor of scratch memory, with anything added.
    Symbol,        ///< The address of the symbol that instruction number `offset` names.
  };
  Origins origins = 0;
  Base base = Base::Unknown;
  int32_t offset = 0;

  bool operator==(const TracedValue&) const = default;
};

/// What a function finds on entry.
struct EntryValues {
  std::vector<std::pair<Register, TracedValue>> registers; ///< Only the first word has the value's base.
  TracedValue others{origin::unwritten};
  /// Under PAL, whether only the compiler finds tables by the program counter, and so that of scratch memory.
  bool ownsProgramCounter = false;
  /// Origins for the addresses of symbols, which last while those stay in scalar registers.
  llvm::function_ref<Origins(std::string_view symbol)> markOf;
  std::vector<Origins> kernargWords; ///< The arguments that each word holds a part of.
};

/// The registers just before one instruction.
class TracedRegisters {
public:
  virtual ~TracedRegisters() = default;
  /// Of the register's first word.
  virtual TracedValue valueOf(const Register& reg) const = 0;
  /// The address that a memory instruction reaches. In scratch memory, it is that within one lane's part.
  virtual TracedValue address() const = 0;
  /// The first word of its descriptor.
  virtual TracedValue descriptor() const = 0;
};

/// Visits each reachable instruction once, in the order of the text.
void traceOrigins(const DescribedCode& code, const EntryValues& entry,
                  llvm::function_ref<void(size_t index, const TracedRegisters&)> visit);

/// The symbol that a call goes to. Empty if that is not known.
std::string calleeOf(const DescribedCode& code, size_t index, const TracedRegisters& registers);

/// Where a call or a tail call may lead.
struct Callees {
  llvm::SmallVector<const MachineFunction*, 1> known;
  bool hasOthers = false; ///< Code that the file lacks, or whose address could not be followed.
};

/// By the index of each such instruction that can be reached. Paths may bring it different addresses.
std::map<size_t, Callees> calleesIn(const DescribedCode& code, const Assembly& assembly);

/// The function or variable that an address lies in. Empty if that is not known.
std::string symbolAt(const DescribedCode& code, const TracedValue& address);

/// The registers that a function which is called finds its scratch memory by.
EntryValues calleeEntry();

} // namespace wavecheck
