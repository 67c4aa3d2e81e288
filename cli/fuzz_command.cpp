#include "cli/arguments.h"
#include "cli/finding_text.h"
#include "codegen/compile/program.h"
#include "fuzzers/campaign/findings.h"
#include "fuzzers/campaign/slurm.h"
#include "fuzzers/ir_text.h"
#include "reports/causes/known.h"
#include "support/files.h"
#include "support/shell.h"
#include "verify/driver/row.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Process.h>

namespace wavecheck {
namespace {

namespace json = llvm::json;
using Baseline = std::set<std::string>;

constexpr double secondsBetweenLogLines = 60;
constexpr uint64_t mostSlurmTasks = 100'000;

constexpr std::string_view details = R"(
Generates and mutates small functions and whole programs, and checks each. It varies the processor, the
selector, the -O level and other flags, unless you fix them. Failures are reduced, stored in DIR
and grouped by cause. Each PATH is a file or folder of further starting functions.

Stop with Ctrl-C, and resume with the same DIR. Several machines may share DIR at once.
)";

/// The options that mean the same to each task of a job array.
constexpr std::string_view passedToTasks[] = {
    "time",   "functions",    "llc",      "against",     "compile-timeout", "timeout",
    "inputs", "solver-share", "programs", "no-feedback", "no-reduce",       "json"};

/// A file that was named must be readable. In a folder, such as LLVM's tests, some never are.
std::vector<std::string> readSeeds(const Arguments& arguments) {
  std::vector<std::string> seeds;
  size_t unreadable = 0;
  size_t unsuitable = 0;
  const Compiler compiler = arguments.compiler();
  for (const std::string& path : findInputs(arguments.operands())) {
    try {
      llvm::LLVMContext context;
      const std::unique_ptr<llvm::Module> module =
          parseModule(compiler.readable({path, readFile(path)}), {}, context);
      const std::vector<std::string> found = seedsFrom(*module);
      unsuitable += llvm::range_size(module->getFunctionDefs()) - found.size();
      llvm::append_range(seeds, found);
    } catch (const InputError&) {
      if (llvm::is_contained(arguments.operands(), path))
        throw;
      ++unreadable;
    }
  }
  if (unreadable + unsuitable > 0)
    note(llvm::formatv("starting from {0} of your functions; left out {1} that are too large or cannot be "
                       "copied, and {2} "
                       "files that are not valid IR",
                       seeds.size(), unsuitable, unreadable)
             .str());
  llvm::append_range(seeds, builtInSeeds());
  return seeds;
}

CampaignOptions campaignOptions(const Arguments& arguments) {
  CampaignOptions options{.folder = arguments.required("dir"), .compiler = arguments.compiler()};
  options.flags = arguments.compileFlags(options.compiler);
  options.seconds = arguments.seconds("time", 0);
  options.functions = arguments.number("functions", 0);
  options.workers = arguments.jobs();
  options.seed = arguments.number("seed", llvm::sys::Process::GetRandomNumber());
  options.reduce = !arguments.has("no-reduce");
  options.feedback = !arguments.has("no-feedback");
  options.solverShare = static_cast<double>(arguments.number("solver-share", 4)) / 100;
  if (options.solverShare > 0.9)
    throw InputError("--solver-share must be a percentage from 0 to 90");
  options.programShare = static_cast<double>(arguments.number("programs", 60)) / 100;
  if (options.programShare > 0.95)
    throw InputError("--programs must be a percentage from 0 to 95");
  options.solverSeconds = arguments.seconds("timeout", options.solverSeconds);
  options.examine.check.inputs = arguments.number("inputs", options.examine.check.inputs);
  options.examine.compileSeconds = arguments.seconds("compile-timeout", options.examine.compileSeconds);
  options.compiler.setTimeLimit(options.examine.compileSeconds);
  if (arguments.has("against"))
    options.examine.rival = Compiler(arguments.value("against"));
  options.seeds = readSeeds(arguments);
  return options;
}

const std::string& groupOf(const CampaignFinding& finding) {
  return finding.cause.empty() ? finding.id : finding.cause;
}

/// A finding that the baseline names stands for all those with its cause.
void addCausesOfIds(Baseline& baseline, const std::vector<CampaignFinding>& findings) {
  for (const CampaignFinding& finding : findings)
    if (baseline.contains(finding.id))
      baseline.insert(groupOf(finding));
  for (const KnownCause& known : knownCauses())
    if (baseline.contains(known.finding))
      baseline.insert(known.name);
}

/// Announces causes as they come, under a status line that is redrawn on a terminal and rare in a log.
class Display {
public:
  void operator()(const CampaignStatus& status) {
    clear();
    for (const CampaignFinding& finding : status.findings)
      if (announced_.insert(groupOf(finding)).second && started_)
        llvm::errs() << (findKnownCause(finding.cause) ? "known " : "new ") << finding.verdict << ": "
                     << printable(finding.summary) << '\n';
    started_ = true;
    if (!onTerminal_ && status.seconds < logged_ + secondsBetweenLogLines)
      return;
    logged_ = status.seconds;
    const std::string line = llvm::formatv(
        "{0:f0} s: {1} functions ({2:f0}/s), {3} features, corpus {4}, {5} findings", status.seconds,
        status.functions, static_cast<double>(status.functions) / status.seconds, status.features,
        status.corpus, status.findings.size());
    llvm::errs() << line << (onTerminal_ ? "" : "\n");
  }

  void clear() const { llvm::errs() << (onTerminal_ ? "\r\x1b[K" : ""); }

private:
  bool onTerminal_ = llvm::errs().is_displayed();
  bool started_ = false;
  double logged_ = 0;
  std::set<std::string> announced_;
};

json::Object sharesOf(const CampaignStatus& status) {
  json::Object shares;
  for (const auto& [name, share] : llvm::zip(activityNames, status.shares))
    shares[name] = share;
  return shares;
}

void printShares(const CampaignStatus& status) {
  llvm::ListSeparator comma;
  llvm::outs() << status.programs << " of the functions were whole programs; processor time: ";
  for (const auto& [name, share] : llvm::zip(activityNames, status.shares))
    llvm::outs() << comma << llvm::formatv("{0:P0} {1}", share, name);
  llvm::outs() << '\n';
}

void printJson(const CampaignStatus& status, const Baseline& baseline) {
  json::Object verdicts;
  for (const auto& [verdict, count] : status.verdicts)
    verdicts[llvm::StringRef(nameOf(verdict))] = count;
  json::Array findings;
  for (const CampaignFinding& finding : status.findings) {
    json::Object object{{"id", finding.id},
                        {"verdict", finding.verdict},
                        {"path", json::fixUTF8(finding.path)},
                        {"summary", json::fixUTF8(finding.summary)},
                        {"in_baseline", baseline.contains(groupOf(finding))}};
    addCause(object, finding.cause);
    findings.push_back(std::move(object));
  }
  llvm::outs() << json::Value(json::Object{{"functions", status.functions},
                                           {"programs", status.programs},
                                           {"shares", sharesOf(status)},
                                           {"seconds", status.seconds},
                                           {"cpu_seconds", status.processorSeconds},
                                           {"verdicts", std::move(verdicts)},
                                           {"features", status.features},
                                           {"corpus", status.corpus},
                                           {"solver_runs", status.solverRuns},
                                           {"reductions", status.reductions},
                                           {"pending", status.pending},
                                           {"internal_errors", status.checkerFailures},
                                           {"restarts", status.restarts},
                                           {"findings", std::move(findings)}})
               << '\n';
}

void printSummary(const CampaignStatus& status, const Baseline& baseline) {
  llvm::raw_ostream& out = llvm::outs();
  // What is new comes last, where it stays in view.
  std::map<std::pair<bool, std::string>, std::vector<const CampaignFinding*>> groups;
  for (const CampaignFinding& finding : status.findings)
    groups[{!findKnownCause(finding.cause) && !baseline.contains(groupOf(finding)), groupOf(finding)}]
        .push_back(&finding);
  size_t causes = 0, newCauses = 0;
  for (const auto& [group, findings] : groups) {
    const CampaignFinding& first = *findings[0];
    out << llvm::formatv("{0,-11}{1}{2}\n", first.verdict, printable(first.summary),
                         baseline.contains(group.second) ? " (in the baseline)" : "");
    if (!first.cause.empty()) {
      out.indent(11) << describeCause(first.cause) << '\n';
      ++causes;
      newCauses += group.first;
    }
    for (const CampaignFinding* finding : findings)
      out.indent(11) << printable(finding->path) << '\n';
  }
  std::vector<std::string> counts;
  counts.reserve(status.verdicts.size());
  for (const auto& [verdict, count] : status.verdicts)
    counts.push_back(std::to_string(count) + " " + std::string(nameOf(verdict)));
  out << llvm::formatv("{0} functions in {1:f0} s of processor time{2}{3}\n", status.functions,
                       status.processorSeconds, counts.empty() ? "" : ": ", llvm::join(counts, ", "))
      << llvm::formatv("{0} findings of {1} causes ({2} new), {3} features, {4} functions in the corpus\n",
                       status.findings.size(), causes, newCauses, status.features, status.corpus);
  if (status.pending > 0)
    out << status.pending << " failing functions wait in pending/ for the next run to reduce them\n";
  printShares(status);
  if (status.checkerFailures > 0)
    out << "wavecheck itself failed on " << status.checkerFailures << " functions; see samples/\n";
}

int minimize(const Arguments& arguments) {
  const std::string path = arguments.required("dir");
  if (!CampaignFolder::isAt(path))
    throw InputError(path + ": not a campaign's folder");
  const CampaignFolder folder(path);
  const size_t before = folder.list(CampaignFolder::Shelf::Corpus).size();
  const size_t after = folder.minimizeCorpus();
  if (arguments.json())
    llvm::outs() << json::Value(json::Object{{"before", before}, {"corpus", after}}) << '\n';
  else
    llvm::outs() << "kept " << after << " of " << before << " functions, and all their features\n";
  return exitNothingWrong;
}

int submitToSlurm(const Arguments& arguments, const CampaignOptions& options) {
  const uint64_t tasks = arguments.number("slurm", 0);
  if (tasks == 0 || tasks > mostSlurmTasks)
    throw InputError("--slurm must be a number of tasks from 1 to " + std::to_string(mostSlurmTasks));
  if (arguments.has("baseline"))
    throw InputError("--slurm does not wait for the result, so it cannot be used with --baseline");
  checkConfiguration(options);
  llvm::SmallString<128> folder(CampaignFolder(options.folder).path());
  if (const std::error_code error = llvm::sys::fs::make_absolute(folder))
    throw InputError(options.folder + ": " + error.message());

  JobArray array{.folder = folder.str().str(),
                 .tasks = static_cast<unsigned>(tasks),
                 .coresForEach = arguments.has("jobs") ? options.workers : 1,
                 .seconds = options.seconds,
                 .seed = options.seed};
  array.command = {llvm::sys::fs::getMainExecutable("wavecheck", nullptr), "fuzz", "--dir=" + array.folder,
                   "-j" + std::to_string(array.coresForEach)};
  for (const std::string_view option : passedToTasks)
    if (const std::string value = arguments.value(option); arguments.has(option))
      array.command.push_back("--" + std::string(option) + (value.empty() ? "" : "=" + value));
  llvm::append_range(array.command, options.flags.words());
  llvm::append_range(array.command, arguments.operands());

  const std::string job = submit(array);
  if (arguments.json())
    llvm::outs() << json::Value(json::Object{{"job", job}, {"tasks", tasks}}) << '\n';
  else
    llvm::outs() << "submitted job array " << job << " of " << tasks << " tasks; logs go to "
                 << printable(array.folder) << "/slurm\n";
  return exitNothingWrong;
}

int fuzz(const Arguments& arguments) {
  if (arguments.has("minimize"))
    return minimize(arguments);
  const CampaignOptions options = campaignOptions(arguments);
  if (arguments.has("slurm"))
    return submitToSlurm(arguments, options);
  Baseline baseline = arguments.has("baseline") ? readBaseline(arguments.value("baseline")) : Baseline();
  if (bool isDamaged = false; llvm::sys::fs::is_directory(options.folder))
    loadFindings({options.folder}, isDamaged);

  Display display;
  const CampaignStatus status = runCampaign(options, std::ref(display));
  display.clear();
  addCausesOfIds(baseline, status.findings);
  arguments.json() ? printJson(status, baseline) : printSummary(status, baseline);
  if (!status.error.empty())
    throw InputError(status.error);
  const auto isJudged = [](const auto& entry) {
    return entry.first <= Verdict::Tested || isFault(entry.first);
  };
  if (status.functions > 0 && llvm::none_of(status.verdicts, isJudged))
    throw InputError("nothing could be checked: none of " + std::to_string(status.functions) +
                     " functions got code from " + options.compiler.command() + " that could be judged");
  const bool knownPass = arguments.has("baseline") && !arguments.has("fail-on-known");
  const auto fails = [&](const CampaignFinding& finding) {
    return finding.verdict != "difference" && !baseline.contains(finding.cause) &&
           !(knownPass && findKnownCause(finding.cause));
  };
  return llvm::any_of(status.findings, fails) ? exitFaultFound : exitNothingWrong;
}

} // namespace

Command fuzzCommand() {
  return {.name = "fuzz",
          .usage = "[llc flags] --dir=DIR [--time=SECONDS] [PATH...]",
          .summary = "Search for miscompiles and crashes",
          .details = details,
          .options = {{"dir", "DIR", "The campaign's folder, which is made or resumed"},
                      {"time", "SECONDS", "Stop after this long (default: at Ctrl-C)"},
                      {"functions", "N", "Stop after about N functions"},
                      {"seed", "N", "Seed the random choices (default: a random seed)"},
                      llcOption,
                      {"against", "PATH", "Compare with this llc where the IR is unsupported"},
                      {"compile-timeout", "SECONDS", "Call a longer compilation a hang (default: 2)"},
                      {"programs", "PERCENT", "The share of the search for whole programs (default: 60)"},
                      {"inputs", "N", "Test N inputs for each function (default: 16384)"},
                      {"solver-share", "PERCENT", "The share of time for the solver (default: 4)"},
                      {"no-feedback", "",
                       "Learn nothing from the functions checked, to measure what feedback gains"},
                      {"no-reduce", "", "Leave failing functions in pending/ for a later run"},
                      {"baseline", "PATH",
                       "Exit with 1 only for causes that are not known, and not in this file or campaign"},
                      {"fail-on-known", "", "With --baseline, also for known causes that it lacks"},
                      {"minimize", "", "Only remove the corpus's redundant functions"},
                      {"slurm", "N", "Submit a Slurm job array of N such campaigns that share DIR"}},
          .run = fuzz};
}

} // namespace wavecheck
