#pragma once

#include "semantics/isa/counters.h"
#include "verify/static/waits/waits.h"

#include <llvm/ADT/SmallVector.h>

#include <compare>

// A function reduced to what wait counters see: registers, operations in flight, waits and branches.
namespace wavecheck::waits {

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
  CopyToLds,
  CopyFromLds,
  Tensor,
  Translation,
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
/// All of LDS, as if it were one register.
Span ldsSpan();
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
  std::optional<uint16_t> barrier; ///< A wait for this barrier completes it too.
  /// For a hold on xcnt: the counter of the operation itself, which completes after its translation.
  std::optional<Counter> outlastedBy;
};

/// One instruction.
struct CountedStep {
  Counts waits = noWaits; ///< Waited for before the registers are used.
  std::optional<uint16_t> awaitedBarrier;
  bool isWait = false; ///< It does nothing else.
  /// On gfx1250, the translations that the hardware finishes before it goes on.
  bool drainsScalarTranslations = false;
  bool drainsVectorTranslations = false;
  Spans reads;
  Spans writes;
  Queue writeOrder = Queue::Unordered;
  llvm::SmallVector<uint32_t, 2> holds; ///< Those it begins, as indices in CountedCode::holds.
  /// It is of a kind around which the memory model puts waits: atomic, coherent, a barrier or the like.
  bool synchronises = false;
  bool calls = false; ///< Callees and trap handlers begin by waiting for everything.
  bool returns = false;
  llvm::SmallVector<uint32_t, 2> successors;
};

/// Freedoms that compilers take and that no guide, or nothing in the assembly, confirms.
enum class Liberty : uint8_t {
  FlatIsGlobal,
  LoadsWriteInOrder,
  SamplesCountInOrder,
  CountersStall,
  Indexing,
  FlatCountsInOrder,
  LdsLoadsApart,
  BarrierWaitAnswers
};
constexpr unsigned libertyCount = 8;
using Liberties = unsigned;
constexpr Liberties bitOf(Liberty liberty) { return 1U << static_cast<unsigned>(liberty); }

struct CountedCode {
  Generation generation = Generation::Gfx9;
  /// One for each instruction, and a last one for running off the end.
  std::vector<CountedStep> steps;
  std::vector<Hold> holds;
  std::vector<uint32_t> entryHolds;
  Counts limits{}; ///< The largest value of each counter.
  bool countersStall = true;
  Liberties relevant = 0; ///< Those that could change the verdict.
};

/// Throws Unsupported.
CountedCode decode(const MachineFunction& function, const Target& target, const WaitContext& context,
                   Liberties liberties);

} // namespace wavecheck::waits
