#include "verify/comparisons/code_comparison.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck {

CodeComparison::CodeComparison(const Target& processor, Launch launch, const MachineCode& source,
                               const MachineCode& target, CodeInterface interface)
    : processor_(processor), launch_(std::move(launch)), source_(source), target_(target),
      interface_(std::move(interface)) {
  launch_.usesFlatPointers = true;
  for (const Register& reg : llvm::concat<const Register>(interface_.inputs, source_.registers()))
    declareInput(reg);
}

/// A Wave takes each register on entry to be the input of its name, so this gives it a hint for testing.
void CodeComparison::declareInput(Register reg) {
  reg.half = RegisterHalf::Whole;
  std::string name = registerName(reg);
  if ((reg.file != RegisterFile::Sgpr && !isVector(reg)) ||
      llvm::any_of(arguments_, [&](const Described& argument) { return argument.name == name; }))
    return;
  Hint hint{isVector(reg) ? interface_.vectorInputs : Hint::Kind::Integer};
  Term input = launch_.graph->input(name, 32, isVector(reg) ? Scope::Lane : Scope::Wave, hint);
  arguments_.push_back({name, "i32", {input}, {std::nullopt}});
}

Outcome CodeComparison::runSource(Effects& effects) {
  MachineExit exit = run(source_, effects);
  if (interface_.sourceFinishes)
    effects.undefinedIf(~exit.finished);
  return outcomeOf(exit);
}

Outcome CodeComparison::runTarget(Effects& effects) {
  MachineExit exit = run(target_, effects);
  Outcome outcome = outcomeOf(exit);
  if (Term yes = launch_.graph->boolean(true); interface_.sourceFinishes && exit.finished != yes)
    outcome.preserved.push_back({"end of the program", yes, exit.finished, yes});
  return outcome;
}

MachineExit CodeComparison::run(const MachineCode& code, Effects& effects) const {
  Wave entry(processor_, launch_, effects);
  for (const CodeInterface::Output& output : interface_.outputs)
    entry.declare(output.reg);
  return code.run(entry, {.returnAddress = interface_.returns ? entry.get(returnAddressRegister) : Term(),
                          .mayRunOffEnd = true});
}

Outcome CodeComparison::outcomeOf(const MachineExit& exit) const {
  Outcome outcome;
  std::vector<std::string> names;
  std::vector<std::string> types;
  auto add = [&](std::string name, Term bits) {
    names.push_back(std::move(name));
    types.push_back("i" + std::to_string(bits.width()));
    outcome.result.elements.push_back(bits);
    outcome.result.formats.emplace_back();
  };
  for (const auto& [reg, bits] : interface_.outputs) {
    Term value = isVector(reg) ? given(launch_.active(), exit.wave.get(reg)) : exit.wave.get(reg);
    add(registerName(reg), bits ? value & *bits : value);
  }
  if (interface_.sccIsOutput)
    add("scc", exit.wave.scc());
  if (!interface_.sourceFinishes)
    add("finished", exit.finished);
  outcome.result.name = names.empty() ? "result" : llvm::join(names, ", ");
  outcome.result.type = types.size() == 1 ? types[0] : "{" + llvm::join(types, ", ") + "}";
  return outcome;
}

} // namespace wavecheck
