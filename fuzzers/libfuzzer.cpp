#include "fuzzers/libfuzzer.h"

#include <algorithm>

using wavecheck::Feature;

namespace {

// libFuzzer's callbacks carry no context, and it finds its extra counters by their section.
wavecheck::FuzzTarget* driven = nullptr;
[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] uint8_t counters[wavecheck::featureSlots];

std::string_view viewOf(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

size_t copyOut(const std::string& text, uint8_t* out, size_t sizeLimit) {
  const size_t size = std::min(text.size(), sizeLimit);
  std::copy_n(text.begin(), size, out);
  return size;
}

} // namespace

extern "C" {

int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*callback)(const uint8_t* data, size_t size));

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::optional<std::vector<Feature>> features = driven->run(viewOf(data, size));
  if (!features)
    return -1;
  for (const Feature feature : *features)
    counters[feature] = 1;
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t sizeLimit, unsigned seed) {
  return copyOut(driven->mutate(viewOf(data, size), "", sizeLimit, seed), data, sizeLimit);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t firstSize, const uint8_t* second,
                                 size_t secondSize, uint8_t* out, size_t sizeLimit, unsigned seed) {
  return copyOut(driven->mutate(viewOf(first, firstSize), viewOf(second, secondSize), sizeLimit, seed), out,
                 sizeLimit);
}

} // extern "C"

int wavecheck::runLibFuzzer(FuzzTarget& target, std::vector<std::string> words) {
  driven = &target;
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  int count = static_cast<int>(words.size());
  char** arguments = pointers.data();
  return LLVMFuzzerRunDriver(&count, &arguments, LLVMFuzzerTestOneInput);
}
