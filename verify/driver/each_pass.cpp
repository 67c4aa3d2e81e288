#include "verify/driver/each_pass.h"

#include "codegen/compile/pass_dumps.h"
#include "codegen/mir/mir_program.h"
#include "verify/comparisons/stage_comparison.h"
#include "verify/core/comparison.h"
#include "verify/driver/ir_check.h"
#include "verify/driver/ir_units.h"
#include "verify/driver/result_json.h"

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

/// Some passes leave what a later one makes legal. LLVM's reader lets that through in a function marked as
/// failed.
std::string unverified(const std::string& mir) {
  return llvm::join(llvm::split(mir, "\nfailedISel:      false"), "\nfailedISel:      true");
}

/// Follows one counterexample through the backend.
class Tracker {
public:
  Tracker(const CompiledProgram& compiled, const llvm::Function& function, Witness witness)
      : compiled_(compiled), function_(function), witness_(std::move(witness)), program_(compiled.program()),
        llc_(program_.compiler().asLlc()) {}

  Culprit run() {
    const std::string log =
        compileWith(printingAfterEachPass(program_.flags(), function_.getName())).diagnostics;
    for (const IrDump& dump : readIrDumps(log))
      stages_.push_back({dump.pass(), 0, dump.ir});
    const auto irStages = ptrdiff_t(stages_.size());
    for (const MachinePass& pass : readMachinePasses(log))
      stages_.push_back({pass.flag, pass.instance});

    // A witness may pass an early fault by luck. One that also fails there is the better guide.
    constexpr unsigned mostWitnesses = 4;
    Turn turn = follow(irStages);
    for (unsigned tried = 1;
         tried < mostWitnesses && turn.right >= irStages && findEarlierWitness(stages_[turn.right]); ++tried)
      turn = follow(irStages);
    return describe(turn);
  }

private:
  struct Stage {
    std::string pass;
    unsigned instance = 0;
    std::string ir; ///< Empty for MIR.
  };

  Turn follow(ptrdiff_t irStages) {
    // Poison that a pass brings in may show only much later, so the IR is gone through in order.
    Turn turn{-1, ptrdiff_t(stages_.size())};
    for (ptrdiff_t index = 0; index < std::min(irStages, turn.wrong); ++index)
      if (const Standing standing = judgeIr(stages_[index].ir); standing != Standing::Unknown)
        (standing == Standing::Right ? turn.right : turn.wrong) = index;
    if (turn.wrong < irStages)
      return turn;
    const Turn late = findTurn({irStages - 1, turn.wrong}, [&](size_t index) {
      const Result result = checkMir(
          stages_[index], [&](Comparison& comparison) { return replay(comparison, witness_).result; });
      obstacles_[&stages_[index]] = result.reason;
      return standingOf(result.verdict);
    });
    return {late.right < irStages ? turn.right : late.right, late.wrong};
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

  Compilation compileWith(const LlcFlags& flags) const {
    return Program(program_.input(), flags, llc_).compile();
  }

  /// The IR is wrong if it does not refine the input, or if it allows what the code does.
  Standing judgeIr(const std::string& ir) const {
    try {
      const InputFile dump{"a pass's output", ir};
      const Program after(dump, program_.flags(), llc_);
      const llvm::Function* function = after.find(displayName(function_));
      const Verdict code =
          function ? CompiledProgram(after, {"the compiler's output", compiled_.compilation().output})
                         .replay(*function, witness_)
                         .result.verdict
                   : Verdict::Unsupported;
      if (code == Verdict::Miscompile)
        return Standing::Right;
      if (code == Verdict::Tested || code == Verdict::Undefined)
        return Standing::Wrong;
      return standingOf(
          replayIrFunction(OptimizedProgram(program_, dump).subject(function_), witness_).result.verdict);
    } catch (const std::runtime_error&) {
      return Standing::Unknown;
    }
  }

  /// A faulty pass may leave MIR that is invalid, and LLVM aborts on that.
  Result checkMir(const Stage& stage, llvm::function_ref<Result(Comparison&)> check) const {
    LlcFlags flags = program_.flags();
    flags.erase("filetype");
    flags.set("stop-after", stage.pass + (stage.instance == 0 ? "" : "," + std::to_string(stage.instance)));
    const auto job = [&] {
      try {
        const MirProgram mir({"its MIR", unverified(compileWith(flags).output)}, program_.flags(), llc_);
        const llvm::MachineFunction* function = mir.file().find(function_.getName());
        if (!function)
          throw Unsupported("function that is missing from the output");
        const Subject subject = compiled_.subject(function_);
        Graph graph(subject.target.waveSize);
        return printJson(toJSON(check(*compareWithStage(graph, subject, *function))));
      } catch (const std::runtime_error& error) {
        return printJson(toJSON(Result{.reason = llvm::StringRef(error.what()).rtrim('.').str()}));
      }
    };
    const ChildResult child = runIsolated(job, {});
    return child.ending == Ending::Returned ? parseJson<Result>(child.output, "a worker") : Result();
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

  Culprit describe(Turn turn) const {
    std::vector<std::string> passes;
    for (const Stage& stage :
         llvm::ArrayRef(stages_).slice(turn.right + 1).take_front(turn.wrong - turn.right))
      passes.push_back(stage.pass);
    if (passes.empty())
      return {.evidence = "On the input shown, the results and memory are right after every pass."};
    // The MIR that SelectionDAG gives is whole only once the passes that finish its work have run.
    const bool isSelection =
        passes.front() == "amdgpu-isel" && llvm::all_of(passes, [](llvm::StringRef pass) {
          return llvm::is_contained({"amdgpu-isel", "si-fix-sgpr-copies", "si-i1-copies", "finalize-isel"},
                                    pass);
        });
    Culprit culprit =
        passes.size() == 1 && turn.wrong < ptrdiff_t(stages_.size())
            ? Culprit{passes.front(),
                      "On the input shown, the function is right before this pass and wrong after it."}
            : oneOf(passes, obstacles_.lookup(&stages_[turn.right + 1]));
    if (isSelection)
      culprit.evidence += stepOfSelection();
    return culprit;
  }

  const CompiledProgram& compiled_;
  const llvm::Function& function_;
  Witness witness_;
  const Program& program_;
  Compiler llc_;
  std::vector<Stage> stages_;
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
  if (!fault.counterexample)
    return {.evidence = "No input shows this fault, so it cannot be followed through the passes."};
  if (compiled.replay(function, fault.counterexample->witness).result.verdict != Verdict::Miscompile)
    return {.evidence = "The input does not show the fault when it is run again."};
  try {
    return Tracker(compiled, function, fault.counterexample->witness).run();
  } catch (const InputError& error) {
    return {.evidence = std::string("The passes could not be run one by one: ") + error.what()};
  }
}

} // namespace wavecheck
