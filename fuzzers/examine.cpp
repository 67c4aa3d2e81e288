#include "fuzzers/examine.h"

#include "codegen/compile/linked_backend.h"
#include "codegen/compile/optimizer.h"
#include "codegen/compile/program.h"
#include "codegen/spelling/newer_ir.h"
#include "fuzzers/difference.h"
#include "fuzzers/ir_text.h"
#include "process/child.h"
#include "process/descriptor.h"
#include "verify/driver/check.h"
#include "verify/driver/ir_check.h"
#include "verify/driver/ir_units.h"
#include "verify/static/fault.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/Signals.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <csignal>
#include <set>
#include <sstream>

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
constexpr unsigned mostTimeouts = 3;

/// What a child got done before it ended.
struct RunProgress {
  std::vector<Examined> results;
  std::optional<std::string> checking; ///< The function in hand, once the compiler has finished.
  Examiner::Times times;
  std::optional<Usage> usage;
};

RunProgress readProgress(llvm::StringRef lines) {
  RunProgress progress;
  for (llvm::StringRef line : llvm::split(lines, '\n')) {
    if (line.consume_front("@"))
      progress.checking = line.str();
    else if (line.consume_front("="))
      std::istringstream(line.str()) >> progress.times.compiling >> progress.times.checking >>
          progress.usage.emplace().user >> progress.usage->system;
    else if (std::optional<Examined> examined = llvm::expectedToOptional(json::parse<Examined>(line)))
      progress.results.push_back(std::move(*examined));
  }
  return progress;
}

/// The function that a compiler's last words name, or whose callee they name; or nothing.
std::string culpritOf(const Compilation& failure, const std::vector<std::string>& names) {
  const llvm::StringRef text = failure.diagnostics;
  const std::string crashed = failure.crashedFunction();
  const auto named = llvm::find_if(names, [&](const std::string& name) {
    return name == llvm::StringRef(crashed).split('.').first ||
           text.contains("(in function: " + name + ")") || text.contains("in function " + name + " ") ||
           text.contains("in function " + name + ".");
  });
  return named == names.end() ? "" : *named;
}

/// If the compiler went on after its errors and each names a function, the code of the others is good. Then
/// the compilation counts as a success, and the errors are returned by the function that is checked.
std::map<std::string, std::string> takeRefusals(Compilation& compiled, const llvm::Module& module) {
  if (compiled.succeeded() || compiled.output.empty())
    return {};
  std::map<std::string, std::string> refusals;
  for (const llvm::StringRef line : llvm::split(compiled.diagnostics, '\n')) {
    const llvm::StringRef message = line.split("error: ").second;
    const llvm::StringRef name = message.split("in function").second.ltrim(" ':").take_while(llvm::isAlnum);
    if (!message.empty() && !module.getFunction(name))
      return {};
    if (!message.empty())
      refusals.emplace(name, message.contains("): ") ? message.rsplit("): ").second : message);
  }
  compiled.status = Compilation().status;
  return refusals;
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

/// Leaves these functions, in this order, and what they need.
void keepInOrder(llvm::Module& module, const std::vector<std::string>& names) {
  std::vector<llvm::Function*> functions;
  for (const std::string& name : names) {
    functions.push_back(module.getFunction(name));
    module.getFunctionList().splice(module.end(), module.getFunctionList(), functions.back()->getIterator());
  }
  keepOnly(module, functions);
}

/// Adds the time that `work` takes outside the operating system to `account`.
template <typename Work>
auto timed(double& account, Work work) {
  const double before = Usage::soFar().user;
  auto result = work();
  account += Usage::soFar().user - before;
  return result;
}

/// Without their types.
std::set<std::string> kindsOfOperationIn(const llvm::Function& function) {
  std::set<std::string> kinds;
  for (const llvm::StringRef operation : operationsOf(function))
    kinds.insert(operation.take_front(operation.find('.', operation.starts_with("amdgcn.") ? 7 : 0)).str());
  return kinds;
}

} // namespace

Examiner::Examiner(Compiler compiler, ExamineOptions options)
    : compiler_(std::move(compiler)), options_(std::move(options)),
      backend_(std::make_unique<LinkedBackend>()),
      servant_([this](const std::string& request) { return examineInChild(request); },
               options_.modulesPerChild) {
  backend_->reportRemarks();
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
    return timed(times_.compiling, [&] { return backend_->compile(*copy, flags); });
  for (const char* word : remarkFlags)
    if (!flags.globalISel())
      flags.add(LlcFlags({word}).all()[0]);
  try {
    const InputFile input{"fuzzed", printPortable(*copy, compiler.release())};
    return timed(times_.compiling, [&] { return compiler.compile(module, input, flags); });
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
  if (namesIrPasses(flags))
    return examinePasses(module, flags, report);
  followRelease(module, compiler_.release());
  applyFlags(module, flags);
  Compilation compiled = compile(compiler_, module, flags);
  const Remarks remarks = takeRemarks(compiled.diagnostics);
  const std::map<std::string, std::string> refusals = takeRefusals(compiled, module);
  if (!compiled.succeeded())
    return compiled;
  std::optional<Assembly> assembly;
  std::optional<Target> target;
  llvm::Attribute describedProcessor;
  llvm::Attribute describedFeatures;
  for (const llvm::Function& function : llvm::make_filter_range(module, isEntry)) {
    Examined examined{.function = function.getName().str()};
    if (starting_)
      starting_(examined.function);
    if (const auto refusal = refusals.find(examined.function); refusal != refusals.end()) {
      report({.function = examined.function, .verdict = Verdict::Rejected, .reason = refusal->second});
      continue;
    }
    if (flags.globalISel() && llvm::any_of(functionsOf(function), [&](const llvm::Function* each) {
          return compiled.fellBack(each->getName());
        })) {
      report({.function = examined.function, .verdict = Verdict::Rejected, .reason = "GlobalISel fell back"});
      continue;
    }
    try {
      if (!assembly)
        assembly = timed(times_.checking, [&] { return readCode(compiled.output, "fuzzed"); });
      const llvm::Attribute processor = function.getFnAttribute("target-cpu");
      const llvm::Attribute features = function.getFnAttribute("target-features");
      if (!target || processor != describedProcessor || features != describedFeatures)
        target = targetOf(function, flags, compiler_.release());
      describedProcessor = processor;
      describedFeatures = features;

      Result result = timed(examined.seconds,
                            [&] { return checkFunction({function, *assembly, *target}, options_.check); });
      times_.checking += examined.seconds;
      examined.verdict = result.verdict;
      examined.inputs = result.inputs;
      examined.hazard = ruleThatNamesBug(result);
      examined.reason = std::move(result.reason);
      for (const llvm::Function* each : functionsOf(function))
        if (const MachineFunction* code = assembly->find(each->getName()))
          examined.machineInstructions += code->instructions.size();
      examined.features = featuresOf(function, *assembly, remarks, *target);
      examined.mnemonics = mnemonicsOf(function, *assembly);
      if (examined.verdict == Verdict::Unsupported)
        examined.difference = differenceFor(function, *assembly, flags);
    } catch (const Unsupported& error) {
      examined.reason = error.what();
    } catch (const InputError& error) { // A compiler that has gone wrong may write what is not assembly.
      examined.reason = error.what();
    }
    report(examined);
  }
  return compiled;
}

Compilation Examiner::examinePasses(llvm::Module& module, const LlcFlags& flags,
                                    const std::function<void(const Examined&)>& report) {
  const Program program({"fuzzed", printPortable(module, compiler_.release())}, flags, compiler_);
  const Optimizer optimizer("", compiler_, options_.compileSeconds);
  const OptimizedProgram optimized =
      timed(times_.compiling, [&] { return OptimizedProgram(program, optimizer); });
  if (!optimized.compilation().succeeded())
    return optimized.compilation();
  for (const llvm::Function& original : llvm::make_filter_range(module, isEntry)) {
    Examined examined{.function = original.getName().str()};
    if (starting_)
      starting_(examined.function);
    try {
      const IrSubject subject = optimized.subject(*program.find(examined.function));
      const Result result = timed(times_.checking, [&] { return checkIrFunction(subject, options_.check); });
      examined.verdict = result.verdict;
      examined.reason = result.reason;
      examined.inputs = result.method == "unchanged" ? options_.check.inputs : result.inputs;
      if (examined.isFault())
        std::ranges::set_difference(kindsOfOperationIn(subject.after), kindsOfOperationIn(subject.before),
                                    std::back_inserter(examined.mnemonics));
    } catch (const Unsupported& error) {
      examined.reason = error.what();
    }
    report(examined);
  }
  return optimized.compilation();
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
  keepInOrder(*module, llvm::cantFail(json::parse<std::vector<std::string>>(names)));
  const llvm::SaveAndRestore usual(options_.check);
  llvm::to_integer(input.note("inputs"), options_.check.inputs);
  if (input.notes.contains("proof"))
    options_.check.prove = llvm::to_float(input.note("proof"), options_.check.seconds);
  times_ = {};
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
  const Usage usage = Usage::soFar();
  log_.write(llvm::formatv("={0:f6} {1:f6} {2:f6} {3:f6}\n", compiled.succeeded() ? times_.compiling : 0,
                           times_.checking, usage.user, usage.system)
                 .str());
  llvm::errs() << (compiled.succeeded() ? "" : compiled.diagnostics);
  return compiled.succeeded() ? "" : std::to_string(static_cast<int>(compiled.status)) + compiled.message;
}

void Examiner::examineSome(const FuzzInput& input, std::vector<std::string> names,
                           std::vector<Examined>& results) {
  if (names.empty() || (timeouts_ >= mostTimeouts && names.size() > 1))
    return;
  std::string request;
  llvm::raw_string_ostream(request) << json::Value(names) << '\n' << input.text();
  ChildResult ending =
      servant_.ask(request, {.seconds = options_.compileSeconds, .memoryBytes = uint64_t{4} << 30});

  RunProgress progress = readProgress(log_.take());
  times_.compiling += progress.times.compiling;
  times_.checking += progress.times.checking;
  usageOfChild_ = progress.usage.value_or(Usage());
  if (progress.checking && ending.ending != Ending::Returned) {
    const llvm::StringRef lastWords = llvm::StringRef(ending.errors).trim().split('\n').first;
    progress.results.push_back({.function = *progress.checking,
                                .reason = describeEnding(ending) + ": " + lastWords.str(),
                                .checkerFailed = true});
  } else if (!progress.checking) {
    const bool timedOut = ending.ending == Ending::TimedOut;
    timeouts_ += timedOut;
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

std::vector<Examined> Examiner::examine(const llvm::Module& module, const LlcFlags& flags,
                                        const Effort& effort) {
  std::vector<std::string> names;
  for (const llvm::Function& function : llvm::make_filter_range(module, isEntry))
    names.push_back(function.getName().str());
  std::vector<Examined> results;
  timeouts_ = 0;
  FuzzInput request{flags, printModule(module)};
  if (effort.inputs != 0)
    request.notes["inputs"] = std::to_string(effort.inputs);
  if (effort.proofSeconds > 0)
    request.notes["proof"] = std::to_string(effort.proofSeconds);
  examineSome(request, std::move(names), results);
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
