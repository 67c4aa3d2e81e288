#pragma once

#include "semantics/state/launch.h"

#include <functional>

namespace llvm {
class GlobalVariable;
class Instruction;
} // namespace llvm

namespace wavecheck {

enum class Space : uint8_t { Global, Local, Private, Flat };

/// How strictly the machine must follow an access that the source marks as volatile or atomic.
enum class Rigour : uint8_t {
  Volatile, ///< It is made once, in its turn.
  Ordered,  ///< The same, but it may be merged with a neighbour at its address.
  Relaxed,  ///< Other accesses may pass it too.
  Counted,  ///< It is made once, at any time.
};

struct Access {
  Space space = Space::Global;
  Term address; ///< 64 bits for Global and Flat; 32 for Local and Private, which is a lane's own offset.
  unsigned bytes = 0;
  Term guard; ///< The lanes that make it. A scalar access has a per-wave guard.

  // What only the source knows. Breaking `alignment`, `invariant` or `noAlias` is undefined behaviour.
  unsigned alignment = 1;
  bool isVolatile = false; ///< Also set for atomic loads and stores, whose order counts as well.
  bool invariant = false;  ///< Nothing writes these bytes during the call.
  int object = -1;         ///< The index of the argument that the address is surely based on, if any.
  bool noAlias = false;    ///< That argument is noalias.
  Hint element;            ///< What the loaded elements are, and their size, for choosing test values.
  unsigned elementBytes = 4;
  Rigour rigour = Rigour::Volatile; ///< Of a volatile access.
  unsigned baseAlignment = 1;       ///< Of a pointer that is a constant away from the address.

  // What only machine code knows.
  unsigned neededAlignment = 1;
  bool ignoresApertures = false; ///< It goes to global memory wherever it points.
};

struct Bytes {
  Term bits;
  Term poison; ///< A bit for each byte. Missing means none on a store; a load always gives it.
};

/// A point at which work-items put their accesses in order, or wait for each other.
struct Synchronisation {
  enum class Kind : uint8_t {
    Fence,  ///< Orders the accesses of one wave's lanes. Only the source has these.
    Signal, ///< The wave arrives at a barrier.
    Wait,   ///< It waits until all the barrier's members have arrived.
    Init,   ///< The last three are for named barriers.
    Join,
    Leave,
  };

  Kind kind = Kind::Fence;
  Term guard;           ///< One bit.
  bool isNamed = false; ///< If not, it is the work-group's barrier.
  Term name;            ///< 32 bits. Each side has its own names. Wait and Leave use the one that was joined.
  Term members;         ///< 32 bits, for Init and a named Signal. Zero keeps the count.
};

/// What no value of a lane shows, but a proof holds against the source all the same.
struct WaveCommand {
  enum class Kind : uint8_t {
    Hint,      ///< A sleep, a priority or trace data. The code makes just those of the source.
    Wait,      ///< For one counter. The code may wait more often, and for longer.
    Cache,     ///< Or a no-op or other upkeep, named with its operands. The code may make more of these too.
    Call,      ///< Of unknown code that may touch any memory.
    PureCall,  ///< Of unknown code that touches none. The operand stands for the callee and its arguments.
    Gradients, ///< A sample reads its address in the lanes of `guard`, be they on or off.
  };
  Kind kind = Kind::Hint;
  Term guard;
  std::string name;
  Term operand;
  /// The lanes for which a sample is made, or that a pure call may never return to. Otherwise missing.
  Term served;
};

/// One value for `run --trace` to show.
struct TraceNote {
  std::string instruction;
  unsigned line = 0; ///< In the assembly; 0 for IR.
  std::string name;  ///< The register or SSA value written.
  Term value;
  Term guard;
};

/// The values that go round a loop, in an order that stays the same; missing ones are dead.
struct LoopState {
  std::vector<Term> values;
  Term again; ///< The lanes or waves with another iteration to run.

  // The values begin with a guard and a state for each place where lanes can wait: first the loop's header,
  // then any other block at which they have entered it, then its exits.
  size_t entries = 0;
  size_t places = 0;
  size_t perPlace = 0;
};

/// Receives, in program order, what one side does beyond computing values. The tester's implementation
/// records steps to run on real memory; the prover's builds terms. Conditions must include their guard.
class Effects {
public:
  virtual ~Effects() = default;

  virtual Bytes load(const Access& access) = 0;
  virtual void store(const Access& access, Bytes value) = 0;
  /// Replaces the value by `update(old)`, lane after lane, and returns the old one.
  virtual Term atomic(const Access& access, const std::function<Term(Term old)>& update) = 0;
  /// The source lets the machine read these bytes.
  virtual void dereferenceable(const Access& access) = 0;
  /// The 32-bit address of a new source object with undefined contents: an alloca in Private, or a kernel's
  /// variable in Local. The machine places it elsewhere, so neither its address nor its bytes are compared.
  virtual Term allocate(Space space, uint64_t bytes, uint64_t alignment) = 0;

  /// Returns one bit, which for a Signal says whether this wave is the first to arrive.
  virtual Term synchronise(const Synchronisation& event) { return event.guard.graph().boolean(true); }

  /// Undefined behaviour.
  virtual void undefinedIf(Term condition) = 0;
  /// Undefined behaviour of machine code, with the rule that it breaks.
  virtual void faultIf(Term condition, std::string_view /*reason*/) { undefinedIf(condition); }
  /// The source writes an element beyond its vector, or the machine a register that the model does not
  /// follow.
  virtual void indexEscapesIf(Term /*condition*/) {}
  /// The model does not cover these runs. Tests skip them, and a proof must exclude them.
  virtual void unmodelledIf(Term condition, std::string_view reason) = 0;
  /// The code departs from the plain form that a proof covers, and may be right or wrong. Tests go on.
  /// `reason` must last as long as the program.
  virtual void unprovedIf(Term /*condition*/, std::string_view /*reason*/) {}
  virtual void command(const WaveCommand& /*command*/) {}
  /// Lists an id of assumptions.h in the verdict. For a disputed fact, use Graph::doubt.
  virtual void assume(std::string_view id) = 0;

  /// Says which instruction of the source makes the effects and choices that follow.
  virtual void atInstruction(const llvm::Instruction& /*instruction*/) {}
  /// The same for the LDS variable that is allocated next.
  virtual void atVariable(const llvm::GlobalVariable& /*variable*/) {}
  /// The same for a line of machine code. `lanes` is a mask, and empty where the line does nothing.
  virtual void atLine(unsigned /*line*/, Term /*lanes*/) {}
  /// Whether what fast-math flags permit should be a small error to choose, and not a disputed rule.
  virtual bool estimatesRewrites() const { return false; }

  virtual bool tracing() const { return false; }
  virtual void trace(const TraceNote& /*note*/) {}

  /// Missing unless each stretch between barriers and loop heads is compared on its own. Then it is a word
  /// that changes with the memory, and whatever an outside unit or callee answers must depend on it.
  virtual Term epoch() const { return {}; }
  /// For walkBlocks. Runs `iteration` until no lane goes round again, and returns the final values.
  virtual std::vector<Term> loop(std::vector<Term> values,
                                 const std::function<LoopState(std::vector<Term>)>& iteration) = 0;
};

} // namespace wavecheck
