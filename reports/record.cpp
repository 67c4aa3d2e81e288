#include "reports/record.h"

#include "codegen/compile/kept_child.h"
#include "codegen/spelling/for_release.h"
#include "codegen/spelling/newer_ir.h"
#include "reports/blame.h"
#include "reports/causes/cause.h"
#include "reports/causes/symptom.h"
#include "reports/finding_json.h"
#include "reports/finding_key.h"
#include "reports/pass_names.h"
#include "reports/reduce/reduce.h"
#include "reports/reduce/zeros.h"
#include "reports/title.h"
#include "reports/trial.h"
#include "support/shell.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <ctime>

namespace wavecheck {
namespace {

/// How many findings a fuzzer stores of a cause that is not known. Several let a reader check the grouping.
constexpr size_t mostFindingsOfNewCause = 3;

constexpr double secondsForSmallFunction = 2;

/// What the child process answers. With neither an id nor an error, the function does not fail.
struct Answer {
  Recorded recorded;
  std::string error;
};

llvm::json::Value toJSON(const Answer& answer) {
  const Recorded& recorded = answer.recorded;
  return llvm::json::Object{{"id", recorded.id},
                            {"cause", recorded.cause},
                            {"new", recorded.isNew},
                            {"unfinished", recorded.unfinished},
                            {"input", recorded.reduced.input},
                            {"ir", jsonText(recorded.reduced.input.ir)},
                            {"result", recorded.reduced.result},
                            {"error", jsonText(answer.error)}};
}

bool fromJSON(const llvm::json::Value& json, Answer& answer, llvm::json::Path path) {
  Recorded& recorded = answer.recorded;
  llvm::json::ObjectMapper fields(json, path);
  return fields && fields.map("id", recorded.id) && fields.map("cause", recorded.cause) &&
         fields.map("new", recorded.isNew) && fields.map("unfinished", recorded.unfinished) &&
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
  const Result result = trial.compiled().check(trial.function(), check);
  return withoutZeros(trial, result).value_or(Replay{result}).result;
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

void complete(Finding& finding, const Compiler& compiler, const RecordOptions& options, bool isNewCause) {
  Trial trial(finding.reduced, compiler);
  finding.listing = trial.compiled().listing(trial.function());
  finding.assembly =
      finding.reduced.flags.value("filetype") == "obj" ? finding.listing : trial.compilation().output;
  const Fault fault{finding.reduced, finding.result};
  finding.blame.pass = passFlag(finding.blame.pass);
  // The surveys take longer than all the rest, and tell a fuzzer nothing new about a cause.
  const bool surveys = !options.byFuzzer || isNewCause;
  if (surveys)
    addIfPossible(finding.blame, [&] { surveyConfigurations(fault, compiler, finding.blame); });
  if (finding.result.counterexample) {
    Replay replay = trial.rerun(finding.result);
    blameInstructions(replay, finding.blame);
    if (replay.result.counterexample)
      finding.result.counterexample->excerpt = replay.result.counterexample->excerpt;
    constexpr size_t longestTrace = 2000;
    finding.sourceTrace = llvm::ArrayRef(replay.sourceTrace).take_front(longestTrace);
    finding.machineTrace = llvm::ArrayRef(replay.targetTrace).take_front(longestTrace);
  }
  finding.title = titleOf(finding);

  std::vector<Compiler> others;
  if (surveys) {
    // A campaign asks only whether a fault is recent, and whether it has been mended.
    others = options.byFuzzer ? installedCompilers(compiler.release() - 1) : installedCompilers();
    others.emplace_back();
  }
  std::vector<Compiler> distinct = options.others;
  for (const Compiler& other : others) {
    auto isSame = [&](const Compiler& known) { return known.version() == other.version(); };
    if (!isSame(compiler) && llvm::none_of(distinct, isSame))
      distinct.push_back(other);
  }
  // Old releases hang on some inputs, and each would otherwise get a minute to do so.
  if (options.byFuzzer || finding.unfinished.empty())
    for (Compiler& other : distinct)
      other.setTimeLimit(secondsForSmallFunction);
  surveyReleases(fault, compiler, distinct, finding.blame);
  if (!surveys)
    finding.blame.configurations = {observationOf(fault, compiler)};
}

/// Whether two faults with one key can be taken to have one cause. The key says too little of the others.
bool keyTellsCause(const Result& result) {
  return llvm::is_contained({"value", "nan", "zero-sign", "crash"}, symptomKind(result));
}

/// The work of the child process.
class Recorder {
public:
  Recorder(const FindingStore& store, const Reproducer& input, const Compiler& compiler,
           const RecordOptions& options)
      : store_(store), input_(spelledOut(input, compiler)), compiler_(compiler), options_(options) {}

  /// Each smaller fault is written to `progress`.
  Recorded reduceAndFile(const Descriptor& progress) {
    const KeptChild child;
    const double start = KeptChild::seconds();
    const Fault fault = faultOf(input_, compiler_, options_);
    if (!isFault(fault.result.verdict))
      return {};
    // An edit, or another processor, may make the compiler hang, and each would get a minute to do so.
    if (!options_.byFuzzer && fault.result.verdict != Verdict::Crash)
      compiler_.setTimeLimit(secondsForSmallFunction + 3 * (KeptChild::seconds() - start));
    if (isCounted(fault, /*isReduced=*/false))
      return count(fault);
    const ReductionHooks hooks{.improved =
                                   [&](const Fault& smaller) {
                                     progress.take();
                                     progress.write(printJson(Answer{{.reduced = smaller}}));
                                   },
                               .isEnough = [&](const Fault& smaller) { return isCounted(smaller, true); }};
    const std::optional<Reduction> shorter = options_.byFuzzer ? reducedWithLinked(fault) : std::nullopt;
    if (shorter && isCounted(*shorter, shorter->isMinimal))
      return count(*shorter);
    const Reduction reduced = reduce(shorter ? *shorter : fault, compiler_, options_.seconds, hooks);
    if (reduced.wasEnough || isCounted(reduced, reduced.isMinimal))
      return count(reduced);
    return file(reduced, reduced.ranOutOfTime ? "the time for reducing ran out" : "", reduced.isMinimal);
  }

  Recorded fileAsItIs(const std::optional<Fault>& reached, const std::string& unfinished) {
    const Fault fault = reached ? *reached : faultOf(input_, compiler_, options_);
    return isFault(fault.result.verdict) ? file(fault, unfinished, /*isMinimal=*/false) : Recorded();
  }

private:
  /// Starting an llc for each edit takes many times as long. So a fault that the linked LLVM shares is
  /// reduced there first, and the result kept if the llc still gets it wrong.
  std::optional<Reduction> reducedWithLinked(const Fault& fault) const {
    const std::optional<Fault> shared = inLinkedRelease(fault, compiler_);
    if (!shared)
      return std::nullopt;
    Compiler linked;
    linked.setTimeLimit(secondsForSmallFunction);
    const Reduction reduced =
        reduce(*shared, linked, options_.seconds, {.isEnough = [](const Fault&) { return true; }});
    Reproducer input = reduced.input;
    input.ir = spellForRelease(input.ir, compiler_.release());
    const std::optional<Fault> same = sameFault(reduced, input, compiler_);
    return same ? std::optional(Reduction{*same, reduced.ranOutOfTime, reduced.isMinimal}) : std::nullopt;
  }

  /// Whether a fuzzer's failure has a known cause of which the store has a finding already.
  bool isCounted(const Fault& fault, bool isReduced) {
    const KnownCause* known = options_.byFuzzer ? recogniseQuickly(fault, compiler_, isReduced) : nullptr;
    return known && hasEnoughOf(known->name);
  }

  bool hasEnoughOf(const std::string& cause) {
    const std::vector<std::string> ids = store_.findingsOf(cause);
    if (!options_.byFuzzer || ids.size() < (findKnownCause(cause) ? 1 : mostFindingsOfNewCause))
      return false;
    recorded_ = {.id = ids.front(), .cause = cause};
    return true;
  }

  Recorded count(const Fault& reduced) {
    store_.countSightings(recorded_.id);
    recorded_.reduced = reduced;
    return recorded_;
  }

  std::optional<Finding> stored(const std::string& id) const try {
    return store_.has(id) ? std::optional(loadFinding(store_.folderOf(id))) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }

  Recorded file(const Fault& reduced, const std::string& unfinished, bool isMinimal) {
    compiler_.warmUp(reduced.input.flags);
    Blame blame;
    blamePass(reduced, compiler_, blame);
    FindingKey key = keyOf(reduced, blame.pass, compiler_);
    std::optional<Finding> earlier = stored(key.id());
    const bool isSame = earlier && (keyTellsCause(reduced.result) || earlier->cause == earlier->id);
    const Cause cause = isSame ? Cause{earlier->cause} : causeOf(reduced, blame, compiler_, isMinimal);
    if (earlier && earlier->cause != cause.name) {
      key.cause = cause.name;
      earlier = stored(key.id());
    }
    recorded_ = {.id = key.id(), .cause = cause.name, .unfinished = unfinished};
    if (earlier || hasEnoughOf(cause.name))
      return count(reduced);

    Finding finding{.id = key.id(),
                    .key = key.text(),
                    .cause = cause.name,
                    .signature = cause.signature,
                    .unfinished = unfinished,
                    .byFuzzer = options_.byFuzzer,
                    .firstSeen = std::time(nullptr),
                    .llc = compiler_.command(),
                    .llvm = compiler_.version(),
                    .original = input_,
                    .reduced = reduced.input,
                    .result = reduced.result,
                    .blame = cause.refined.value_or(blame)};
    const bool isNewCause = !findKnownCause(cause.name) && store_.findingsOf(cause.name).empty();
    // This runs other passes, and the finding is worth having without it.
    if (!cause.refined && (!options_.byFuzzer || isNewCause || reduced.result.verdict == Verdict::Crash))
      addIfPossible(finding.blame, [&] { refineBlame(reduced, compiler_, finding.blame); });
    complete(finding, compiler_, options_, isNewCause);
    recorded_.isNew = store_.insert(finding);
    return count(reduced);
  }

  const FindingStore& store_;
  Reproducer input_;
  Compiler compiler_;
  const RecordOptions& options_;
  Recorded recorded_;
};

/// The smallest fault that a child wrote down before it ended.
std::optional<Fault> lastFaultIn(const Descriptor& progress) try {
  return parseJson<Answer>(progress.contents(), "a worker").recorded.reduced;
} catch (const InputError&) {
  return std::nullopt;
}

} // namespace

std::optional<Recorded> recordFault(const FindingStore& store, const Reproducer& input,
                                    const Compiler& compiler, const RecordOptions& options) {
  const auto inChild = [&](llvm::function_ref<Recorded(Recorder&)> work) {
    const auto job = [&] {
      try {
        Recorder recorder(store, input, compiler, options);
        return printJson(Answer{work(recorder)});
      } catch (const InputError& error) {
        return printJson(Answer{.error = error.what()});
      }
    };
    return runIsolated(job, {.seconds = 2 * options.seconds + 3 * options.check.seconds + 120});
  };
  const Descriptor progress = Descriptor::inMemory();
  ChildResult child = inChild([&](Recorder& recorder) { return recorder.reduceAndFile(progress); });
  if (child.ending != Ending::Returned) {
    // A finding that is large is better than one that is lost.
    const llvm::StringRef lastWords = llvm::StringRef(child.errors).trim().split('\n').first;
    const std::string unfinished = "reducing ended early, in " + describeEnding(child) +
                                   (lastWords.empty() ? "" : ": " + printable(lastWords));
    child =
        inChild([&](Recorder& recorder) { return recorder.fileAsItIs(lastFaultIn(progress), unfinished); });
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
