#include "fuzzers/campaign/board.h"

#include <sys/mman.h>
#include <system_error>

namespace wavecheck {

std::shared_ptr<Board> Board::make() {
  void* memory = mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "mmap");
  return {new (memory) Board(), [](Board* board) { munmap(board, sizeof(Board)); }};
}

bool Board::mark(const std::vector<Feature>& seen) {
  uint64_t added = 0;
  for (const Feature feature : seen)
    added += hits_[feature]++ == 0;
  features += added;
  return added > 0;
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
