#pragma once

#include "semantics/state/effects.h"
#include "verify/groups/ordering.h"

#include <map>

namespace wavecheck {

/// The barrier hardware of one work-group: its own barrier, which counts every wave that has not ended, and
/// the named ones.
class Barriers {
public:
  /// What a wave did, in a form that both sides share. Named barriers are numbered as they first appear.
  struct Event {
    Synchronisation::Kind kind = Synchronisation::Kind::Fence;
    unsigned barrier = 0; ///< 0 for the work-group's.
    unsigned members = 0;

    bool operator==(const Event&) const = default;
  };

  explicit Barriers(Ordering& ordering) : ordering_(ordering) {}

  void start(unsigned waves);
  Event describe(unsigned wave, Synchronisation::Kind kind, bool isNamed, uint32_t name, uint32_t members);
  /// Whether no wave has arrived at the event's barrier yet.
  bool isEmpty(const Event& event) const { return barriers_[event.barrier].arrived == 0; }
  /// Any event but a Wait.
  void perform(unsigned wave, const Event& event);
  /// Whether the wave may go on from a Wait. If so, it has used up the barrier's completion.
  bool release(unsigned wave, bool isNamed);
  void end(unsigned wave);
  void noteAccess(unsigned wave) { waves_[wave].accessedSinceSignal = true; }

private:
  struct Barrier {
    unsigned members = 0;
    unsigned arrived = 0;
    Clock known{};
  };
  struct Member {
    unsigned joined = 0;
    bool complete[2] = {}; ///< For the work-group's barrier, and for the one that it joined.
    bool accessedSinceSignal = false;
  };

  void completeIfFull(unsigned index);

  Ordering& ordering_;
  std::vector<Barrier> barriers_;
  std::vector<Member> waves_;
  std::map<uint32_t, unsigned> names_;
};

} // namespace wavecheck
