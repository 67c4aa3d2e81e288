#include "fuzzers/examine.h"

#include "codegen/compile/linked_backend.h"
#include "codegen/spelling/newer_ir.h"
#include "fuzzers/difference.h"
#include "fuzzers/ir_text.h"
#include "process/child.h"
#include "process/descriptor.h"
#include "verify/driver/check.h"
#include "verify/static/fault.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Signals.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <csignal>

namespace wavecheck {

namespace json = llvm::json;

// A child reports each result as a line of JSON. These two are found by argument-dependent lookup.
static json::Value toJSON(const Examined& examined) {
  return json::Object{{"function", examined.function},
                      {"verdict", llvm::StringRef(nameOf(examined.verdict))},
                      {"reason", json::fixUTF8(examined.reason)},
                      {"hazard", examined.hazard},
                      {"difference", json::fixUTF8(examined.difference)},
                      {"size", examined.machineInstructions},
                      {"inputs", examined.inputs},
                      {"seconds", examined.seconds},
                      {"features", examined.features},
                      {"mnemonics", examined.mnemonics}};
}

static bool fromJSON(const json::Value& value, Examined& examined, json::Path path) {
  json::ObjectMapper object(value, path);
  std::string verdict;
  int size = 0;
  std::vector<int> features;
  if (!object || !object.map("function", examined.function) || !object.map("verdict", verdict) ||
      !object.map("reason", examined.reason) || !object.map("hazard", examined.hazard) ||
      !object.map("difference", examined.difference) || !object.map("size", size) ||
      !object.map("inputs", examined.inputs) || !object.map("seconds", examined.seconds) ||
      !object.map("features", features) || !object.map("mnemonics", examined.mnemonics))
    return false;
  examined.verdict = verdictNamed(verdict).value_or(Verdict::Unsupported);
  examined.machineInstructions = size;
  examined.features.assign(features.begin(), features.end());
  return true;
}

namespace {

/// A check that overruns its own limit by this much has hung.
constexpr double checkGraceSeconds = 5;

/// What a child got done before it ended.
struct Progress {
  std::vector<Examined> results;
  std::optional<std::string> checking; ///< The function in hand, once the compiler has finished.
};

Progress readProgress(llvm::StringRef lines) {
  Progress progress;
  for (llvm::StringRef line : llvm::split(lines, '\n')) {
    if (line.consume_front("@"))
      progress.checking = line.str();
    else if (std::optional<Examined> examined = llvm::expectedToOptional(json::parse<Examined>(line)))
      progress.results.push_back(std::move(*examined));
  }
  return progress;
}

/// The function that a compiler's last words name, or nothing.
std::string culpritOf(const Compilation& failure, const std::vector<std::string>& names) {
  const llvm::StringRef text = failure.diagnostics;
  const auto named = llvm::find_if(names, [&](const std::string& name) {
    return name == failure.crashedFunction() || text.contains("(in function: " + name + ")") ||
           text.contains("in function " + name + " ");
  });
  return named == names.end() ? "" : *named;
}

Examined failedCompilation(const std::string& function, const Compilation& failure, const LlcFlags& flags) {
  // Under GlobalISel, SelectionDAG runs only on what was declined.
  const bool declined = flags.globalISel() && llvm::StringRef(failure.crashedPass()).contains("DAG->DAG");
  // Target intrinsics in users' seeds are often tried on a processor that lacks them.
  const bool crashed = failure.status == Compilation::Status::Crashed && !declined &&
                       !llvm::StringRef(failure.message).contains("Cannot select: intrinsic");
  return {.function = function,
          .verdict = crashed ? Verdict::Crash : Verdict::Rejected,
          .reason = failure.message};
}

/// Makes running out of time print the running pass and function, as a crash does. Else a hang would have to
/// be found by bisection, at the full time limit for each step.
void nameFunctionOnFailure() {
  llvm::EnablePrettyStackTrace();
  std::signal(SIGPROF, [](int signal) {
    llvm::sys::RunSignalHandlers(); // NOLINT(bugprone-signal-handler): LLVM's own handlers call it too.
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  });
}

/// Leaves these functions, in this order.
void keepOnly(llvm::Module& module, const std::vector<std::string>& names) {
  for (llvm::Function& function : llvm::make_early_inc_range(module))
    if (!function.isDeclaration() && function.use_empty() && !llvm::is_contained(names, function.getName()))
      function.eraseFromParent();
  for (const std::string& name : names)
    if (llvm::Function* function = module.getFunction(name))
      module.getFunctionList().splice(module.end(), module.getFunctionList(), function->getIterator());
}

} // namespace

Examiner::Examiner(Compiler compiler, ExamineOptions options)
    : compiler_(std::move(compiler)), options_(std::move(options)),
      backend_(std::make_unique<LinkedBackend>()),
      servant_([this](const std::string& request) { return examineInChild(request); },
               options_.modulesPerChild) {
  if (options_.followsEdges && compiler_.isLinked())
    edges_.emplace();
}

Examiner::~Examiner() = default;

Compilation Examiner::compile(const Compiler& compiler, const llvm::Module& module, LlcFlags flags) {
  // What GlobalISel cannot handle then costs one function, and not the module.
  if (flags.globalISel())
    flags.set("global-isel-abort", "2");
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  flags.set("asm-verbose", "0");
  if (compiler.isLinked() && LinkedBackend::takes(flags))
    return backend_->compile(*copy, flags);
  try {
    return compiler.compile(module, {"fuzzed", printPortable(*copy, compiler.release())}, flags);
  } catch (const FlagError&) {
    throw;
  } catch (const InputError& error) { // Syntax that an older release lacks.
    return {.status = Compilation::Status::Rejected, .message = error.what()};
  }
}

std::string Examiner::differenceFor(const llvm::Function& function, const Assembly& assembly,
                                    const LlcFlags& flags) {
  if (!hasOneRightAnswer(function))
    return "";
  const Target target = targetOf(function, flags, compiler_.release());
  const Compiler& rival = options_.rival ? *options_.rival : compiler_;
  const LlcFlags rivalFlags = options_.rival ? flags : contrastingFlags(flags, function, target);
  const std::unique_ptr<llvm::Module> alone = extractFunction(function);
  // In a child, because a crash here would be taken for the checker's.
  const ChildResult ending = runIsolated(
      [&]() -> std::string {
        const Compilation compiled = compile(rival, *alone, rivalFlags);
        if (!compiled.succeeded() || compiled.fellBack(function.getName()))
          return "";
        const Assembly other = readCode(compiled.output, "fuzzed");
        return findDifference({function, other, targetOf(function, rivalFlags, rival.release())},
                              {function, assembly, target}, options_.check);
      },
      {.seconds = checkGraceSeconds});
  if (ending.ending != Ending::Returned || ending.output.empty())
    return "";
  return rival.command() + " " + rivalFlags.text() + ": " + ending.output;
}

Compilation Examiner::examineHere(llvm::Module& module, const LlcFlags& flags,
                                  const std::function<void(const Examined&)>& report) {
  followRelease(module, compiler_.release());
  applyFlags(module, flags);
  Compilation compiled = compile(compiler_, module, flags);
  if (!compiled.succeeded())
    return compiled;
  std::optional<Assembly> assembly;
  std::optional<Target> target;
  llvm::Attribute describedProcessor;
  llvm::Attribute describedFeatures;
  for (const llvm::Function& function : module.getFunctionDefs()) {
    Examined examined{.function = function.getName().str()};
    if (starting_)
      starting_(examined.function);
    if (compiled.fellBack(examined.function)) {
      report({.function = examined.function, .verdict = Verdict::Rejected, .reason = "GlobalISel fell back"});
      continue;
    }
    try {
      if (!assembly)
        assembly = readCode(compiled.output, "fuzzed");
      const llvm::Attribute processor = function.getFnAttribute("target-cpu");
      const llvm::Attribute features = function.getFnAttribute("target-features");
      if (!target || processor != describedProcessor || features != describedFeatures)
        target = targetOf(function, flags, compiler_.release());
      describedProcessor = processor;
      describedFeatures = features;

      const double before = processorSeconds();
      Result result = checkFunction({function, *assembly, *target}, options_.check);
      examined.seconds = processorSeconds() - before;
      examined.verdict = result.verdict;
      examined.inputs = result.inputs;
      examined.hazard = ruleThatNamesBug(result);
      examined.reason = std::move(result.reason);
      if (const MachineFunction* code = assembly->find(examined.function)) {
        examined.machineInstructions = code->instructions.size();
        examined.features = featuresOf(function, *code, *target);
        examined.mnemonics = mnemonicsOf(*code);
      }
      if (examined.verdict == Verdict::Unsupported)
        examined.difference = differenceFor(function, *assembly, flags);
    } catch (const Unsupported& error) {
      examined.reason = error.what();
    }
    report(examined);
  }
  return compiled;
}

void Examiner::addEdges(const llvm::Function& function, const LlcFlags& flags,
                        std::vector<Feature>& features) {
  const std::unique_ptr<llvm::Module> alone = extractFunction(function);
  edges_->clear();
  compile(compiler_, *alone, flags);
  const std::vector<uint32_t> passed = edges_->unmarked();
  edges_->mark(passed);
  for (const uint32_t edge : passed)
    features.push_back(edge % featureSlots);
  llvm::sort(features);
  features.erase(llvm::unique(features), features.end());
}

/// The request is a line of names, and then a FuzzInput. The answer is empty, or says why compiling failed.
std::string Examiner::examineInChild(const std::string& request) {
  nameFunctionOnFailure();
  starting_ = [&](std::string_view function) {
    log_.write("@" + std::string(function) + "\n");
    limitTime(options_.check.seconds + 2 * checkGraceSeconds);
  };
  const auto [names, text] = llvm::StringRef(request).split('\n');
  const FuzzInput input = FuzzInput::read(text);
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = parseIfValid(input.ir, context);
  keepOnly(*module, llvm::cantFail(json::parse<std::vector<std::string>>(names)));
  if (edges_)
    edges_->clear();
  // Only where a module has passed a new edge is each function compiled again, to find out which one did.
  std::optional<std::vector<uint32_t>> newEdges;
  const Compilation compiled = examineHere(*module, input.flags, [&](Examined examined) {
    if (edges_ && !newEdges)
      newEdges = edges_->unmarked();
    if (newEdges && !newEdges->empty() && examined.passed())
      addEdges(*module->getFunction(examined.function), input.flags, examined.features);
    std::string line;
    llvm::raw_string_ostream(line) << toJSON(examined) << '\n';
    log_.write(line);
  });
  if (newEdges)
    edges_->mark(*newEdges);
  llvm::errs() << (compiled.succeeded() ? "" : compiled.diagnostics);
  return compiled.succeeded() ? "" : std::to_string(static_cast<int>(compiled.status)) + compiled.message;
}

void Examiner::examineSome(const FuzzInput& input, std::vector<std::string> names,
                           std::vector<Examined>& results) {
  if (names.empty())
    return;
  std::string request;
  llvm::raw_string_ostream(request) << json::Value(names) << '\n' << input.text();
  ChildResult ending =
      servant_.ask(request, {.seconds = options_.compileSeconds, .memoryBytes = uint64_t{4} << 30});

  Progress progress = readProgress(log_.take());
  if (progress.checking && ending.ending != Ending::Returned) {
    const llvm::StringRef lastWords = llvm::StringRef(ending.errors).trim().split('\n').first;
    progress.results.push_back({.function = *progress.checking,
                                .reason = describeEnding(ending) + ": " + lastWords.str(),
                                .checkerFailed = true});
  } else if (!progress.checking) {
    const bool timedOut = ending.ending == Ending::TimedOut;
    const Compilation failure =
        ending.ending == Ending::Returned && !ending.output.empty()
            ? Compilation{.status = static_cast<Compilation::Status>(ending.output[0] - '0'),
                          .message = ending.output.substr(1),
                          .diagnostics = ending.errors}
            : compilationFrom(std::move(ending));
    const std::string culprit = names.size() == 1 ? names[0] : culpritOf(failure, names);
    if (culprit.empty()) {
      const auto middle = names.begin() + static_cast<ptrdiff_t>(names.size() / 2);
      examineSome(input, {names.begin(), middle}, results);
      return examineSome(input, {middle, names.end()}, results);
    }
    // The time may have run out in an innocent function.
    if (timedOut && names.size() > 1)
      examineSome(input, {culprit}, progress.results);
    else
      progress.results.push_back(failedCompilation(culprit, failure, input.flags));
    // The functions before it got through, so they go last, where no further crash wastes the work on them.
    std::ranges::rotate(names, llvm::find(names, culprit));
  }
  const size_t before = names.size();
  for (Examined& examined : progress.results)
    if (std::erase(names, examined.function) > 0)
      results.push_back(std::move(examined));
  if (names.size() < before)
    examineSome(input, std::move(names), results);
}

std::vector<Examined> Examiner::examine(const llvm::Module& module, const LlcFlags& flags) {
  std::vector<std::string> names;
  for (const llvm::Function& function : module.getFunctionDefs())
    names.push_back(function.getName().str());
  std::vector<Examined> results;
  examineSome({flags, printModule(module)}, std::move(names), results);
  return results;
}

void Examiner::warmUp() {
  for (const char* selector : {"-global-isel=0", "-global-isel"}) {
    llvm::LLVMContext context;
    const std::unique_ptr<llvm::Module> module =
        parseIfValid("define i32 @f(i32 %a) {\n %r = add i32 %a, 1\n ret i32 %r\n}", context);
    examineHere(*module, LlcFlags({"-mcpu=gfx900", selector}), [](const Examined&) {});
  }
}

} // namespace wavecheck
