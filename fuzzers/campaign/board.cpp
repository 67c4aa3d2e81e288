#include "fuzzers/campaign/board.h"

#include "process/child.h"

namespace wavecheck {

std::shared_ptr<Board> Board::make() {
  const std::shared_ptr<void> memory = sharedWithChildren(sizeof(Board));
  return {memory, new (memory.get()) Board()};
}

size_t Board::mark(const std::vector<Feature>& seen) {
  uint64_t added = 0;
  for (const Feature feature : seen)
    added += hits_[feature]++ == 0;
  features += added;
  return added;
}

double Board::rarityOf(const std::vector<Feature>& seen) const {
  double rarity = 0;
  for (const Feature feature : seen)
    rarity += 1 / static_cast<double>(std::max<uint64_t>(1, hits_[feature]));
  return rarity;
}

void Board::fail(std::string_view message) {
  if (!failed.exchange(true))
    message.copy(failure.data(), failure.size() - 1);
  stopping = true;
}

} // namespace wavecheck
