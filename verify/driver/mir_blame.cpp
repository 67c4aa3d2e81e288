#include "verify/driver/mir_blame.h"

#include "codegen/mir/mir.h"
#include "process/isolate.h"
#include "support/errors.h"
#include "verify/comparisons/stage_comparison.h"
#include "verify/core/comparison.h"

#include <llvm/IR/Function.h>

namespace wavecheck {
namespace {

Verdict replayAfter(const Compilation& stage, const MirTarget& target, const Subject& subject,
                    const Witness& witness) {
  try {
    const MirFile file(stage.output, "MIR", target);
    const llvm::MachineFunction* function = file.find(subject.source.getName());
    if (!function)
      return Verdict::Unsupported;
    Graph graph(subject.target.waveSize);
    return replay(*compareWithStage(graph, subject, *function), witness).result.verdict;
  } catch (const InputError&) {
    return Verdict::Unsupported; // An older release's MIR.
  } catch (const Unsupported&) {
    return Verdict::Unsupported;
  }
}

/// A faulty pass may leave MIR that is invalid, and LLVM's reader aborts on that.
Verdict replayInChild(const Compilation& stage, const MirTarget& target, const Subject& subject,
                      const Witness& witness) {
  const ChildResult child =
      runIsolated([&] { return std::string(nameOf(replayAfter(stage, target, subject, witness))); }, {});
  return verdictNamed(child.output).value_or(Verdict::Unsupported);
}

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
  const MirTarget target{flags.value("mtriple"), flags.value("mcpu"), flags.features()};
  bool rightSoFar = true;
  for (const std::string& pass : genericPasses(flags)) {
    LlcFlags stopping = flags;
    stopping.erase("filetype");
    stopping.set("stop-after", pass);
    const Compilation stage = compiler.runLlc(input, stopping);
    const Verdict verdict =
        stage.succeeded() ? replayInChild(stage, target, subject, witness) : Verdict::Unsupported;
    if (verdict == Verdict::Miscompile && !rightSoFar)
      return std::nullopt;
    if (verdict == Verdict::Miscompile)
      return pass == "irtranslator" ? pass + " or an earlier pass" : pass;
    rightSoFar = verdict == Verdict::Tested;
  }
  return rightSoFar ? std::optional<std::string>("instruction-select or a later pass") : std::nullopt;
}

} // namespace wavecheck
