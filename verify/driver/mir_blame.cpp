#include "verify/driver/mir_blame.h"

#include "codegen/mir/mir.h"
#include "process/isolate.h"
#include "semantics/mir/generic.h"
#include "verify/comparisons/machine_call.h"

#include <llvm/IR/Function.h>

namespace wavecheck {
namespace {

std::string wordName(const Register& reg, unsigned word) {
  return (reg.file == RegisterFile::Vgpr   ? "vgpr"
          : reg.file == RegisterFile::Sgpr ? "sgpr"
                                           : "ttmp") +
         std::to_string(reg.index + word);
}

/// The IR against generic MIR, which stands where the machine code did and so takes the same witness.
class StageComparison final : public Comparison {
public:
  StageComparison(Graph& graph, const Subject& subject, const llvm::MachineFunction& stage)
      : whole_(compareWithMachine(graph, subject)), stage_(stage), target_(subject.target),
        abi_(describeAbi(subject.source, target_, *subject.assembly.find(subject.source.getName()))) {
    if (abi_.resultPointer)
      throw Unsupported("result in memory");
  }

  const Launch& launch() const override { return whole_->launch(); }
  const std::vector<Described>& arguments() const override { return whole_->arguments(); }
  Outcome runSource(Effects& effects) override {
    Outcome outcome = whole_->runSource(effects);
    result_ = outcome.result;
    return outcome;
  }

  Outcome runTarget(Effects& effects) override {
    std::vector<ArgumentBits> bits;
    for (const Described& argument : arguments())
      bits.push_back(argument.elements);
    const MachineCall call(abi_, target_, launch(), bits);
    std::map<std::string, Term> registers;
    for (const auto& [reg, value] : call.registersOnEntry())
      for (unsigned word = 0; word < value.width() / 32; ++word)
        registers[wordName(reg, word)] = extract(value, 32 * word, 32);
    ir::MirSurroundings surroundings(launch(), registers, stage_, target_);
    for (const ir::MirResult& result : runGenericMir(stage_, ir::MirSide::Checked, surroundings, effects))
      registers[result.name.substr(1)] = result.value.bits;
    Outcome outcome{result_};
    outcome.result.elements = call.resultIn([&](const Register& reg) {
      const Term value = registers[wordName(reg, 0)];
      return value ? value : launch().graph->junk(32, Scope::Lane);
    });
    return outcome;
  }

private:
  std::unique_ptr<Comparison> whole_;
  const llvm::MachineFunction& stage_;
  Target target_;
  Abi abi_;
  Described result_;
};

Verdict replayAfter(const Compilation& stage, const MirTarget& target, const Subject& subject,
                    const Witness& witness) {
  try {
    const MirFile file(stage.output, "MIR", target);
    const llvm::MachineFunction* function = file.find(subject.source.getName());
    if (!function)
      return Verdict::Unsupported;
    Graph graph(subject.target.waveSize);
    StageComparison comparison(graph, subject, *function);
    return replay(comparison, witness).result.verdict;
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
