#pragma once

#include "semantics/term/simd.h"
#include "verify/core/comparison.h"
#include "verify/core/side_effects.h"

namespace wavecheck {

/// A term, and once the plan is compiled, where its values lie.
struct Slot {
  Term term;
  Column column;

  explicit operator bool() const { return bool(term); }
};

/// A value that goes round a loop.
struct Carried {
  Slot first; ///< Missing if it is dead on entry.
  Slot current;
  Slot next;
  Slot last; ///< What code after the loop reads.
};

/// Something that happens between stretches of pure computation.
struct Step {
  enum class Kind : uint8_t {
    Load,
    Store,
    AtomicRead,
    AtomicWrite,
    Readable,
    Undefined,
    Unmodelled,
    LoopStart,
    LoopEnd,
    Synchronise,
    Reach, ///< Some lines of machine code run.
    Note
  };

  Kind kind = Kind::Load;
  Access access;
  Slot lanes;   ///< A mask.
  Slot address; ///< Flat. For a named barrier, its number of members above its name.
  Slot value;   ///< A load fills these three variables, and a store reads them. The last two may be missing.
  Slot poison;
  Slot loose;
  bool surelyOwn = false;
  bool mayBeOwn = false;
  std::vector<Carried> carried; ///< In both ends of a loop.
  std::string text;             ///< Why a run is unmodelled, or a note's instruction.
  std::string name;
  Synchronisation::Kind event = Synchronisation::Kind::Fence;
  bool isNamed = false;
  const llvm::Instruction* instruction = nullptr; ///< Of the source.
  unsigned line = 0;                              ///< Of the machine code.
  std::vector<unsigned> lines;                    ///< For Reach.
  size_t partner = 0;                             ///< The step to which a LoopEnd or AtomicWrite goes back.
  size_t position = 0;                            ///< On the tape.

  bool reads() const { return kind == Kind::Load || kind == Kind::AtomicRead; }
  bool writes() const { return kind == Kind::Store || kind == Kind::AtomicWrite; }
  bool isBarrier() const { return kind == Kind::Synchronise && event != Synchronisation::Kind::Fence; }
};

/// One side, as steps and a result.
struct Recording {
  std::vector<Step> steps;
  Outcome outcome;
  std::vector<Term> loose;   ///< For each element of the source's result; may be missing.
  std::vector<Term> options; ///< In the order in which they were made.
  std::set<std::string> assumptions;
  bool hasObjects = false;
  std::vector<unsigned> linesAlwaysRun;
  /// The source's instructions, each by the index of the first variable that it made.
  std::map<size_t, const llvm::Instruction*> choosers;

  /// The instruction at which the source makes a choice, if that is known.
  const llvm::Instruction* chooserOf(Term choice) const;
};

struct RecordingOptions {
  bool tracing = false;
  bool wholeGroups = false; ///< Work-items really share LDS, and rounding choices are sampled.
};

/// Runs one side of `comparison` symbolically, keeping its loops as loops.
Recording record(Comparison& comparison, Side side, RecordingOptions options = {});

} // namespace wavecheck
