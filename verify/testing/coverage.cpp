#include "verify/testing/coverage.h"

namespace wavecheck {

Coverage coverageOf(llvm::ArrayRef<CodeLine> code, const LinesRun& run) {
  Coverage coverage;
  bool blockRan = false;
  for (const CodeLine& line : code) {
    const bool ran = run.contains(line.line);
    if (line.startsBlock) {
      ++coverage.blocks;
      ++coverage.blocksRun;
      blockRan = true;
    }
    coverage.stores += line.stores ? 1 : 0;
    coverage.storesRun += line.stores && ran ? 1 : 0;
    if (ran)
      continue;
    coverage.blocksRun -= std::exchange(blockRan, false) ? 1 : 0;
    coverage.neverRan.push_back({line.line, std::string(line.text)});
  }
  return coverage;
}

bool isNextToNothing(const Coverage& coverage, size_t lines, bool hasResult) {
  const bool nothingSeen = !hasResult && coverage.stores > 0 && coverage.storesRun == 0;
  return nothingSeen || 10 * coverage.neverRan.size() > 9 * lines;
}

} // namespace wavecheck
