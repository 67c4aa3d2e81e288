#include "fuzzers/edges.h"

#include "process/child.h"

#include <llvm/Object/ObjectFile.h>

#include <link.h>

namespace wavecheck {
namespace {

using Counters = std::vector<std::span<uint8_t>>;

/// The program itself has no name here, so wavecheck's own edges never count.
int addCountersOf(dl_phdr_info* library, size_t /*size*/, void* found) {
  const auto file = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(library->dlpi_name));
  if (!file)
    return 0;
  for (const llvm::object::SectionRef section : file->getBinary()->sections())
    if (llvm::expectedToOptional(section.getName()) == "__sancov_cntrs")
      static_cast<Counters*>(found)->emplace_back(
          std::bit_cast<uint8_t*>(uintptr_t(library->dlpi_addr + section.getAddress())), section.getSize());
  return 0;
}

} // namespace

Edges::Edges() {
  dl_iterate_phdr(addCountersOf, &counters_);
  size_t count = 1;
  for (const std::span<uint8_t> library : counters_)
    count += library.size();
  marks_ = std::static_pointer_cast<uint8_t>(sharedWithChildren(count));
}

void Edges::clear() const {
  for (const std::span<uint8_t> library : counters_)
    std::ranges::fill(library, 0);
}

std::vector<uint32_t> Edges::unmarked() const {
  std::vector<uint32_t> edges;
  uint32_t edge = 0;
  for (const std::span<uint8_t> library : counters_)
    for (const uint8_t count : library) {
      if (count != 0 && marks_.get()[edge] == 0)
        edges.push_back(edge);
      ++edge;
    }
  return edges;
}

void Edges::mark(const std::vector<uint32_t>& edges) const {
  for (const uint32_t edge : edges)
    marks_.get()[edge] = 1;
}

} // namespace wavecheck
