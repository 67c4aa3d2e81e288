#pragma once

#include "verify/static/waits/waits.h"

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <compare>

// A function reduced to what wait counters see: registers, operations in flight, waits and branches.
namespace wavecheck::waits {

/// GFX12's counters. Before GFX12, Load is vmcnt, Data is lgkmcnt and Store is vscnt, and the rest but
/// Export are folded into those.
enum class Counter : uint8_t { Load, Sample, Bvh, Store, Data, Scalar, Export };
constexpr size_t counterCount = 7;

/// The operations of one queue complete in the order of their issue.
enum class Queue : uint8_t {
  Unordered,
  Load,
  Sample,
  Bvh,
  Store,
  Lds,
  Gds,
  Message,
  Parameter,
  StoreData,
  GdsData,
  ColorExport,
  PositionExport,
  ParameterExport,
  PrimitiveExport,
  BlendExport,
};

/// Consecutive half registers, numbered through all the register files.
struct Span {
  uint16_t begin = 0;
  uint16_t end = 0;

  auto operator<=>(const Span&) const = default;
};
using Spans = llvm::SmallVector<Span, 4>;

Span spanOf(const Register& reg);
Span wholeFile(RegisterFile file);
Span sccSpan();
/// As assembly writes it.
std::string nameOf(Span span);
/// The first registers that both have, if any.
std::optional<Span> overlap(const Spans& a, const Spans& b);

/// What one operation holds until one counter has counted it down. Operations that hold alike share one.
struct Hold {
  Counter counter = Counter::Load;
  Queue queue = Queue::Unordered;
  Spans results; ///< To be neither read nor written.
  Spans sources; ///< Not to be written.
  /// A later load of this same queue may have the same destination, unless that is Unordered.
  Queue writeOrder = Queue::Unordered;
  bool dueAtReturn = true;
  /// While it is in flight, only a wait for 0 on vmcnt or lgkmcnt proves anything.
  bool hidesCounts = false;
  bool isCallers = false;
};

enum class Flow : uint8_t {
  Next,
  Branch,
  Jump,
  Call, ///< Callees and trap handlers begin by waiting for everything.
  Return,
  Stop, ///< The wave ends, or goes on in another function.
};

constexpr uint8_t noWait = 0xff;
using Counts = std::array<uint8_t, counterCount>;

struct Step {
  /// Waited for before the registers are used.
  Counts waits{noWait, noWait, noWait, noWait, noWait, noWait, noWait};
  bool isWait = false; ///< It does nothing else.
  Spans reads;
  Spans writes;
  Queue writeOrder = Queue::Unordered;
  llvm::SmallVector<uint32_t, 2> holds; ///< Those it begins, as indices in Program::holds.
  /// It is of a kind around which the memory model puts waits: atomic, coherent, a barrier or the like.
  bool synchronises = false;
  Flow flow = Flow::Next;
  uint32_t target = 0;
};

/// Freedoms that compilers take and that no guide, or nothing in the assembly, confirms.
enum class Liberty : uint8_t {
  FlatIsGlobal,
  LoadsWriteInOrder,
  SamplesCountInOrder,
  CountersStall,
  Indexing
};
constexpr unsigned libertyCount = 5;
using Liberties = unsigned;
constexpr Liberties bitOf(Liberty liberty) { return 1U << static_cast<unsigned>(liberty); }

struct Program {
  Generation generation = Generation::Gfx9;
  /// One for each instruction, and a last one for running off the end.
  std::vector<Step> steps;
  std::vector<Hold> holds;
  std::vector<uint32_t> entryHolds;
  Counts limits{}; ///< The largest value of each counter.
  bool countersStall = true;
  Liberties relevant = 0; ///< Those that could change the verdict.

  llvm::SmallVector<uint32_t, 2> successors(uint32_t step) const;
};

/// Throws Unsupported.
Program decode(const MachineFunction& function, const Target& target, const WaitContext& context,
               Liberties liberties);

Counts counterLimits(Generation generation);
/// Reads `instruction` into `step` if it is a wait, or has one built in.
void decodeWait(const Instruction& instruction, Generation generation, Step& step);
/// As in `vmcnt` or `loadcnt`.
std::string nameOf(Counter counter, Generation generation);
/// As in `s_waitcnt vmcnt(1)` or `s_wait_loadcnt 1`.
std::string spellWait(Counter counter, unsigned count, Generation generation);

} // namespace wavecheck::waits
