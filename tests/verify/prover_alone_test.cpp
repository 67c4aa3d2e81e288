#include "tests/cases/cases.h"
#include "verify/driver/compiled_program.h"

#include <gtest/gtest.h>

// Tests find most faults before the prover sees them. Here they are off.

namespace wavecheck {
namespace {

void expectNoProofsIn(const std::string& folder, double seconds = 0.2) {
  unsigned tried = 0;
  for (const Expectation& expectation : expectationsIn(folder)) {
    if (expectation.llc != "llc-22" || !llvm::is_contained(expectation.acceptedVerdicts(), "miscompile"))
      continue;
    SCOPED_TRACE(expectation.name);
    const auto compile = [&](const std::string& ir) {
      return Program({expectation.path, ir}, LlcFlags(expectation.flags)).compile().output;
    };
    const Program program({expectation.path, expectation.text}, LlcFlags(expectation.flags));
    const CompiledProgram compiled(program, {"wrong.s", expectation.offeredCode(compile)});
    EXPECT_NE(compiled.check(*program.find("f"), {.seconds = seconds, .test = false}).verdict,
              Verdict::Proved);
    ++tried;
  }
  EXPECT_GT(tried, 10U);
}

TEST(ProverAlone, ProvesNoPlantedFault) { expectNoProofsIn("planted"); }
TEST(ProverAlone, ProvesNoMiscompileOfLlvm) { expectNoProofsIn("miscompiles"); }
TEST(ProverAlone, ProvesNoFaultAmongMatrices) { expectNoProofsIn("matrices"); }
// These get as long as their right twins need.
TEST(ProverAlone, ProvesNoNearMiss) { expectNoProofsIn("near-misses", 2); }
TEST(ProverAlone, ProvesNoFaultThatItOnceMissed) { expectNoProofsIn("false-proofs"); }

} // namespace
} // namespace wavecheck
