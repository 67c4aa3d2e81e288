#include "superopt/code/loops.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace wavecheck::superopt {
namespace {

/// A walk in depth. An edge to a block that is still being walked closes a loop, with that block as its head.
struct Walk {
  explicit Walk(const std::vector<std::vector<size_t>>& successors)
      : entered(successors.size()), left(successors.size()), predecessors(successors.size()) {
    size_t clock = entered[0] = 1;
    for (std::vector<std::pair<size_t, size_t>> path{{0, 0}}; !path.empty();) {
      const auto [block, edge] = path.back();
      if (edge == successors[block].size()) {
        left[block] = ++clock;
        path.pop_back();
        continue;
      }
      ++path.back().second;
      const size_t next = successors[block][edge];
      predecessors[next].push_back(block);
      if (entered[next] == 0) {
        entered[next] = ++clock;
        path.emplace_back(next, 0);
      } else if (left[next] == 0) {
        latches[next].push_back(block);
      }
    }
  }

  std::set<size_t> loopOf(size_t head) const {
    std::set<size_t> body{head};
    for (std::vector<size_t> pending = latches.at(head); !pending.empty();) {
      const size_t block = pending.back();
      pending.pop_back();
      if (entered[block] > entered[head] && left[block] < left[head] && body.insert(block).second)
        llvm::append_range(pending, predecessors[block]);
    }
    return body;
  }

  std::vector<size_t> entered, left;
  std::vector<std::vector<size_t>> predecessors;
  std::map<size_t, std::vector<size_t>> latches; ///< By head.
};

} // namespace

std::vector<LoopPlace> findLoops(const FunctionBlocks& flow) {
  std::vector<LoopPlace> ofBlock(flow.blocks().size());
  const Walk walk(flow.successors());
  for (size_t head : llvm::make_first_range(walk.latches)) {
    const std::set<size_t> body = walk.loopOf(head);
    const bool isInner =
        llvm::count_if(body, [&](size_t block) { return walk.latches.contains(block); }) == 1;
    for (size_t block : body)
      ofBlock[block] = {ofBlock[block].depth + 1, ofBlock[block].isInner || isInner};
  }
  std::vector<LoopPlace> places(flow.code().instructions.size());
  for (size_t index = 0, block = 0; index < places.size(); ++index) {
    while (block + 1 < ofBlock.size() && flow.blocks()[block + 1].first <= index)
      ++block;
    places[index] = ofBlock[block];
  }
  return places;
}

} // namespace wavecheck::superopt
