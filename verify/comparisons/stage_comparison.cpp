#include "verify/comparisons/stage_comparison.h"

#include "codegen/mir/mir_interface.h"
#include "semantics/mir/generic.h"
#include "support/errors.h"
#include "verify/comparisons/machine_call.h"
#include "verify/comparisons/mir_pairing.h"

#include <llvm/IR/Function.h>

namespace wavecheck {
namespace {

class StageComparison final : public Comparison {
public:
  StageComparison(Graph& graph, const Subject& subject, const llvm::MachineFunction& stage)
      : whole_(compareWithMachine(graph, subject)), stage_(stage), target_(subject.target),
        abi_(describeAbi(subject.source, target_, *subject.assembly.find(subject.source.getName()))) {
    if (abi_.resultPointer)
      throw Unsupported("result in memory");
    if (stageOf(stage) != MirStage::Generic)
      selected_.emplace(stage, target_.waveSize);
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
    Outcome outcome{result_};
    outcome.result.elements =
        selected_ ? runSelected(call, effects, outcome.preserved) : runGeneric(call, effects);
    if (outcome.result.elements.size() != result_.elements.size())
      throw Unsupported("trap or change of MODE in MIR");
    return outcome;
  }

private:
  std::vector<Term> runGeneric(const MachineCall& call, Effects& effects) const {
    std::map<std::string, Term> registers;
    for (const auto& [reg, value] : call.registersOnEntry())
      for (unsigned word = 0; word < value.width() / 32; ++word)
        registers[mirNameOf({reg.file, reg.index + word})] = extract(value, 32 * word, 32);
    ir::MirSurroundings surroundings(launch(), registers, stage_, target_);
    for (const ir::MirResult& result : runGenericMir(stage_, ir::MirSide::Checked, surroundings, effects))
      registers[result.name.substr(1)] = result.value.bits;
    return call.resultIn([&](const Register& reg) {
      const Term value = registers[mirNameOf(reg)];
      return value ? value : launch().graph->junk(32, Scope::Lane);
    });
  }

  std::vector<Term> runSelected(const MachineCall& call, Effects& effects,
                                std::vector<Outcome::Preserved>& preserved) const {
    Wave entry(target_, launch(), effects);
    // The prologue that builds an entry point's descriptor is added late, and may take registers of its
    // inputs.
    provideScratch(stage_, entry);
    for (const auto& [reg, value] : call.registersOnEntry())
      entry.set(reg, value);
    const ir::MirSurroundings surroundings(launch(), {}, stage_, target_);
    const MirExit exit = selected_->run(entry, inputsOfChecked(*launch().graph, stage_, [&](int index) {
                                          return surroundings.addressOfFrameObject(index);
                                        }));
    if (!abi_.isEntryPoint() && exit.wave.mode() != entry.mode())
      preserved.push_back({"mode", entry.mode(), exit.wave.mode(), launch().graph->boolean(true)});
    return call.resultIn([&](const Register& reg) { return exit.wave.get(reg); });
  }

  std::unique_ptr<Comparison> whole_;
  const llvm::MachineFunction& stage_;
  Target target_;
  Abi abi_;
  std::optional<TargetMir> selected_;
  Described result_;
};

} // namespace

std::unique_ptr<Comparison> compareWithStage(Graph& graph, const Subject& subject,
                                             const llvm::MachineFunction& stage) {
  return std::make_unique<StageComparison>(graph, subject, stage);
}

} // namespace wavecheck
