#include "verify/static/waits/waits.h"

#include "semantics/isa/opcode.h"
#include "support/errors.h"
#include "verify/static/waits/analysis.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using namespace waits;

/// In the order of Liberty.
constexpr std::array<const char*, libertyCount> libertyIds{
    "flat-reaches-global", "loads-write-in-order", "samples-count-in-order", "counters-stall",
    "indexed-registers",   "flat-counts-in-order", "lds-loads-apart",        "barrier-wait-answers"};
constexpr Liberties allLiberties = (1U << libertyCount) - 1;
constexpr size_t maxHazards = 20;

std::string causeOf(const Conflict& conflict) {
  if (conflict.kind == Conflict::Kind::Return)
    return "returns";
  return (conflict.kind == Conflict::Kind::Read ? "reads " : "overwrites ") + nameOf(conflict.registers);
}

WaitHazard explain(const Analysis& analysis, const Analysis::Violation& violation) {
  const CountedCode& code = analysis.code();
  const Hold& hold = code.holds[violation.operation.hold];
  WaitHazard hazard{.use = violation.use, .cause = causeOf(violation.conflict)};
  if (!hold.isCallers)
    hazard.operation = violation.operation.origin;
  bool mustBeZero =
      violation.conflict.kind == Conflict::Kind::Return || analysis.hidesCountsAt(violation.use);
  hazard.wait = spellWait(hold.counter, mustBeZero ? 0 : violation.operation.later, code.generation);
  size_t budget = SIZE_MAX;
  uint32_t start = hazard.operation ? *hazard.operation + 1 : 0;
  hazard.path = analysis.pathToConflict({violation.operation.hold}, start, violation.use, budget)
                    .value_or(std::vector<size_t>());
  return hazard;
}

/// The liberties that a program with no violation cannot do without, each taken away alone.
std::vector<std::string> neededLiberties(const MachineFunction& function, const Target& target,
                                         const WaitContext& context, Liberties relevant) {
  auto breaks = [&](Liberties liberties) {
    return !Analysis(decode(function, target, context, liberties)).violations().empty();
  };
  std::vector<std::string> needed;
  if (relevant == 0 || !breaks(0))
    return needed;
  Liberties kept = relevant;
  for (unsigned i = 0; i < libertyCount; ++i) {
    Liberties without = kept & ~(1U << i);
    if (without == kept)
      continue;
    if (without == 0 || breaks(without))
      needed.emplace_back(libertyIds[i]);
    else
      kept = without;
  }
  return needed;
}

WaitReport analyse(const MachineFunction& function, const Target& target, const WaitContext& context,
                   bool withAdvice) {
  WaitReport report;
  report.result.method = "waits";
  try {
    Analysis analysis(decode(function, target, context, allLiberties));
    for (const Analysis::Violation& violation : analysis.violations())
      if (report.hazards.size() < maxHazards &&
          analysis.code().holds[violation.operation.hold].counter != Counter::Translation)
        report.hazards.push_back(explain(analysis, violation));
    if (!report.hazards.empty()) {
      report.result.verdict = Verdict::Miscompile;
      report.result.reason = "missing wait: " + describe(report.hazards[0], function);
      return report;
    }
    if (!analysis.violations().empty()) {
      report.result.verdict = Verdict::Inconclusive;
      report.result.reason = "by LLVM's rule for retried accesses, " +
                             describe(explain(analysis, analysis.violations().front()), function);
      return report;
    }
    report.result.verdict = Verdict::Proved;
    report.result.assumes = neededLiberties(function, target, context, analysis.code().relevant);
    if (withAdvice)
      report.advice = advise(analysis);
  } catch (const Unsupported& unsupported) {
    report.result.verdict = Verdict::Unsupported;
    report.result.reason = unsupported.what();
  }
  return report;
}

void addCallees(const Assembly& assembly, const MachineFunction& caller,
                llvm::SetVector<const MachineFunction*>& functions) {
  for (const Instruction& instruction : caller.instructions)
    for (const Operand& operand : instruction.operands)
      if (operand.kind == Operand::Kind::Symbol && !caller.labels.contains(operand.name))
        if (const MachineFunction* callee = assembly.find(operand.name))
          functions.insert(callee);
}

std::string cite(const MachineFunction& function, size_t index) {
  if (index == function.instructions.size())
    return "the end of the code";
  const Instruction& instruction = function.instructions[index];
  return "`" + instruction.text + "` (line " + std::to_string(instruction.line) + ")";
}

} // namespace

WaitReport reportWaits(const MachineFunction& function, const Target& target, const WaitContext& context) {
  WaitReport report = analyse(function, target, context, true);
  // The other liberties are facts of the hardware. This one is the very thing that a missing wait breaks.
  if (llvm::is_contained(report.result.assumes, libertyIds[size_t(Liberty::LdsLoadsApart)])) {
    const Analysis strict(decode(function, target, context, allLiberties & ~bitOf(Liberty::LdsLoadsApart)));
    if (!strict.violations().empty()) {
      report.result.verdict = Verdict::Inconclusive;
      report.result.reason = "unless their addresses differ, " +
                             describe(explain(strict, strict.violations().front()), function);
    }
  }
  return report;
}

Result checkWaits(const Assembly& assembly, const MachineFunction& function, const Target& target,
                  const WaitContext& context) {
  Result result = analyse(function, target, context, false).result;
  llvm::SetVector<const MachineFunction*> functions;
  functions.insert(&function);
  addCallees(assembly, function, functions);
  for (size_t i = 1; i < functions.size() && result.verdict == Verdict::Proved; ++i) {
    Result callee = analyse(*functions[i], target, {}, false).result;
    if (callee.verdict == Verdict::Miscompile)
      callee.reason += ", in the callee " + functions[i]->name;
    if (callee.verdict != Verdict::Proved)
      return callee;
    for (std::string& id : callee.assumes)
      if (!llvm::is_contained(result.assumes, id))
        result.assumes.push_back(std::move(id));
    addCallees(assembly, *functions[i], functions);
  }
  return result;
}

std::string describe(const WaitHazard& hazard, const MachineFunction& function) {
  std::string text = cite(function, hazard.use) + " " + hazard.cause + " while " +
                     (hazard.operation ? cite(function, *hazard.operation) : "an operation of the caller") +
                     " may be in flight";
  constexpr size_t maxCited = 6;
  std::vector<std::string> passed;
  for (size_t i = 0; i < hazard.path.size() && passed.size() <= maxCited; ++i) {
    size_t index = hazard.path[i];
    bool jumps = (i + 1 < hazard.path.size() ? hazard.path[i + 1] : hazard.use) != index + 1;
    if (jumps || hasTrait(function.instructions[index], {Trait::CounterWait}))
      passed.push_back(passed.size() == maxCited ? "..." : cite(function, index));
  }
  if (!passed.empty())
    text += ", by way of " + llvm::join(passed, ", ");
  return text + "; it needs `" + hazard.wait + "`";
}

} // namespace wavecheck
