#include "semantics/state/flow.h"

#include "semantics/state/effects.h"
#include "support/errors.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace wavecheck {
namespace {

using Successors = std::vector<std::vector<size_t>>;

constexpr unsigned deepestLoop = 8;

/// A block, or a loop whose first part is its header.
struct Region {
  size_t block = 0;
  std::vector<Region> parts;
  std::vector<size_t> exits; ///< The blocks outside a loop to which it may lead.
};

/// The strongly connected components among `members`, in topological order, each with the block by which it
/// was entered first. Edges to `cut` are ignored. This is Tarjan's algorithm without recursion.
std::vector<std::vector<size_t>> components(const Successors& successors, const std::vector<size_t>& members,
                                            size_t cut) {
  struct Mark {
    size_t index = 0;
    size_t lowest = 0;
    bool open = false;
  };
  std::map<size_t, Mark> marks;
  for (const size_t block : members)
    marks[block];
  std::vector<std::vector<size_t>> found;
  std::vector<size_t> open;
  std::vector<std::pair<size_t, size_t>> path;
  size_t count = 0;
  const auto enter = [&](size_t block) {
    ++count;
    marks[block] = {count, count, true};
    open.push_back(block);
    path.emplace_back(block, 0);
  };
  enter(members.front());
  while (!path.empty()) {
    const auto [block, next] = path.back();
    Mark& mark = marks[block];
    if (next < successors[block].size()) {
      ++path.back().second;
      const auto target = marks.find(successors[block][next]);
      if (target == marks.end() || target->first == cut)
        continue;
      if (target->second.index == 0)
        enter(target->first);
      else if (target->second.open)
        mark.lowest = std::min(mark.lowest, target->second.index);
      continue;
    }
    path.pop_back();
    if (!path.empty())
      marks[path.back().first].lowest = std::min(marks[path.back().first].lowest, mark.lowest);
    if (mark.lowest == mark.index) {
      const auto first = std::find(open.rbegin(), open.rend(), block).base() - 1;
      for (const size_t member : found.emplace_back(first, open.end()))
        marks[member].open = false;
      open.erase(first, open.end());
    }
  }
  std::ranges::reverse(found);
  return found;
}

/// Orders blocks so that every edge goes forward, but for those to the header of an enclosing loop.
std::vector<Region> arrange(const Successors& successors, const std::vector<size_t>& members, size_t header,
                            unsigned depth) {
  if (depth > deepestLoop)
    throw Unsupported("loops nested over 8 deep");
  std::vector<Region> regions;
  for (const std::vector<size_t>& component : components(successors, members, header)) {
    Region& region = regions.emplace_back(Region{component.front()});
    const bool repeats =
        region.block != header && std::ranges::count(successors[region.block], region.block) > 0;
    if (component.size() == 1 && !repeats)
      continue;
    region.parts = arrange(successors, component, region.block, depth + 1);
    std::set<size_t> reached{successors.size()};
    for (const size_t block : component)
      reached.insert(successors[block].begin(), successors[block].end());
    for (const size_t block : component)
      reached.erase(block);
    region.exits.assign(reached.begin(), reached.end());
  }
  return regions;
}

/// The part of `guard` that tells it from `other`, where the two exclude each other and one holds.
Term distinguish(Term guard, Term other) {
  if (guard.is(Op::And))
    for (const unsigned shared : {0, 1})
      if (implies(other, guard[shared]))
        return guard[1 - shared];
  return guard;
}

void merge(Arrival& into, Arrival more) {
  if (more.guard.isZero())
    return;
  if (!into.guard) {
    into = std::move(more);
    return;
  }
  const Term taken = distinguish(more.guard, into.guard);
  into.state.resize(std::max(into.state.size(), more.state.size()));
  for (size_t slot = 0; slot < more.state.size(); ++slot) {
    Term& value = into.state[slot];
    if (more.state[slot] && more.state[slot] != value)
      value = value ? ite(taken, more.state[slot], value) : more.state[slot];
  }
  into.guard = into.guard | more.guard;
}

class Walker {
public:
  Walker(size_t blocks, size_t slots, const BlockMeaning& meaning, Effects& effects)
      : waiting_(blocks + 1), slots_(slots), meaning_(meaning), effects_(effects) {}

  Arrival& at(size_t block) { return waiting_[block]; }

  void run(const std::vector<Region>& regions) {
    for (const Region& region : regions) {
      if (region.parts.empty())
        runBlock(region.block);
      else
        runLoop(region);
    }
  }

private:
  void runBlock(size_t block) {
    Arrival here = std::exchange(waiting_[block], {});
    if (!here.guard || here.guard.isZero())
      return;
    for (Edge& edge : meaning_(block, here.guard, std::move(here.state))) {
      assert(edge.state.size() <= slots_);
      merge(waiting_[edge.target], {here.guard & edge.condition, std::move(edge.state)});
    }
  }

  void runLoop(const Region& loop) {
    std::vector<size_t> inside;
    collectBlocks(loop, inside);
    const auto entered =
        std::ranges::find_if(inside, [&](size_t block) { return bool(waiting_[block].guard); });
    if (entered == inside.end())
      return;
    const Term never = waiting_[*entered].guard.like(0);
    std::vector<size_t> places = inside;
    std::erase_if(places, [&](size_t block) { return block != loop.block && !waiting_[block].guard; });
    const size_t entries = places.size();
    // Lanes that have passed the loop by are no part of its state.
    std::vector<Arrival> passedBy;
    for (const size_t exit : loop.exits) {
      places.push_back(exit);
      passedBy.push_back(std::exchange(waiting_[exit], {}));
    }
    restore(places, effects_.loop(save(places, never), [&](const std::vector<Term>& values) {
      restore(places, values);
      run(loop.parts);
      const Term again = waiting_[loop.block].guard;
      return LoopState{save(places, never), again ? again : never, entries, places.size(), slots_ + 1};
    }));
    for (const size_t block : inside)
      waiting_[block] = {};
    for (size_t i = 0; i < loop.exits.size(); ++i)
      if (Arrival left = std::exchange(waiting_[loop.exits[i]], std::move(passedBy[i])); left.guard)
        merge(waiting_[loop.exits[i]], std::move(left));
  }

  static void collectBlocks(const Region& region, std::vector<size_t>& blocks) {
    if (region.parts.empty())
      blocks.push_back(region.block);
    for (const Region& part : region.parts)
      collectBlocks(part, blocks);
  }

  std::vector<Term> save(const std::vector<size_t>& places, Term never) const {
    std::vector<Term> values(places.size() * (slots_ + 1));
    auto next = values.begin();
    for (const size_t block : places) {
      *next = waiting_[block].guard ? waiting_[block].guard : never;
      std::ranges::copy(waiting_[block].state, next + 1);
      next += slots_ + 1;
    }
    return values;
  }

  void restore(const std::vector<size_t>& places, const std::vector<Term>& values) {
    auto next = values.begin();
    for (const size_t block : places) {
      waiting_[block] = next->isZero() ? Arrival{} : Arrival{*next, State(next + 1, next + 1 + slots_)};
      next += slots_ + 1;
    }
  }

  std::vector<Arrival> waiting_;
  size_t slots_;
  const BlockMeaning& meaning_;
  Effects& effects_;
};

} // namespace

Arrival walkBlocks(const Successors& successors, Arrival entry, const BlockMeaning& meaning,
                   Effects& effects) {
  std::vector<size_t> blocks(successors.size());
  std::ranges::generate(blocks, [next = size_t{0}]() mutable { return next++; });
  Walker walker(successors.size(), entry.state.size(), meaning, effects);
  walker.at(0) = std::move(entry);
  if (!blocks.empty())
    walker.run(arrange(successors, blocks, successors.size(), 0));
  return std::move(walker.at(successors.size()));
}

} // namespace wavecheck
