#include "verify/driver/stages.h"

#include "verify/comparisons/stage_comparison.h"
#include "verify/core/comparison.h"
#include "verify/driver/result_json.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>

namespace wavecheck {
namespace {

/// LLVM's reader does not verify a function that is marked as failed.
std::string unverified(const std::string& mir) {
  return llvm::join(llvm::split(mir, "\nfailedISel:      false"), "\nfailedISel:      true");
}

} // namespace

Result Stages::judgeCodeFor(const std::string& ir, const std::string& code, CodeJudge judge) const {
  const Program after({"a pass's output", ir}, flags_, llc_);
  const llvm::Function* function = after.find(function_);
  return function ? judge(CompiledProgram(after, {"the compiler's output", code}), *function) : Result();
}

std::optional<bool> Stages::allows(const std::string& ir, const std::string& code,
                                   const Witness& witness) const {
  const Verdict verdict =
      judgeCodeFor(ir, code, [&](const CompiledProgram& compiled, const llvm::Function& function) {
        return compiled.replay(function, witness).result;
      }).verdict;
  if (verdict != Verdict::Miscompile && verdict != Verdict::Tested && verdict != Verdict::Undefined)
    return std::nullopt;
  return verdict != Verdict::Miscompile;
}

Result Stages::judgeMir(const std::string& pass, MirJudge judge, bool mustBeValid) const {
  LlcFlags stopping = flags_;
  stopping.erase("filetype");
  stopping.set("stop-after", pass);
  const auto job = [&] {
    try {
      const std::string text = Program(input_, stopping, llc_).compile().output;
      MirProgram mir({"its MIR", mustBeValid ? text : unverified(text)}, flags_, llc_);
      for (const llvm::MachineFunction* function : mir.file().functions())
        if (displayName(irFunctionOf(*function)) == function_)
          return printJson(toJSON(judge(mir, *function)));
      throw Unsupported("function that is missing from the output");
    } catch (const std::runtime_error& error) {
      return printJson(toJSON(Result{.reason = llvm::StringRef(error.what()).rtrim('.').str()}));
    }
  };
  // A faulty pass may leave MIR that is invalid, and LLVM aborts on that.
  const ChildResult child = runIsolated(job, {});
  return child.ending == Ending::Returned ? parseJson<Result>(child.output, "a worker") : Result();
}

Result Stages::compareMir(const std::string& pass, const Subject& subject,
                          llvm::function_ref<Result(Comparison&)> check, bool mustBeValid) const {
  const auto judge = [&](MirProgram& /*mir*/, const llvm::MachineFunction& function) {
    Graph graph(subject.target.waveSize);
    return check(*compareWithStage(graph, subject, function));
  };
  return judgeMir(pass, judge, mustBeValid);
}

} // namespace wavecheck
