// Stands in for an LLVM that was built with sanitizer coverage.

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the names are the runtime's.
extern "C" void __sanitizer_cov_8bit_counters_init(char* /*start*/, char* /*end*/) {}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

extern "C" int classify(int value) {
  if (value > 100)
    return 2;
  return value < 0 ? -classify(-value) : 1;
}
