#pragma once

#include "verify/core/side_effects.h"

#include <llvm/ADT/DenseSet.h>

#include <deque>
#include <map>

namespace wavecheck {

struct SymbolicAccess {
  enum class Kind : uint8_t { Load, Store, Readable };

  Kind kind = Kind::Load;
  Access access;
  Location at;
  Bytes value;
  Term flat;
  Term own;
  bool surelyOwn = false;
  bool mayBeOwn = false;
  bool isAtomic = false;
  bool inLoop = false;
  bool mayRetry = false;  ///< In a loop, and for the source no atomicrmw, which cannot fail.
  bool inSegment = false; ///< Such a load is listed only so that volatile ones can be paired.
  Term replaced;          ///< What an atomic store found.
  const llvm::Instruction* instruction = nullptr; ///< What makes it, in IR.
  unsigned line = 0;                              ///< Or in machine code.

  /// The same access, cut down to some of its bytes.
  SymbolicAccess part(unsigned skipped, unsigned bytes) const;
};

/// Whether the two are a known number of bytes apart, which `distance` then gives.
bool sharesBase(const SymbolicAccess& a, const SymbolicAccess& b);
int64_t distance(const SymbolicAccess& from, const SymbolicAccess& to);
/// Whether `whole` is known to hold the first byte of `first`.
bool holdsByteOf(const SymbolicAccess& whole, const SymbolicAccess& first);
bool overlap(const SymbolicAccess& a, const SymbolicAccess& b);

/// One side as pure terms, for one lane whose memory no other lane writes. Loops are unrolled.
class SymbolicEffects : public SideEffects {
public:
  using SideEffects::SideEffects;

  /// Given the lanes that would go round again, and how often that has been a real question for this loop,
  /// says whether to unroll once more.
  std::function<bool(Term again, unsigned undecided)> unrollsAgain;
  /// May give an equal address in another form. For the target, that form is the source's.
  std::function<Term(const Access&)> restate;
  /// Says which plain loads give any value at all, as if another wave had written there just after them.
  std::function<bool(const SymbolicAccess&)> isOutdated;
  /// If set, it makes each atomic operation, by calling `atomic` in its turn.
  std::function<Term(const Access&, const std::function<Term(Term old)>&)> makeAtomic;
  /// The side whose `invariant` and `noalias` promises apply. By default this one.
  const SymbolicEffects* promises = this;

  std::vector<SymbolicAccess> accesses;
  std::vector<Term> undefined;
  std::vector<Term> unmodelled;
  std::vector<Term> beyondBound; ///< The conditions under which a loop ran on where unrolling stopped.
  std::vector<Term> escapingIndices;
  std::vector<Term> outdated; ///< What such loads gave.

  struct Obstacle {
    Term condition;
    std::string_view reason;
  };
  std::vector<Obstacle> obstacles;
  struct PlacedCommand : WaveCommand {
    size_t access = 0; ///< The first that is not before it.
  };
  std::vector<PlacedCommand> commands;
  /// An atomic or a fence of the source that orders other accesses, and the first access that is not before
  /// it.
  struct OrderPoint {
    size_t access = 0;
    bool acquires = false;
    bool releases = false;
    bool isFence = false;
  };
  std::vector<OrderPoint> orderPoints;

  SymbolicAccess describe(SymbolicAccess::Kind kind, const Access& access);
  /// What `load` would find after `stores`, the last of them last. `before` gives what was there at first.
  Bytes readAfter(const SymbolicAccess& load, llvm::ArrayRef<const SymbolicAccess*> stores,
                  llvm::function_ref<Term(const SymbolicAccess&)> before) const;
  /// What it would find after all stores so far.
  Bytes readNow(const SymbolicAccess& load);
  Term initialValue(const SymbolicAccess& load);
  bool mayAlias(const SymbolicAccess& a, const SymbolicAccess& b) const;
  /// Whether a promise of the source has kept an access from this base apart from another.
  bool reliesOnPromise(const SymbolicAccess& access) const { return reliedOn_.contains(access.at.base.id()); }
  /// Whether the source's promise about its base speaks of these bytes.
  bool isPromised(const SymbolicAccess& access) const;

  /// Takes in a load that was made before this stretch, with its promise.
  void borrow(const SymbolicAccess& load);

  void atInstruction(const llvm::Instruction& instruction) override;
  void atLine(unsigned line, Term /*lanes*/) override { line_ = line; }
  void dereferenceable(const Access& access) override;
  void undefinedIf(Term condition) override;
  void indexEscapesIf(Term condition) override;
  void unprovedIf(Term condition, std::string_view reason) override;
  void command(const WaveCommand& command) override;
  void unmodelledIf(Term condition, std::string_view reason) override;
  std::vector<Term> loop(std::vector<Term> values,
                         const std::function<LoopState(std::vector<Term>)>& iteration) override;

protected:
  /// Forgets what has been listed or promised, and the stores to all but this side's own memory. Loads then
  /// find the memory that `memory`, a 64-bit variable, stands for.
  void beginStretch(Term memory);
  void write(const Access& access, Bytes value) override;

  Term memory_; ///< Missing for the memory on entry.
  const llvm::Instruction* instruction_ = nullptr;
  unsigned line_ = 0;

private:
  /// What holds for every access of the source from one base.
  struct Promise {
    bool invariant = true;
    bool noAlias = false;
    int object = -1;
    std::map<int64_t, int64_t> extents; ///< The offsets that those accesses touch, from start to end.

    void extend(const SymbolicAccess& access);
    bool covers(const SymbolicAccess& access) const;
  };

  Bytes read(const Access& access) override;
  Term update(const Access& access, const std::function<Term(Term)>& change) override;
  void noteSegmentRead(const Access& access) override;
  Term plainestAddress(const Access& access) override;
  void notePromise(const SymbolicAccess& made);
  void keepWithinStack(const SymbolicAccess& made);
  bool isInvariant(const SymbolicAccess& load) const;
  SymbolicAccess& add(SymbolicAccess::Kind kind, const Access& access);
  Bytes readPiece(const SymbolicAccess& piece, llvm::ArrayRef<const SymbolicAccess*> stores,
                  llvm::function_ref<Term(const SymbolicAccess&)> before) const;

  /// The stores, in pieces of at most a word. Copies of this object share them.
  std::shared_ptr<std::deque<SymbolicAccess>> pieces_ = std::make_shared<std::deque<SymbolicAccess>>();
  std::vector<const SymbolicAccess*> stores_;
  llvm::DenseMap<unsigned, Promise> promised_;
  mutable llvm::DenseSet<unsigned> reliedOn_;
  bool readsSegmentVolatile_ = false;
  bool inLoop_ = false;
};

} // namespace wavecheck
