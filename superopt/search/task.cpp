#include "superopt/search/task.h"

#include "codegen/abi/abi.h"
#include "verify/comparisons/code_comparison.h"
#include "verify/static/waits/waits.h"

#include <llvm/IR/Function.h>
#include <llvm/Support/MathExtras.h>

namespace wavecheck::superopt {
namespace {

constexpr uint32_t keepsAllDenormals = 0xf0;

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

/// A live register that neither version names is the same in both.
CodeInterface interfaceOf(const Task& task, const MachineCode& before, const MachineCode& after) {
  const unsigned maskWords = task.target.waveSize / 32;
  CodeInterface interface{.outputs = {{{RegisterFile::Exec, 0, maskWords}}}, .returns = !task.isEntryPoint};
  LiveBits live = task.liveOut;
  for (const Register& reg : llvm::concat<const Register>(before.registers(), after.registers()))
    if (std::optional<Location> location = locationOf(reg); location && live[*location] != 0)
      interface.outputs.push_back({reg, std::exchange(live[*location], 0)});
  if (task.liveOut[vccLocation] != 0)
    interface.outputs.push_back({{RegisterFile::Vcc, 0, maskWords}});
  return interface;
}

Result compareVersions(const Task& task, const Assembly& assembly, const MachineFunction& changed,
                       const CheckOptions& options) {
  Assembly before = withReplaced(assembly, *task.code);
  Assembly after = withReplaced(assembly, changed);
  if (Result waits = checkWaits(after, after.functions[0], task.target); waits.verdict != Verdict::Proved)
    return waits;
  try {
    const MachineCode source(before.functions[0], before), target(after.functions[0], after);
    Graph graph(task.target.waveSize);
    Launch launch = plainLaunch(graph);
    launch.floatMode = concat(graph.input("denormal-mode", 4, Scope::Wave), graph.constant(4, 0));
    CodeComparison comparison(task.target, launch, source, target, interfaceOf(task, source, target));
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
