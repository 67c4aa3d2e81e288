#include "verify/groups/need.h"

#include "semantics/term/walk.h"
#include "verify/core/terms.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>

namespace wavecheck {
namespace {

using Kind = Step::Kind;

bool mayMeet(Space first, Space second) {
  return first != Space::Private && second != Space::Private &&
         (first == second || first == Space::Flat || second == Space::Flat);
}

/// In a loop, an access can follow one that stands below it.
unsigned passesOver(llvm::ArrayRef<Step> steps) {
  return llvm::any_of(steps, [](const Step& step) { return step.kind == Kind::LoopStart; }) ? 2 : 1;
}

/// A proof sees to what is handed over at a barrier, and looks only between them.
enum class Span : uint8_t { Whole, BetweenBarriers };

bool endsSpan(const Step& step, Span span) { return span == Span::BetweenBarriers && step.isBarrier(); }

/// Whether a load may be meant to see another lane's store: a fence lies between them, or both are volatile
/// or atomic accesses to one of the kernel's LDS variables, whose contents a proof does not compare.
bool exchangesValues(llvm::ArrayRef<Step> steps, Span span = Span::Whole) {
  const auto isShared = [](const Step& step) {
    return step.mayBeOwn && step.access.space != Space::Private &&
           (step.access.isVolatile || step.kind == Kind::AtomicRead || step.kind == Kind::AtomicWrite);
  };
  std::set<Space> pending, released, shared;
  for (unsigned pass = 0; pass < passesOver(steps); ++pass)
    for (const Step& step : steps) {
      if (endsSpan(step, span))
        pending = released = shared = {};
      const auto sees = [&](Space space) { return mayMeet(space, step.access.space); };
      const bool isUsed = step.kind == Kind::Load || !step.instruction || !step.instruction->use_empty();
      if (step.reads() && !step.access.invariant &&
          (llvm::any_of(released, sees) || (isShared(step) && isUsed && llvm::any_of(shared, sees))))
        return true;
      if (step.kind == Kind::Synchronise)
        released.insert(pending.begin(), pending.end());
      if (step.writes())
        pending.insert(step.access.space);
      if (step.writes() && isShared(step))
        shared.insert(step.access.space);
    }
  return false;
}

/// The variable or argument that an access surely lies in. Variables for dynamic LDS all share one place.
const llvm::Value* objectOf(const Step& step) {
  const llvm::Value* pointer =
      step.instruction ? llvm::getLoadStorePointerOperand(step.instruction) : nullptr;
  const llvm::Value* object = pointer ? llvm::getUnderlyingObject(pointer) : nullptr;
  if (const auto* variable = llvm::dyn_cast_if_present<llvm::GlobalVariable>(object))
    return variable->isDeclaration() ? nullptr : object;
  const auto* argument = llvm::dyn_cast_if_present<llvm::Argument>(object);
  return argument && argument->getParent()->getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL ? object
                                                                                                 : nullptr;
}

/// Whether the lanes that make `load` have each made `store` to the same bytes.
bool readsBack(const Step& load, const Step& store, const Launch& launch) {
  return store.access.address == load.access.address && store.access.bytes >= load.access.bytes &&
         (store.lanes.term == launch.exec || implies(load.access.guard, store.access.guard));
}

/// Whether a fence keeps a store behind another lane's access to the same object. A proof sees only whether
/// one lane's own accesses overlap, which covers all lanes if the addresses are uniform or come from separate
/// arguments.
bool ordersLanesStores(llvm::ArrayRef<Step> steps, Span span = Span::Whole) {
  // For each address space and object, whether an access had an address of its own in each lane.
  std::map<std::pair<Space, int>, bool> pending, released;
  for (unsigned pass = 0; pass < passesOver(steps); ++pass)
    for (const Step& step : steps) {
      if (endsSpan(step, span))
        pending = released = {};
      if (step.kind == Kind::Synchronise)
        for (const auto& [place, perLane] : pending)
          released[place] |= perLane;
      if ((!step.reads() && !step.writes()) || step.access.space == Space::Private || step.access.invariant)
        continue;
      const Access& access = step.access;
      for (const auto& [place, perLane] : released)
        if (step.writes() && mayMeet(place.first, access.space) && (perLane || access.address.perLane()) &&
            (place.second == access.object || place.second < 0 || access.object < 0))
          return true;
      pending[{access.space, access.object}] |= access.address.perLane();
    }
  return false;
}

bool usesGroupId(const Recording& source, const GroupLaunch& group) {
  std::vector<Term> steering;
  for (const Step& step : source.steps) {
    if (step.reads() || step.writes())
      steering.insert(steering.end(), {step.address.term, step.lanes.term});
    for (const Carried& carried : step.carried)
      if (carried.first)
        steering.push_back(carried.first.term);
  }
  const std::vector<Term> variables = variablesOf(steering);
  return llvm::any_of(group.inputs, [&](const GroupLaunch::Input& input) {
    return input.field == GroupLaunch::Field::GroupId && llvm::is_contained(variables, input.variable);
  });
}

bool mayExchangeInLds(const Recording& source, const Launch& launch, Span span) {
  if (!launch.group)
    return false;
  const auto variesByLane = [&](const Step& step) {
    return step.access.address.perLane() ||
           (step.writes() && given(launch.active(), step.access.guard).perLane());
  };
  std::vector<std::pair<const Step*, const llvm::Value*>> stores;
  for (unsigned pass = 0; pass < passesOver(source.steps); ++pass)
    for (const Step& step : source.steps) {
      if (endsSpan(step, span))
        stores.clear();
      if ((step.kind != Kind::Load && !step.writes()) ||
          (step.access.space != Space::Local &&
           (step.access.space != Space::Flat || !source.hasObjects || launch.staticLdsBytes == 0)))
        continue;
      const llvm::Value* object = objectOf(step);
      const auto isSeen = [&](const auto& store) {
        return (!object || !store.second || object == store.second) &&
               (variesByLane(step) || variesByLane(*store.first));
      };
      const auto isOwn = [&](const Step* store) { return store < &step && readsBack(step, *store, launch); };
      if (step.writes())
        stores.emplace_back(&step, object);
      else if (llvm::any_of(stores, isSeen) && llvm::none_of(llvm::make_first_range(stores), isOwn))
        return true;
    }
  return false;
}

} // namespace

bool mayExchangeInLds(const Recording& source, const Launch& launch) {
  return mayExchangeInLds(source, launch, Span::Whole);
}

GroupNeed groupNeedOf(const Recording& source, const Launch& launch) {
  if (!launch.group)
    return source.hasObjects && launch.staticLdsBytes != 0 && exchangesValues(source.steps) ? GroupNeed::Unmet
                                                                                            : GroupNeed::None;
  if (exchangesValues(source.steps))
    return GroupNeed::Only;
  if (usesGroupId(source, *launch.group) || ordersLanesStores(source.steps) ||
      mayExchangeInLds(source, launch) ||
      llvm::any_of(source.steps, [](const Step& step) { return step.isBarrier(); }))
    return GroupNeed::Thorough;
  const bool hasAtomics =
      llvm::any_of(source.steps, [](const Step& step) { return step.kind == Kind::AtomicWrite; });
  return hasAtomics || launch.given ? GroupNeed::Brief : GroupNeed::Spare;
}

GroupTester::Effort groupEffort(GroupNeed need, size_t lines, const CheckOptions& options) {
  constexpr uint64_t leastInputs = 1024;
  const double seconds = std::min(options.seconds, 600.0);
  if (need == GroupNeed::Brief)
    return {256, 1, 20'000'000};
  // A fuzzer that asks for so few inputs gains more from another kernel than from a search in this one.
  if (options.inputs != 0 && options.inputs < leastInputs)
    return {options.inputs, 1, 20'000 * options.inputs};
  // Longer code has more places for a fault to hide in.
  const double size = std::clamp(double(lines), 8.0, 250.0);
  const double effort =
      (need == GroupNeed::Spare ? 0.1 : 1) * std::clamp(seconds / 4, 0.5, 0.85 + seconds / 25);
  return {std::max(leastInputs, options.inputs), unsigned(size * effort * (0.25 + size / 100)) + 1,
          uint64_t(size * effort * 2e7 * (1 + double(options.inputs) / (16 * leastInputs)))};
}

std::string obstacleToProof(const Recording& recording, Side side, const Launch& launch) {
  constexpr Span span = Span::BetweenBarriers;
  // The compiler moves allocas to LDS, where each lane has its own.
  if (exchangesValues(recording.steps, span) ||
      (side == Side::Source && mayExchangeInLds(recording, launch, span)))
    return "a proof cannot follow values from one lane to another through memory";
  return ordersLanesStores(recording.steps, span)
             ? "a proof cannot follow the order that a fence gives to several lanes"
             : "";
}

} // namespace wavecheck
