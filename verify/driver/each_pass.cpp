#include "verify/driver/each_pass.h"

#include "codegen/compile/pass_dumps.h"
#include "verify/core/comparison.h"
#include "verify/driver/ir_check.h"
#include "verify/driver/ir_units.h"
#include "verify/driver/stages.h"
#include "verify/static/checks.h"
#include "verify/static/memory_model/memory_model.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

enum class Standing : char { Right = 'r', Wrong = 'w', Unknown = '?' };

Standing standingOf(Verdict verdict) {
  return verdict == Verdict::Miscompile ? Standing::Wrong
         : verdict <= Verdict::Tested   ? Standing::Right
                                        : Standing::Unknown;
}

/// Stages are numbered from 0. Those between `right` and `wrong` could not be judged.
struct Turn {
  ptrdiff_t right; ///< -1 for the input.
  ptrdiff_t wrong; ///< The number of stages if none is.
};

/// Bisects between a stage that is right and a later one that is wrong.
Turn findTurn(Turn turn, llvm::function_ref<Standing(size_t)> judge) {
  std::vector<ptrdiff_t> open;
  llvm::append_range(open, llvm::seq(turn.right + 1, turn.wrong));
  while (!open.empty()) {
    const auto middle = open.begin() + ptrdiff_t(open.size() / 2);
    const Standing standing = judge(*middle);
    if (standing != Standing::Unknown)
      (standing == Standing::Right ? turn.right : turn.wrong) = *middle;
    open.erase(standing == Standing::Right ? open.begin() : middle,
               standing == Standing::Wrong ? open.end() : middle + 1);
  }
  return turn;
}

Culprit oneOf(llvm::ArrayRef<std::string> passes, const std::string& obstacle = "") {
  constexpr size_t mostListed = 4;
  return {.evidence = "It goes wrong in one of the passes " +
                      (passes.size() <= mostListed ? llvm::join(passes, ", ")
                                                   : "from " + passes.front() + " to " + passes.back()) +
                      ". The code between them could not be judged" +
                      (obstacle.empty() ? "." : ": " + obstacle + ".")};
}

const MachineFunction& codeOf(const llvm::Function& function, const Assembly& assembly) {
  const MachineFunction* code = assembly.find(function.getName());
  if (!code)
    throw Unsupported("function that is missing from the output");
  return *code;
}

/// A stage is right only if it is so whatever its undefined registers hold. The witness leaves them zero, so
/// they are also tried with ones.
Result replayWithAnyUndefined(Comparison& comparison, Witness witness) {
  Result result = replay(comparison, witness).result;
  bool hasUndefined = false;
  for (const auto& variable : comparison.launch().graph->variables())
    if (variable.name.starts_with("undef "))
      hasUndefined |=
          witness.inputs.try_emplace(variable.name, 1, llvm::APInt::getAllOnes(variable.term.width())).second;
  return result.verdict == Verdict::Tested && hasUndefined ? replay(comparison, witness).result : result;
}

/// Follows one fault through the backend.
class Tracker {
public:
  Tracker(const CompiledProgram& compiled, const llvm::Function& function)
      : compiled_(compiled), function_(function), program_(compiled.program()),
        llc_(program_.compiler().asLlc()),
        judges_(llc_, program_.input(), program_.flags(), displayName(function)) {
    const std::string log =
        Program(program_.input(), printingAfterEachPass(program_.flags(), function_.getName()), llc_)
            .compile()
            .diagnostics;
    for (const IrDump& dump : readIrDumps(log))
      stages_.push_back({dump.pass(), 0, dump.ir});
    irStages_ = ptrdiff_t(stages_.size());
    for (const MachinePass& pass : readMachinePasses(log))
      stages_.push_back({pass.flag, pass.instance});
  }

  Culprit followWitness(Witness witness) {
    witness_ = std::move(witness);
    // A witness may pass an early fault by luck. One that also fails there is the better guide.
    constexpr unsigned mostWitnesses = 4;
    Turn turn = follow();
    for (unsigned tried = 1;
         tried < mostWitnesses && turn.right >= irStages_ && findEarlierWitness(stages_[turn.right]); ++tried)
      turn = follow();
    if (turn.right + 1 == ptrdiff_t(stages_.size()))
      return {.evidence = "On the input shown, the results and memory are right after every pass."};
    Culprit culprit =
        describe(turn, "On the input shown, the function is right before this pass and wrong after it.");
    if (isInSelection(turn))
      culprit.evidence += stepOfSelection();
    return culprit;
  }

  /// For a rule that compares the code with its IR, and that the static check `method` finds broken.
  Culprit followRule(const std::string& method) {
    const auto standingIn = [&](const Result& result) {
      return result.verdict == Verdict::Miscompile && result.method != method ? Standing::Unknown
                                                                              : standingOf(result.verdict);
    };
    Turn turn = followIr([&](const std::string& ir) {
      const Standing code = standingIn(judges_.judgeCodeFor(ir, compiled_.compilation().output, checkRules));
      return code == Standing::Unknown ? code : code == Standing::Wrong ? Standing::Right : Standing::Wrong;
    });
    if (turn.wrong < irStages_)
      return describe(
          turn, "The code breaks the rule for the IR before this pass, and keeps it for the IR after it.");

    // Code can keep the memory model only once this pass has added its waits and cache operations.
    const ptrdiff_t first = std::ranges::find(stages_, "si-memory-legalizer", &Stage::pass) - stages_.begin();
    if (method == "memory-model" && first < turn.wrong) {
      const Turn late = findTurn({first - 1, turn.wrong}, [&](size_t index) {
        const Result result =
            judges_.judgeMir(stages_[index].place(), [&](MirProgram& mir, const auto& function) {
              return checkMemoryModelOf(*mir.codeOf(function));
            });
        return standingIn(result);
      });
      turn = {late.right < first ? turn.right : late.right, late.wrong};
    }
    if (turn.right + 1 == ptrdiff_t(stages_.size()))
      return {.evidence = "The rule is kept after every pass."};
    return describe(turn, "The code keeps the rule before this pass, and breaks it after it.");
  }

private:
  struct Stage {
    std::string pass;
    unsigned instance = 0;
    std::string ir; ///< Empty for MIR.

    /// As -stop-after names it.
    std::string place() const { return pass + (instance == 0 ? "" : "," + std::to_string(instance)); }
  };

  static Result checkRules(const CompiledProgram& compiled, const llvm::Function& function) {
    const Subject subject = compiled.subject(function);
    return checkStatically({subject.assembly, codeOf(function, subject.assembly), subject.target, &function,
                            waitContextOf(function)})
        .result();
  }

  Result checkMemoryModelOf(const Assembly& assembly) const {
    const Target target = compiled_.subject(function_).target;
    StaticReport report;
    checkMemoryModel({assembly, codeOf(function_, assembly), target, &function_, waitContextOf(function_)},
                     report);
    return report.result();
  }

  /// Poison that a pass brings in may show only much later, so the IR is gone through in order.
  Turn followIr(llvm::function_ref<Standing(const std::string& ir)> judge) const {
    Turn turn{-1, ptrdiff_t(stages_.size())};
    for (ptrdiff_t index = 0; index < std::min(irStages_, turn.wrong); ++index) {
      try {
        if (const Standing standing = judge(stages_[index].ir); standing != Standing::Unknown)
          (standing == Standing::Right ? turn.right : turn.wrong) = index;
      } catch (const std::runtime_error&) {
        continue; // This stage cannot be judged.
      }
    }
    return turn;
  }

  Turn follow() {
    const Turn turn = followIr([&](const std::string& ir) { return judgeIr(ir); });
    if (turn.wrong < irStages_)
      return turn;
    const Turn late = findTurn({irStages_ - 1, turn.wrong}, [&](size_t index) {
      const Result result = checkMir(stages_[index], [&](Comparison& comparison) {
        return replayWithAnyUndefined(comparison, witness_);
      });
      obstacles_[&stages_[index]] = result.reason;
      return standingOf(result.verdict);
    });
    return {late.right < irStages_ ? turn.right : late.right, late.wrong};
  }

  /// Tests a stage briefly, and takes up an input on which both it and the final code are wrong.
  bool findEarlierWitness(const Stage& stage) {
    const Result found = checkMir(
        stage, [](Comparison& comparison) { return decide(comparison, {.prove = false, .seconds = 1}); });
    if (found.verdict != Verdict::Miscompile || !found.counterexample ||
        compiled_.replay(function_, found.counterexample->witness).result.verdict != Verdict::Miscompile)
      return false;
    witness_ = found.counterexample->witness;
    return true;
  }

  /// The IR is wrong if it does not refine the input, or if it allows what the code does.
  Standing judgeIr(const std::string& ir) const {
    if (const std::optional<bool> isAllowed = judges_.allows(ir, compiled_.compilation().output, witness_))
      return *isAllowed ? Standing::Wrong : Standing::Right;
    const OptimizedProgram after(program_, InputFile{"a pass's output", ir});
    return standingOf(replayIrFunction(after.subject(function_), witness_).result.verdict);
  }

  Result checkMir(const Stage& stage, llvm::function_ref<Result(Comparison&)> check) const {
    return judges_.compareMir(stage.place(), compiled_.subject(function_), check);
  }

  /// With only the first `count` of SelectionDAG's combines.
  Standing judgeCombines(size_t count) const {
    LlcFlags flags = program_.flags();
    flags.set("debug-counter", "dagcombine=" + (count == 0   ? "4000000000"
                                                : count == 1 ? "0"
                                                             : "0-" + std::to_string(count - 1)));
    const Program limited(program_.input(), flags, llc_);
    return standingOf(
        CompiledProgram(limited).replay(*limited.find(displayName(function_)), witness_).result.verdict);
  }

  /// What SelectionDAG's debug counter shows of a fault in it, or nothing.
  std::string stepOfSelection() const try {
    constexpr ptrdiff_t mostCombines = 1 << 20;
    const Standing without = judgeCombines(0);
    if (without == Standing::Wrong)
      return " It is wrong with every DAG combine off too, which leaves lowering, legalization and the "
             "patterns.";
    if (without == Standing::Unknown)
      return {};
    Turn turn{0, 16};
    for (Standing standing;
         turn.wrong < mostCombines && (standing = judgeCombines(turn.wrong)) != Standing::Wrong;)
      turn = {standing == Standing::Right ? turn.wrong : turn.right, 2 * turn.wrong};
    if (turn.wrong >= mostCombines)
      return {};
    turn = findTurn(turn, [&](size_t count) { return judgeCombines(count); });
    const std::string last = std::to_string(turn.wrong - 1);
    if (turn.wrong - turn.right > 1)
      return " It is right with every DAG combine off, and wrong with -debug-counter=dagcombine=0-" + last +
             ".";
    return " It takes DAG combine " + last +
           ": -debug-counter=dagcombine=" + (last == "0" ? last : "0-" + last) +
           " is the least that shows it.";
  } catch (const InputError&) {
    return {}; // An older release has no such counter.
  }

  std::vector<std::string> passesIn(Turn turn) const {
    std::vector<std::string> passes;
    for (const Stage& stage :
         llvm::ArrayRef(stages_).slice(turn.right + 1).take_front(turn.wrong - turn.right))
      passes.push_back(stage.pass);
    return passes;
  }

  /// The MIR that SelectionDAG gives is whole only once the passes that finish its work have run.
  bool isInSelection(Turn turn) const {
    const std::vector<std::string> passes = passesIn(turn);
    return passes.front() == "amdgpu-isel" && llvm::all_of(passes, [](llvm::StringRef pass) {
             return llvm::is_contained({"amdgpu-isel", "si-fix-sgpr-copies", "si-i1-copies", "finalize-isel"},
                                       pass);
           });
  }

  Culprit describe(Turn turn, const char* evidence) const {
    const std::vector<std::string> passes = passesIn(turn);
    return passes.size() == 1 && turn.wrong < ptrdiff_t(stages_.size())
               ? Culprit{passes.front(), evidence}
               : oneOf(passes, obstacles_.lookup(&stages_[turn.right + 1]));
  }

  const CompiledProgram& compiled_;
  const llvm::Function& function_;
  const Program& program_;
  Compiler llc_;
  Stages judges_;
  std::vector<Stage> stages_;
  ptrdiff_t irStages_ = 0;
  Witness witness_;
  llvm::DenseMap<const Stage*, std::string> obstacles_; ///< The reasons for the verdicts on MIR.
};

} // namespace

Culprit firstWrongOptPass(const Program& program, const Optimizer& optimizer, const llvm::Function& function,
                          const CheckOptions& options) {
  const Compilation printing = optimizer.run(program.input(), printingAfterEachPass(program.flags(), ""),
                                             program.module().getTargetTriple().str());
  CheckOptions testing = options;
  testing.prove = false;
  std::vector<std::string> suspects;
  for (const IrDump& dump : readIrDumps(printing.diagnostics)) {
    Standing standing = Standing::Unknown;
    try {
      standing = standingOf(
          checkIrFunction(OptimizedProgram(program, {"a pass's output", dump.ir}).subject(function), testing)
              .verdict);
    } catch (const std::runtime_error&) {
      standing = Standing::Unknown;
    }
    suspects.push_back(dump.pass());
    if (standing == Standing::Right)
      suspects.clear();
    else if (standing == Standing::Wrong)
      return suspects.size() == 1
                 ? Culprit{suspects[0],
                           "The function passes its tests before this pass, and fails one after it."}
                 : oneOf(suspects);
  }
  return {.evidence = "No single pass's output was shown to be wrong."};
}

Culprit firstWrongPass(const CompiledProgram& compiled, const llvm::Function& function, const Result& fault) {
  if (fault.verdict == Verdict::Crash) {
    const std::string pass = compiled.compilation().crashedPass();
    return {pass, pass.empty() ? "" : "The compiler's stack dump names this pass."};
  }
  if (!fault.counterexample && fault.method != "memory-model" && fault.method != "launch")
    return {.evidence = "No input shows this fault, so it cannot be followed through the passes."};
  if (fault.counterexample &&
      compiled.replay(function, fault.counterexample->witness).result.verdict != Verdict::Miscompile)
    return {.evidence = "The input does not show the fault when it is run again."};
  try {
    Tracker tracker(compiled, function);
    return fault.counterexample ? tracker.followWitness(fault.counterexample->witness)
                                : tracker.followRule(fault.method);
  } catch (const InputError& error) {
    return {.evidence = std::string("The passes could not be run one by one: ") + error.what()};
  }
}

} // namespace wavecheck
