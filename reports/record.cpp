#include "reports/record.h"

#include "codegen/spelling/for_release.h"
#include "codegen/spelling/newer_ir.h"
#include "reports/blame.h"
#include "reports/finding_json.h"
#include "reports/reduce.h"
#include "reports/root_cause.h"
#include "reports/trial.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <ctime>

namespace wavecheck {
namespace {

/// What the child process answers. With neither an id nor an error, the function does not fail.
struct Answer {
  Recorded recorded;
  std::string error;
};

llvm::json::Value toJSON(const Answer& answer) {
  const Recorded& recorded = answer.recorded;
  return llvm::json::Object{{"id", recorded.id},
                            {"new", recorded.isNew},
                            {"input", recorded.reduced.input},
                            {"ir", jsonText(recorded.reduced.input.ir)},
                            {"result", recorded.reduced.result},
                            {"error", jsonText(answer.error)}};
}

bool fromJSON(const llvm::json::Value& json, Answer& answer, llvm::json::Path path) {
  Recorded& recorded = answer.recorded;
  llvm::json::ObjectMapper fields(json, path);
  return fields && fields.map("id", recorded.id) && fields.map("new", recorded.isNew) &&
         fields.map("input", recorded.reduced.input) && fields.map("ir", recorded.reduced.input.ir) &&
         fields.map("result", recorded.reduced.result) && fields.map("error", answer.error);
}

/// Findings are read by people, and their commands are run by an llc whose default triple is another.
Reproducer spelledOut(Reproducer input, const Compiler& compiler) {
  input.ir = compiler.readable({"the input", input.ir}).bytes;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      parseModule({"the input", input.ir}, input.flags, context, compiler.release());
  takeProcessorFromTriple(input.flags, module->getTargetTriple().str());
  input.flags.set("mtriple", tripleOf(input.flags, module->getTargetTriple().str()));
  if (isBitcode(input.ir))
    input.ir = spellForRelease(printModule(*module), compiler.release());
  else if (compiler.release() <= linkedRelease)
    input.ir = translateIr(input.ir, compiler.release()).text;
  return input;
}

Result confirm(const Reproducer& input, const Compiler& compiler, const RecordOptions& options) {
  CheckOptions check = options.check;
  if (options.witness)
    check.firstInputs.push_back(*options.witness);
  Trial trial(input, compiler, "the input");
  return trial.compiled().check(trial.function(), check);
}

/// In a module that fails for another function's sake, the function is judged alone.
Fault faultOf(const Reproducer& input, const Compiler& compiler, const RecordOptions& options) {
  Fault whole{input, confirm(input, compiler, options)};
  if (whole.result.verdict != Verdict::Crash && whole.result.verdict != Verdict::Rejected)
    return whole;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      parseModule({"the input", input.ir}, input.flags, context, compiler.release());
  const llvm::Function* function = module->getFunction(input.function);
  if (!function)
    return whole;
  Reproducer alone = input;
  alone.ir = printPortable(*extractFunction(*function), compiler.release());
  Result result = confirm(alone, compiler, options);
  return isFault(result.verdict) ? Fault{alone, result} : whole;
}

void complete(Finding& finding, const Compiler& compiler, const RecordOptions& options) {
  Trial trial(finding.reduced, compiler);
  finding.listing = trial.compiled().listing(trial.function());
  finding.assembly =
      finding.reduced.flags.value("filetype") == "obj" ? finding.listing : trial.compilation().output;
  // These steps run other passes and other compilers, and the finding is worth having without them.
  const Fault fault{finding.reduced, finding.result};
  addIfPossible(finding.blame, [&] { refineBlame(fault, compiler, finding.blame); });
  addIfPossible(finding.blame, [&] { surveyConfigurations(fault, compiler, finding.blame); });
  if (finding.result.counterexample) {
    Replay replay = trial.rerun(finding.result);
    blameInstructions(replay, finding.blame);
    constexpr size_t longestTrace = 2000;
    finding.sourceTrace = llvm::ArrayRef(replay.sourceTrace).take_front(longestTrace);
    finding.machineTrace = llvm::ArrayRef(replay.targetTrace).take_front(longestTrace);
  }

  std::vector<Compiler> others = installedCompilers();
  others.emplace_back();
  std::vector<Compiler> distinct = options.others;
  for (const Compiler& other : others) {
    auto isSame = [&](const Compiler& known) { return known.version() == other.version(); };
    if (!isSame(compiler) && llvm::none_of(distinct, isSame))
      distinct.push_back(other);
  }
  // Old releases hang on some inputs, and each would otherwise get a minute to do so.
  constexpr double secondsForFuzzedFunction = 2;
  if (options.byFuzzer)
    for (Compiler& other : distinct)
      other.setTimeLimit(secondsForFuzzedFunction);
  surveyReleases(fault, compiler, distinct, finding.blame);
}

Recorded record(const FindingStore& store, const Reproducer& input, const Compiler& compiler,
                const RecordOptions& options) {
  Fault fault = faultOf(input, compiler, options);
  if (!isFault(fault.result.verdict))
    return {};
  Fault reduced = options.seconds > 0 ? reduce(fault, compiler, options.seconds) : fault;
  Blame blame;
  blamePass(reduced, compiler, blame);
  RootCause cause = rootCauseOf(reduced, blame.pass, compiler);

  Recorded recorded{.id = cause.id(), .reduced = reduced};
  if (!store.has(recorded.id)) {
    Finding finding{.id = recorded.id,
                    .key = cause.key(),
                    .title = cause.title(),
                    .byFuzzer = options.byFuzzer,
                    .firstSeen = std::time(nullptr),
                    .llc = compiler.command(),
                    .llvm = compiler.version(),
                    .original = input,
                    .reduced = reduced.input,
                    .result = reduced.result,
                    .blame = blame};
    complete(finding, compiler, options);
    recorded.isNew = store.insert(finding);
  }
  store.countSightings(recorded.id);
  return recorded;
}

} // namespace

std::optional<Recorded> recordFault(const FindingStore& store, const Reproducer& input,
                                    const Compiler& compiler, const RecordOptions& options) {
  auto job = [&] {
    try {
      return printJson(Answer{record(store, spelledOut(input, compiler), compiler, options)});
    } catch (const InputError& error) {
      return printJson(Answer{.error = error.what()});
    }
  };
  ChildResult child = runIsolated(job, {.seconds = 2 * options.seconds + 3 * options.check.seconds + 120});
  if (child.ending != Ending::Returned && options.seconds > 0) {
    // A finding that is large is better than one that is lost.
    RecordOptions unreduced = options;
    unreduced.seconds = 0;
    return recordFault(store, input, compiler, unreduced);
  }
  if (child.ending != Ending::Returned)
    throw InputError("recording @" + input.function + " ended in " + describeEnding(child));
  auto answer = parseJson<Answer>(child.output, "a worker");
  if (!answer.error.empty())
    throw InputError(answer.error);
  if (answer.recorded.id.empty())
    return std::nullopt;
  answer.recorded.folder = store.folderOf(answer.recorded.id);
  return answer.recorded;
}

} // namespace wavecheck
