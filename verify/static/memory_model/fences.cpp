// A fence is no instruction, so it is checked at its neighbours. A release must hold at the next store,
// atomic, barrier, call or return. An acquire must follow the last load, atomic, barrier or call, or the
// entry.

#include "verify/static/memory_model/source_steps.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

namespace wavecheck::memory_model {
namespace {

using llvm::AtomicOrdering;
using Block = const llvm::BasicBlock*;

/// How many steps and blocks one search looks at.
constexpr size_t reach = 1024;
Mixture anything() { return {traffic::all, origin::untraced, origin::untraced}; }

enum class Side : uint8_t { Before, After };

/// A place between steps: the one before step `index` of a block.
struct Gap {
  Block block;
  size_t index;
};

class FenceTier {
public:
  FenceTier(const SourceSteps& steps, Tying tying, SourceEvents& events)
      : steps_(steps), tying_(tying), out_(events),
        hasFences_(
            llvm::any_of(events.events, [](const Event& event) { return event.kind == EventKind::Fence; })) {}

  void run() {
    std::vector<Gap> exits;
    for (const llvm::BasicBlock& block : steps_.source) {
      if (!steps_.blocks.contains(&block))
        continue;
      for (const auto& [index, step] : llvm::enumerate(stepsIn(&block)))
        if (step.event && !step.fence)
          tie(out_.events[*step.event], {&block, index}, step);
      if (llvm::succ_empty(&block))
        exits.push_back({&block, stepsIn(&block).size()});
    }
    out_.afterEntry = fencesOn(Side::After, {{&steps_.source.getEntryBlock(), 0}}, nullptr);
    if (!exits.empty() && !out_.mayEndEarly)
      out_.beforeExit = fencesOn(Side::Before, exits, nullptr);
    for (Event& event : out_.events)
      if (event.kind == EventKind::Fence)
        keepUntied(event);
  }

private:
  llvm::ArrayRef<SourceStep> stepsIn(Block block) const {
    const auto found = steps_.blocks.find(block);
    return found == steps_.blocks.end() ? llvm::ArrayRef<SourceStep>() : llvm::ArrayRef(found->second);
  }

  static bool takes(const Event& event, Side side) {
    if (event.isVolatile || event.presence == Event::Presence::Optional || event.kind == EventKind::Fence)
      return false;
    return side == Side::Before ? event.kind != EventKind::Depart && event.kind != EventKind::Load
                                : event.kind != EventKind::Store;
  }

  void tie(Event& event, Gap before, const SourceStep& step) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(event.instruction);
    if (takes(event, Side::Before) || (load && load->isAtomic()))
      llvm::append_range(event.releases, fencesOn(Side::Before, {before}, &step));
    if (takes(event, Side::After))
      llvm::append_range(event.acquires, fencesOn(Side::After, {{before.block, before.index + 1}}, &step));
    // A sequentially consistent load waits only for others of that ordering.
    if (load && load->getOrdering() == AtomicOrdering::SequentiallyConsistent)
      event.releases.front().between = trafficUpTo(nullptr, Side::Before, {before}, &step);
  }

  /// The backend gives control flow paths that no lane takes, and on them code skips a fence that the source
  /// cannot. It may also split the block of a read-modify-write. That leaves these cases.
  bool isSurelyPassed(Block fence, Block start, Side side, const SourceStep* step) const {
    const Event* event = step ? &out_.events[*step->event] : nullptr;
    if (event && event->kind == EventKind::Atomic && event->isInLoop && !steps_.isStructured)
      return false;
    if (fence == start && (event || fence->isEntryBlock()))
      return true;
    const auto [first, second] = side == Side::Before ? std::pair(fence, start) : std::pair(start, fence);
    return steps_.isStructured && !steps_.mayFold &&
           (steps_.alwaysRuns(fence) || (event && steps_.dominators.dominates(first, second) &&
                                         steps_.postDominators.dominates(second, first)));
  }

  Block nextOnEveryPath(Block block, Side side) const {
    const llvm::DomTreeNode* node =
        side == Side::Before ? steps_.dominators.getNode(block) : steps_.postDominators.getNode(block);
    return node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
  }

  static bool applies(const SourceStep& fence, Side side, const SourceStep* event) {
    const AtomicOrdering ordering = llvm::cast<llvm::FenceInst>(fence.instruction)->getOrdering();
    if (side == Side::After)
      return llvm::isAcquireOrStronger(ordering);
    const bool isLoad = event && llvm::isa<llvm::LoadInst>(event->instruction);
    return isLoad ? ordering == AtomicOrdering::SequentiallyConsistent : llvm::isReleaseOrStronger(ordering);
  }

  /// The fences that lie on every path from `starts`, up to the next event that takes them in its turn.
  Orders fencesOn(Side side, llvm::ArrayRef<Gap> starts, const SourceStep* event) {
    Orders orders;
    Gap at = starts[0];
    for (const Gap& other : starts.drop_front()) {
      at.block = steps_.dominators.findNearestCommonDominator(at.block, other.block);
      at.index = stepsIn(at.block).size();
    }
    for (size_t left = hasFences_ ? reach : 0; at.block && left > 0; --left) {
      const llvm::ArrayRef<SourceStep> steps = stepsIn(at.block);
      if (at.index == (side == Side::Before ? 0 : steps.size())) {
        at.block = nextOnEveryPath(at.block, side);
        at.index = side == Side::Before ? stepsIn(at.block).size() : 0;
        continue;
      }
      const SourceStep& step = steps[side == Side::Before ? --at.index : at.index++];
      if (!step.fence && step.event && takes(out_.events[*step.event], side))
        break;
      if (!step.fence || !applies(step, side, event))
        continue;
      if (tying_ == Tying::WhereSurelyPassed && !isSurelyPassed(at.block, starts[0].block, side, event))
        break;
      Order& order = orders.emplace_back(*step.fence);
      order.between = trafficUpTo(&step, side, starts, event);
      tied_[size_t(side)].insert(step.instruction);
      addOtherArms(order.between, at.block, side, starts);
      if (order.between.kinds == 0)
        exact_[size_t(side)].insert(step.instruction);
      // Of a long run of fences, the others keep their own events.
      if (constexpr size_t mostFences = 4; orders.size() == mostFences)
        break;
    }
    return orders;
  }

  static bool isSequentiallyConsistent(const llvm::Instruction& instruction) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    return (store && store->getOrdering() == AtomicOrdering::SequentiallyConsistent) ||
           (load && load->getOrdering() == AtomicOrdering::SequentiallyConsistent);
  }

  /// Whether a step is a store whose own release leaves nothing earlier for a load to wait for.
  bool completesAllBefore(const SourceStep& step, const SourceStep& load) const {
    return step.traffic == traffic::stores && step.event && isSequentiallyConsistent(*step.instruction) &&
           out_.events[*step.event].presence == Event::Presence::Sure &&
           step.instruction->getParent() == load.instruction->getParent() &&
           llvm::getAtomicSyncScopeID(step.instruction) == llvm::getAtomicSyncScopeID(load.instruction);
  }

  /// What runs on any path between `starts` and a fence. With no fence, it is what runs on any path at all
  /// and is not sequentially consistent.
  Mixture trafficUpTo(const SourceStep* fence, Side side, llvm::ArrayRef<Gap> starts,
                      const SourceStep* event) const {
    Mixture mixture;
    llvm::SmallVector<Gap, 8> pending(starts);
    llvm::SmallPtrSet<Block, 8> seen;
    auto enter = [&](Block block) {
      if (seen.insert(block).second)
        pending.push_back({block, side == Side::Before ? stepsIn(block).size() : 0});
    };
    for (size_t left = reach; !pending.empty(); --left) {
      if (left == 0)
        return anything();
      Gap& at = pending.back();
      const llvm::ArrayRef<SourceStep> steps = stepsIn(at.block);
      if (at.index == (side == Side::Before ? 0 : steps.size())) {
        const Block block = pending.pop_back_val().block;
        if (side == Side::Before)
          llvm::for_each(llvm::predecessors(block), enter);
        else
          llvm::for_each(llvm::successors(block), enter);
        continue;
      }
      const SourceStep& step = steps[side == Side::Before ? --at.index : at.index++];
      // An acquire may follow the last turn of a loop that waits for a flag.
      if (&step == fence || (&step == event && side == Side::After) ||
          (!fence && completesAllBefore(step, *event)))
        pending.pop_back();
      else if (fence || !isSequentiallyConsistent(*step.instruction))
        mixture.add(*step.instruction, step.traffic, step.origins);
    }
    return mixture;
  }

  /// The code may run all arms of a branch in turn, in any order. So an arm that leads to the fence, or from
  /// it, may come between it and an event of another arm.
  void addOtherArms(Mixture& mixture, Block fence, Side side, llvm::ArrayRef<Gap> starts) const {
    const auto isPastArms = [&](Block block) {
      return llvm::any_of(starts, [&](const Gap& start) {
        return side == Side::Before ? steps_.postDominators.dominates(block, start.block)
                                    : steps_.dominators.dominates(block, start.block);
      });
    };
    if (isPastArms(fence))
      return;
    llvm::SmallVector<Block, 8> pending{fence};
    llvm::SmallPtrSet<Block, 8> seen{fence};
    size_t work = 0;
    const auto enter = [&](Block block) {
      if (isPastArms(block) || !seen.insert(block).second)
        return;
      pending.push_back(block);
      work += 1 + stepsIn(block).size();
      for (const SourceStep& step : stepsIn(block).take_front(reach))
        mixture.add(*step.instruction, step.traffic, step.origins);
    };
    while (!pending.empty() && work < reach)
      if (side == Side::Before)
        llvm::for_each(llvm::successors(pending.pop_back_val()), enter);
      else
        llvm::for_each(llvm::predecessors(pending.pop_back_val()), enter);
    if (work >= reach)
      mixture = anything();
  }

  void keepUntied(Event& fence) {
    for (auto [side, orders] :
         {std::pair(Side::Before, &fence.releases), std::pair(Side::After, &fence.acquires)}) {
      if (!orders->empty() && orders->front().scope > Scope::Wave &&
          !exact_[size_t(side)].contains(fence.instruction))
        out_.isPartlyChecked = true;
      if (tied_[size_t(side)].contains(fence.instruction))
        orders->clear();
      out_.hasLooseFence |= !orders->empty() && orders->front().scope > Scope::Wave &&
                            !steps_.alwaysRuns(fence.instruction->getParent());
    }
  }

  const SourceSteps& steps_;
  Tying tying_;
  SourceEvents& out_;
  bool hasFences_;
  std::array<llvm::SmallPtrSet<const llvm::Instruction*, 8>, 2> tied_;
  std::array<llvm::SmallPtrSet<const llvm::Instruction*, 8>, 2> exact_; ///< Tied with nothing in between.
};

} // namespace

void tieFences(const SourceSteps& steps, Tying tying, SourceEvents& events) {
  FenceTier(steps, tying, events).run();
}

} // namespace wavecheck::memory_model
