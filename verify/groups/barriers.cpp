#include "verify/groups/barriers.h"

#include <utility>

namespace wavecheck {

using Kind = Synchronisation::Kind;

void Barriers::start(unsigned waves) {
  barriers_.assign(1, {.members = waves});
  waves_.assign(waves, {});
  names_.clear();
}

Barriers::Event Barriers::describe(unsigned wave, Kind kind, bool isNamed, uint32_t name, uint32_t members) {
  if (!isNamed)
    return {kind};
  // A wave that has joined none is given a barrier that nobody signals.
  constexpr uint32_t noName = UINT32_MAX;
  const bool usesJoined = kind == Kind::Wait || kind == Kind::Leave;
  if (usesJoined && waves_[wave].joined != 0)
    return {kind, waves_[wave].joined};
  const auto [entry, isNew] = names_.try_emplace(usesJoined ? noName : name, barriers_.size());
  if (isNew)
    barriers_.emplace_back();
  return {kind, entry->second, members};
}

void Barriers::perform(unsigned wave, const Event& event) {
  Barrier& barrier = barriers_[event.barrier];
  if (event.members != 0 || event.kind == Kind::Init)
    barrier.members = event.members;
  switch (event.kind) {
  case Kind::Signal:
    ordering_.fence(wave);
    joinInto(barrier.known, ordering_.knownTo(wave));
    waves_[wave].accessedSinceSignal &= event.barrier != 0;
    ++barrier.arrived;
    break;
  case Kind::Init: barrier.arrived = 0; break;
  case Kind::Join:
    waves_[wave].joined = event.barrier;
    waves_[wave].complete[1] = false;
    break;
  case Kind::Leave:
    waves_[wave].joined = 0;
    barrier.members -= barrier.members > 0 ? 1 : 0;
    break;
  case Kind::Fence:
  case Kind::Wait: break;
  }
  completeIfFull(event.barrier);
}

void Barriers::completeIfFull(unsigned index) {
  Barrier& barrier = barriers_[index];
  if (barrier.arrived == 0 || barrier.arrived < barrier.members)
    return;
  barrier.arrived = 0;
  for (unsigned wave = 0; wave < waves_.size(); ++wave)
    if (index == 0 || waves_[wave].joined == index) {
      waves_[wave].complete[index != 0] = true;
      ordering_.tell(wave, barrier.known);
    }
  // Between a split barrier's two halves, a wave's accesses are in no order with the others'.
  if (index == 0 && llvm::none_of(waves_, [](const Member& wave) { return wave.accessedSinceSignal; }))
    ordering_.orderAll();
}

bool Barriers::release(unsigned wave, bool isNamed) {
  if (!std::exchange(waves_[wave].complete[isNamed], false))
    return false;
  ordering_.fence(wave);
  return true;
}

void Barriers::end(unsigned wave) {
  ordering_.fence(wave);
  joinInto(barriers_[0].known, ordering_.knownTo(wave));
  waves_[wave].accessedSinceSignal = false;
  --barriers_[0].members;
  completeIfFull(0);
}

} // namespace wavecheck
