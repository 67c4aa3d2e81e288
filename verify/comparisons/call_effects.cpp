#include "verify/comparisons/call_effects.h"

#include "semantics/state/call_record.h"
#include "semantics/state/fixed_function.h"
#include "support/errors.h"
#include "verify/comparisons/unknown_callees.h"

namespace wavecheck {
namespace {

constexpr unsigned addressBits = 48;

/// Lanes that have made different numbers of calls still share one memory, and the compiler may rely on that.
/// So where lanes can part, tests separate memories only in a wave of one lane. A proof holds either way.
Term separatesMemories(const Launch& launch, const UnknownCallees& callees) {
  Graph& graph = *launch.graph;
  if (!callees.reachAllMemory() || launch.given)
    return graph.boolean(false);
  if (callees.areUniform())
    return graph.boolean(true);
  return graph.input("calls-separate-memory", 1, Scope::Wave, {.kind = Hint::Kind::Fixed}) |
         eq(launch.exec & (launch.exec - 1), 0);
}

} // namespace

CallEffects::CallEffects(const Launch& launch, Side side, const UnknownCallees& callees, Effects& inner)
    : RewritingEffects(*launch.graph, inner), launch_(launch), side_(side),
      hasEvents_(!llvm::all_of(callees.forms(), [](const CallForm& form) { return form.isPure; })),
      separates_(separatesMemories(launch, callees)), count_(graph_.constant(call_record::numberBits, 0)) {
  for (size_t index = 0; index < launch.stackWords.size(); ++index) {
    const Term address = launch.stackPointer + int64_t(4 * index);
    stackStores_[{address.id(), 4}] = address;
  }
}

Term CallEffects::beginCall(Term guard) {
  if (++begun_ >= 1U << call_record::numberBits)
    throw Unsupported("over 1023 calls of unknown functions");
  guard_ = guard;
  number_ = given(guard, count_);
  if (launch_.comparesCommands)
    command({WaveCommand::Kind::Call, guard, separates_.isZero() ? call_record::sharesGlobalMemory : "",
             number_});
  // Only a loop that stays a loop can run out of records.
  if (const Term isLast = guard & eq(number_, -1); dependsOn(number_, Role::Internal)) {
    if (side_ == Side::Source)
      unmodelledIf(isLast, "over 1023 calls of unknown functions");
    else
      faultIf(isLast, "more calls of unknown functions than the source makes");
  }
  count_ =
      implies(launch_.active(), guard) ? count_ + 1 : ite(given(launch_.active(), guard), count_ + 1, count_);
  return number_;
}

void CallEffects::record(unsigned field, unsigned offset, Bytes value) {
  const unsigned bytes = value.bits.width() / 8;
  if (offset + bytes > 1U << call_record::offsetBits)
    throw Unsupported("argument of an unknown function over 4 KiB");
  RewritingEffects::store({.space = Space::Private,
                           .address = call_record::addressOf(number_, field, offset),
                           .bytes = bytes,
                           .guard = guard_,
                           .elementBytes = bytes},
                          value);
}

void CallEffects::spoilStack(Term stackPointer, Term guard) {
  const Location top = locate(stackPointer);
  for (const auto& [key, address] : stackStores_) {
    const unsigned bytes = key.second;
    const Location slot = locate(address);
    const Term isAbove = slot.base == top.base ? graph_.boolean(slot.offset + bytes > top.offset)
                                               : ult(address - stackPointer, own_memory::frameBytes / 4);
    if (!isAbove.isZero())
      RewritingEffects::store({Space::Private, address, bytes, guard & isAbove},
                              {graph_.junk(8 * bytes, Scope::Lane), {}});
  }
}

void CallEffects::noteUnordered() {
  if (side_ == Side::Source && hasEvents_)
    assume("accesses-keep-to-calls");
}

/// A scalar access is right only for lanes that have made no call, so it is taken to serve those if it can.
Term CallEffects::callsBefore(const Access& access) const {
  const Term count = given(access.guard, count_);
  if (access.guard.perLane() || !count.perLane())
    return count;
  return ite(eq(ballot(launch_.active() & eq(count, 0)), 0), readFirstLane(count, launch_.exec), 0);
}

Access CallEffects::betweenCalls(Access access) {
  if (access.address.width() == 32) {
    if (access.space == Space::Local || !dependsOn(access.address, Role::Doubt))
      noteUnordered();
    return access;
  }
  const Location location = locate(given(access.guard, access.address));
  const std::vector<Term> summands = summandsOf(location.base);
  if (llvm::any_of(launch_.segments,
                   [&](const Segment& each) { return llvm::is_contained(summands, each.base); }))
    return access;
  const bool mayBeLocal = access.space == Space::Flat && launch_.usesFlatPointers;
  if (mayBeLocal || separates_.isZero())
    noteUnordered();
  Term moves = separates_;
  if (mayBeLocal)
    moves = moves & ~launch_.isInAperture(location.base);
  // What comes out of a loop or of memory may be the address of a segment.
  if (dependsOn(location.base, Role::Internal))
    moves = moves & uge(location.base - int64_t(test_layout::segmentsStart),
                        int64_t(test_layout::segmentsEnd - test_layout::segmentsStart));
  const Term distance = ite(moves, callsBefore(access), 0);
  if (distance.isZero())
    return access;
  assume("call-count-in-address");
  if (side_ == Side::Source && launch_.usesFlatPointers)
    undefinedIf(access.guard & moves & launch_.isNearAperture(access.address));
  access.address = location.base + shl(zext(distance, 64), addressBits) + location.offset;
  return access;
}

Bytes CallEffects::load(const Access& access) { return RewritingEffects::load(betweenCalls(access)); }

void CallEffects::store(const Access& access, Bytes value) {
  if (const Term address = given(access.guard, access.address);
      side_ == Side::Target && access.space == Space::Private && !isUnitOutput(address) &&
      !dependsOn(address, Role::Internal))
    stackStores_[{address.id(), access.bytes}] = address;
  RewritingEffects::store(betweenCalls(access), value);
}

Term CallEffects::atomic(const Access& access, const std::function<Term(Term)>& update) {
  return RewritingEffects::atomic(betweenCalls(access), update);
}

void CallEffects::dereferenceable(const Access& access) {
  RewritingEffects::dereferenceable(betweenCalls(access));
}

Term CallEffects::synchronise(const Synchronisation& event) {
  noteUnordered();
  return RewritingEffects::synchronise(event);
}

std::vector<Term> CallEffects::loop(std::vector<Term> values,
                                    const std::function<LoopState(std::vector<Term>)>& iteration) {
  // Calls are then told apart by their epochs.
  if (epoch()) {
    const Term before = count_;
    return RewritingEffects::loop(std::move(values), [&](std::vector<Term> current) {
      LoopState next = iteration(std::move(current));
      count_ = before;
      return next;
    });
  }
  const auto takeCount = [this](std::vector<Term> all) {
    count_ = all.back();
    all.pop_back();
    return all;
  };
  values.push_back(count_);
  return takeCount(RewritingEffects::loop(std::move(values), [&](std::vector<Term> current) {
    LoopState next = iteration(takeCount(std::move(current)));
    next.values.push_back(count_);
    return next;
  }));
}

} // namespace wavecheck
