#include "superopt/search/task.h"

#include "codegen/abi/abi.h"
#include "semantics/isa/walker.h"
#include "verify/core/comparison.h"
#include "verify/static/waits/waits.h"

#include <llvm/IR/Function.h>
#include <llvm/Support/MathExtras.h>

namespace wavecheck::superopt {
namespace {

constexpr uint32_t keepsAllDenormals = 0xf0;
constexpr Register returnAddress{RegisterFile::Sgpr, 30, 2};

uint32_t entryMode(const Launch& launch, const Target& target) {
  const Node& mode = FloatUnit(launch, target.generation).mode().node();
  return mode.knownOnes | (keepsAllDenormals & ~mode.knownZeros);
}

LiveBits keptByCallee(const Abi& abi, const Target& target) {
  LiveBits live{};
  for (Location location = 0; location < vccLocation && !abi.isEntryPoint(); ++location)
    live[location] = isCalleeSaved(abi, target, registerAt(location)) ? allBits : 0;
  return live;
}

/// Only what the changed function can reach is copied, since a module may be large.
Assembly withReplaced(const Assembly& assembly, const MachineFunction& changed) {
  Assembly copy{{changed}, assembly.data, assembly.constants, assembly.targetId};
  for (size_t next = 0; next < copy.functions.size(); ++next) {
    std::vector<const MachineFunction*> callees;
    for (const Instruction& instruction : copy.functions[next].instructions)
      for (const Operand& operand : instruction.operands)
        if (operand.kind == Operand::Kind::Symbol && !operand.relocation.empty())
          callees.push_back(assembly.find(operand.name));
    for (const MachineFunction* callee : callees)
      if (callee && !copy.find(callee->name))
        copy.functions.push_back(*callee);
  }
  return copy;
}

/// Two versions of a function, from the same unknown registers.
class CodeComparison : public Comparison {
public:
  CodeComparison(const Task& task, const Assembly& before, const Assembly& after)
      : task_(task), graph_(task.target.waveSize), launch_(plainLaunch(graph_)),
        before_(before.functions[0], before), after_(after.functions[0], after) {
    launch_.floatMode = concat(graph_.input("denormal-mode", 4, Scope::Wave), graph_.constant(4, 0));
    launch_.usesFlatPointers = true;
  }

  const Launch& launch() const override { return launch_; }
  const std::vector<Described>& arguments() const override { return arguments_; }
  Outcome runSource(Effects& effects) override { return run(before_, effects); }
  Outcome runTarget(Effects& effects) override { return run(after_, effects); }

private:
  Outcome run(const MachineCode& code, Effects& effects) {
    Wave entry(task_.target, launch_, effects);
    Finish finish{.returnAddress = task_.isEntryPoint ? Term() : entry.get(returnAddress),
                  .mayRunOffEnd = true};
    MachineExit exit = code.run(entry, finish);
    Described result{"registers", "", {exit.finished, exit.wave.exec()}};
    for (const MachineCode* version : {&before_, &after_})
      for (const Register& reg : version->registers())
        if (std::optional<Location> location = locationOf(reg); location && task_.liveOut[*location] != 0)
          result.elements.push_back(given(launch_.active(), exit.wave.get(reg)) & task_.liveOut[*location]);
    if (task_.liveOut[vccLocation] != 0)
      result.elements.push_back(exit.wave.vcc());
    result.formats.resize(result.elements.size());
    return {result};
  }

  const Task& task_;
  Graph graph_;
  Launch launch_;
  std::vector<Described> arguments_;
  MachineCode before_;
  MachineCode after_;
};

Result compareVersions(const Task& task, const Assembly& assembly, const MachineFunction& changed,
                       const CheckOptions& options) {
  Assembly before = withReplaced(assembly, *task.code);
  Assembly after = withReplaced(assembly, changed);
  if (Result waits = checkWaits(after, after.functions[0], task.target); waits.verdict != Verdict::Proved)
    return waits;
  try {
    CodeComparison comparison(task, before, after);
    return decide(comparison, options);
  } catch (const Unsupported& unsupported) {
    return {.verdict = Verdict::Unsupported, .reason = unsupported.what()};
  }
}

} // namespace

Task taskFromSource(const Subject& subject) {
  Graph graph(subject.target.waveSize);
  std::unique_ptr<Comparison> comparison = compareWithMachine(graph, subject);
  Task task{subject.assembly.find(subject.source.getName()), subject.target};
  Abi abi = describeAbi(subject.source, subject.target, *task.code);
  task.mode = abi.mode.value_or(entryMode(comparison->launch(), subject.target));
  task.isEntryPoint = abi.isEntryPoint();
  task.liveOut = keptByCallee(abi, subject.target);
  for (const Piece& piece : abi.result) {
    Location location = piece.location.index + (piece.location.kind == AbiWord::Kind::Sgpr ? firstScalar : 0);
    task.liveOut[location] |= piece.filling == Filling::Unspecified
                                  ? llvm::maskTrailingOnes<uint32_t>(piece.width) << piece.shift
                                  : allBits;
  }
  task.check = [subject](const MachineFunction& code, const CheckOptions& options) {
    return checkFunction({subject.source, withReplaced(subject.assembly, code), subject.target}, options);
  };
  return task;
}

Task taskFromAssembly(const Assembly& assembly, const MachineFunction& code, const Target& target,
                      llvm::ArrayRef<Register> results) {
  Graph graph(target.waveSize);
  Task task{&code, target, entryMode(plainLaunch(graph), target)};
  task.isEntryPoint = llvm::any_of(
      code.instructions, [](const Instruction& each) { return branchingOf(each) == Branching::EndProgram; });
  if (!task.isEntryPoint) {
    task.liveOut = keptByCallee({}, target);
    for (const Register& reg : results)
      for (unsigned word = 0; word < reg.count; ++word)
        task.liveOut.at(locationOf(reg).value() + word) |=
            reg.half == RegisterHalf::Whole ? allBits : halfBits[reg.half == RegisterHalf::High];
  }
  task.check = [task, &assembly](const MachineFunction& changed, const CheckOptions& options) {
    return compareVersions(task, assembly, changed, options);
  };
  return task;
}

} // namespace wavecheck::superopt
