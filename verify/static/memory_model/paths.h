#pragma once

#include "verify/static/fault.h"
#include "verify/static/memory_model/accesses.h"

#include <llvm/ADT/DenseSet.h>

// Whether one instruction can stand for one event: what must be complete, written back or invalid around it,
// on every path.
namespace wavecheck::memory_model {

/// Why an instruction cannot stand for an event. The first two kinds show in the instruction itself.
struct Flaw {
  enum class Kind : uint8_t { Torn, Incoherent, InFlight, Dirty, Unfinished, Stale, VolatileInFlight };
  Kind kind = Kind::Torn;
  const llvm::Instruction* cause = nullptr;
  /// Instructions by their index, or `outside` for the caller and the code's end.
  size_t first = 0;
  size_t second = 0;
  std::vector<size_t> path;
  std::string fix;
};
constexpr size_t outside = SIZE_MAX;

class PathChecker {
public:
  PathChecker(const DescribedCode& code, const llvm::Function& source, const SourceEvents& events,
              const Caches& caches, const Counterparts& counterparts = {});

  const std::vector<MachineAccess>& accesses() const { return accesses_; }

  /// Whether it is the kind of instruction that an event needs, wherever it reaches.
  bool isOfKind(const Event& event, size_t index) const;
  /// Its size and its modifiers alone.
  std::optional<Flaw> flawInItself(const Event& event, size_t index) const;
  std::optional<Flaw> flawOf(const Event& event, size_t index);
  std::optional<Flaw> flawAtEntry();
  std::optional<Flaw> flawAtExits();

  /// The work is limited, so that it grows no faster than the code. Once it is used up, nothing has a flaw.
  bool spend(size_t steps = 1);
  bool isExhausted() const { return budget_ == 0; }
  /// Whether something was found flawless only because an access was taken for one that needs no order.
  bool hasExcused() const { return hasExcused_; }

private:
  /// The instruction under test, for the event that it may stand for.
  struct Anchor {
    size_t index = outside;
    const Event* event = nullptr;
  };

  Order asMade(Order order, const Anchor& anchor) const;
  bool isTwin(const Anchor& anchor, const Order& order, size_t other) const;
  bool endsWave(size_t index) const;
  bool leaves(size_t index) const;
  Traffic trafficOn(Counter counter, size_t index) const;
  /// Whether `traffic` of an instruction breaks an order, since it cannot be what runs in between.
  bool offends(const Order& order, size_t index, Traffic traffic);
  std::optional<Flaw> findFlaw(const Event& event, size_t index);

  std::optional<Flaw> checkRelease(const Anchor& anchor, const Order& order);
  std::optional<Flaw> findInFlight(const Anchor& anchor, const Order& order, Counter counter, Traffic kinds);
  std::optional<Flaw> findDirty(const Anchor& anchor, const Order& order);
  std::optional<Flaw> checkAcquire(const Anchor& anchor, const Order& order);
  std::optional<Flaw> checkVolatile(const Anchor& anchor);
  /// Follows an access until the `counters` have counted it down and then `stale` is invalid.
  std::optional<Flaw> findOvertaking(const Anchor& anchor, const Order& order,
                                     llvm::ArrayRef<Counter> counters, Levels stale);

  const DescribedCode& code_;
  const SourceEvents& events_;
  const Caches& caches_;
  std::vector<MachineAccess> accesses_;
  bool isCalled_;
  bool returnsAtEnd_;
  size_t budget_;
  bool hasExcused_ = false;
  std::array<Traffic, counterCount> counted_{}; ///< All that the code has on each counter.
  llvm::DenseSet<std::pair<size_t, unsigned>>
      quiet_; ///< Instructions at which a search found nothing in flight.
};

} // namespace wavecheck::memory_model
