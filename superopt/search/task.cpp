#include "superopt/search/task.h"

#include "codegen/abi/abi.h"
#include "superopt/search/leeway.h"
#include "verify/comparisons/code_comparison.h"

#include <llvm/IR/Function.h>
#include <llvm/Support/MathExtras.h>

namespace wavecheck::superopt {
namespace {

constexpr uint32_t keepsAllDenormals = 0xf0;
constexpr uint32_t usualMode = 0x3f0;

void setMode(Task& task, Known mode) {
  task.boundary.entry[modeLocation] = mode;
  task.mode = mode.ones | (keepsAllDenormals & ~mode.zeros);
}

Known modeAt(const Launch& launch, const Target& target) {
  return Known::of(FloatUnit(launch, target.generation).mode());
}

/// The most that work-item ids can be follows from the size of the group.
void noteWorkItems(const Abi& abi, const Launch& launch, Boundary& boundary) {
  constexpr unsigned packedBits = 10;
  for (const auto& [special, reg] : abi.specials) {
    const unsigned axis = unsigned(special) - unsigned(Special::WorkItemX);
    if (axis < 3 && launch.workItemId[axis])
      boundary.entry[*locationOf(reg)].zeros = Known::of(launch.workItemId[axis]).zeros;
    if (special != Special::PackedWorkItems || abi.convention != Convention::Kernel || !launch.workItemId[0])
      continue;
    // The fields of ids that the kernel does not ask for are left unknown.
    for (unsigned field = 0; field < std::min(abi.workItemDimensions, 3U); ++field)
      boundary.entry[*locationOf(reg)].zeros |=
          (Known::of(launch.workItemId[field]).zeros & ((1U << packedBits) - 1)) << packedBits * field;
  }
}

bool isNamedIn(const Assembly& assembly, const std::string& name) {
  for (const MachineFunction& function : assembly.functions)
    for (const Instruction& instruction : function.instructions)
      for (const Operand& operand : instruction.operands)
        if (operand.kind == Operand::Kind::Symbol && operand.name == name)
          return true;
  return false;
}

LiveBits keptByCallee(const Abi& abi, const Target& target) {
  LiveBits live{};
  for (Location location = 0; location < vccLocation && !abi.isEntryPoint(); ++location)
    live[location] = isCalleeSaved(abi, target, registerAt(location)) ? allBits : 0;
  return live;
}

/// Only what the changed function can reach is copied, since a module may be large.
Assembly withReplaced(const Assembly& assembly, const MachineFunction& changed) {
  Assembly copy{{changed},         assembly.data,       assembly.constants,
                assembly.targetId, assembly.placements, assembly.padsCode};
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
  CodeInterface interface{.outputs = {{{RegisterFile::Exec, 0, maskWords}}},
                          .returns = !task.boundary.isEntryPoint};
  LiveBits live = task.boundary.liveOut;
  for (const Register& reg : llvm::concat<const Register>(before.registers(), after.registers()))
    if (std::optional<Location> location = locationOf(reg); location && live[*location] != 0)
      interface.outputs.push_back({reg, std::exchange(live[*location], 0)});
  if (task.boundary.liveOut[vccLocation] != 0)
    interface.outputs.push_back({{RegisterFile::Vcc, 0, maskWords}});
  return interface;
}

Launch launchInAnyDenormalMode(Graph& graph) {
  Launch launch = plainLaunch(graph);
  launch.floatMode = concat(graph.input("denormal-mode", 4, Scope::Wave), graph.constant(4, 0));
  return launch;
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
    CodeComparison comparison(task.target, launchInAnyDenormalMode(graph), source, target,
                              interfaceOf(task, source, target));
    return decide(comparison, options);
  } catch (const Unsupported& unsupported) {
    return {.verdict = Verdict::Unsupported, .reason = unsupported.what()};
  }
}

} // namespace

Task taskFromSource(const Subject& subject) {
  Task task{subject.assembly.find(subject.source.getName()), subject.target};
  if (!task.code)
    throw Unsupported("function for which there is no code");
  const Abi abi = describeAbi(subject.source, subject.target, *task.code);
  Boundary& boundary = task.boundary;
  try {
    auto graph = std::make_shared<Graph>(subject.target.waveSize);
    const std::unique_ptr<Comparison> comparison = compareWithMachine(*graph, subject);
    setMode(task, modeAt(comparison->launch(), subject.target));
    noteWorkItems(abi, comparison->launch(), boundary);
    task.leeway = leewayOf(subject.source, abi, *comparison, graph);
  } catch (const Unsupported&) {
    // The code can still be improved, with nothing known of its surroundings.
    task.mode = usualMode;
  }
  if (abi.mode)
    setMode(task, {~*abi.mode, *abi.mode});
  boundary.isEntryPoint = abi.isEntryPoint();
  boundary.hasKnownCallers =
      !abi.isEntryPoint() && (!subject.source.use_empty() || isNamedIn(subject.assembly, task.code->name));
  boundary.liveOut = keptByCallee(abi, subject.target);
  for (const Piece& piece : abi.result) {
    if (piece.location.kind != AbiWord::Kind::Sgpr && piece.location.kind != AbiWord::Kind::Vgpr)
      continue;
    Location location = piece.location.index + (piece.location.kind == AbiWord::Kind::Sgpr ? firstScalar : 0);
    boundary.liveOut.at(location) |= piece.filling == Filling::Unspecified
                                         ? llvm::maskTrailingOnes<uint32_t>(piece.width) << piece.shift
                                         : allBits;
  }
  task.waits = waitContextOf(subject.source);
  task.check = [subject](const MachineFunction& code, const CheckOptions& options) {
    return checkFunction({subject.source, withReplaced(subject.assembly, code), subject.target}, options);
  };
  return task;
}

Task taskFromAssembly(const Assembly& assembly, const MachineFunction& code, const Target& target,
                      llvm::ArrayRef<Register> results, bool isCalled) {
  Graph graph(target.waveSize);
  Task task{&code, target};
  setMode(task, modeAt(launchInAnyDenormalMode(graph), target));
  Boundary& boundary = task.boundary;
  boundary.isEntryPoint =
      llvm::any_of(code.instructions,
                   [](const Instruction& each) { return branchingOf(each) == Branching::EndProgram; }) &&
      llvm::none_of(code.instructions, isReturn);
  // A descriptor may set any mode.
  if (boundary.isEntryPoint && !code.settings.empty())
    boundary.entry.erase(modeLocation);
  if (!boundary.isEntryPoint) {
    boundary.hasKnownCallers = isCalled;
    boundary.liveOut = keptByCallee({}, target);
    if (isCalled)
      boundary.liveOut.fill(allBits);
    for (const Register& reg : results)
      for (unsigned word = 0; word < reg.count; ++word)
        boundary.liveOut.at(locationOf(reg).value() + word) |=
            reg.half == RegisterHalf::Whole ? allBits : halfBits[reg.half == RegisterHalf::High];
  }
  task.check = [task, &assembly](const MachineFunction& changed, const CheckOptions& options) {
    return compareVersions(task, assembly, changed, options);
  };
  return task;
}

} // namespace wavecheck::superopt
