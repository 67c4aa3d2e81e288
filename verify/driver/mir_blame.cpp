#include "verify/driver/mir_blame.h"

#include "verify/driver/stages.h"

namespace wavecheck {
namespace {

std::vector<std::string> genericPasses(const LlcFlags& flags) {
  std::vector<std::string> passes{"irtranslator", "amdgpu-prelegalizer-combiner", "legalizer",
                                  "amdgpu-postlegalizer-combiner"};
  if (flags.enabled("new-reg-bank-select"))
    passes.insert(passes.end(), {"amdgpu-regbankselect", "amdgpu-regbanklegalize"});
  else
    passes.emplace_back("regbankselect");
  passes.emplace_back("amdgpu-regbank-combiner");
  return passes;
}

} // namespace

std::optional<std::string> firstWrongGlobalISelPass(const Compiler& compiler, const InputFile& input,
                                                    const LlcFlags& flags, const Subject& subject,
                                                    const Witness& witness) {
  const Stages stages(compiler, input, flags, displayName(subject.source));
  const auto rerun = [&](Comparison& comparison) { return replay(comparison, witness).result; };
  bool rightSoFar = true;
  for (const std::string& pass : genericPasses(flags)) {
    const Verdict verdict = stages.compareMir(pass, subject, rerun, /*mustBeValid=*/true).verdict;
    if (verdict == Verdict::Miscompile && !rightSoFar)
      return std::nullopt;
    if (verdict == Verdict::Miscompile)
      return pass == "irtranslator" ? pass + " or an earlier pass" : pass;
    rightSoFar = verdict == Verdict::Tested;
  }
  return rightSoFar ? std::optional<std::string>("instruction-select or a later pass") : std::nullopt;
}

} // namespace wavecheck
