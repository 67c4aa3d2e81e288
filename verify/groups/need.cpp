#include "verify/groups/need.h"

#include "semantics/term/walk.h"

namespace wavecheck {
namespace {

using Kind = Step::Kind;

bool mayMeet(const Step& store, const Step& load) {
  const Space first = store.access.space, second = load.access.space;
  return first != Space::Private && second != Space::Private && !load.access.invariant &&
         (first == second || first == Space::Flat || second == Space::Flat);
}

/// Whether a load may be meant to see another lane's store: a fence lies between them, or both are volatile
/// or atomic accesses to one of the kernel's LDS variables, whose contents a proof does not compare.
bool exchangesValues(llvm::ArrayRef<Step> steps) {
  const auto isShared = [](const Step& step) {
    return step.mayBeOwn && step.access.space != Space::Private &&
           (step.access.isVolatile || step.kind == Kind::AtomicWrite);
  };
  // One store of each address space stands for the rest.
  std::map<Space, const Step*> pending, released, shared;
  // In a loop, a load can follow a store that stands below it.
  const bool hasLoop =
      llvm::is_contained(llvm::map_range(steps, [](const Step& step) { return step.kind; }), Kind::LoopStart);
  for (unsigned pass = 0; pass < (hasLoop ? 2 : 1); ++pass)
    for (const Step& step : steps) {
      const auto sees = [&](const auto& store) { return mayMeet(*store.second, step); };
      if (step.reads() && (llvm::any_of(released, sees) ||
                           (isShared(step) && step.kind == Kind::Load && llvm::any_of(shared, sees))))
        return true;
      if (step.kind == Kind::Synchronise)
        released.insert(pending.begin(), pending.end());
      if (step.writes())
        pending[step.access.space] = &step;
      if (step.writes() && isShared(step))
        shared[step.access.space] = &step;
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

} // namespace

GroupNeed groupNeedOf(const Recording& source, const Launch& launch) {
  if (!launch.group)
    return GroupNeed::None;
  if (exchangesValues(source.steps))
    return GroupNeed::Only;
  if (usesGroupId(source, *launch.group) ||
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
  // Longer code has more places for a fault to hide in.
  const double size = std::clamp(double(lines), 8.0, 250.0);
  const double effort = (need == GroupNeed::Spare ? 0.1 : 1) * (0.5 + seconds / 20);
  return {std::max(leastInputs, options.inputs), unsigned(size * effort * (0.25 + size / 100)) + 1,
          uint64_t(size * effort * 2e7 * (1 + double(options.inputs) / (16 * leastInputs)))};
}

std::string obstacleToProof(const Recording& side) {
  if (llvm::any_of(side.steps, [](const Step& step) { return step.isBarrier(); }))
    return "a proof cannot cross a barrier";
  return exchangesValues(side.steps) ? "a proof cannot follow values from one lane to another through memory"
                                     : "";
}

} // namespace wavecheck
