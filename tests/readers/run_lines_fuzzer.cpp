// Any bytes must give RUN lines, each with flags or a problem, and throw nothing.

#include "codegen/compile/run_lines.h"

#include <cstdint>

using namespace wavecheck;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const RunLine& line : readRunLines({reinterpret_cast<const char*>(data), size})) {
    line.flags.text();
    line.flags.features();
    line.flags.optLevel();
  }
  return 0;
}
