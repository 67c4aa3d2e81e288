#include "cli/arguments.h"
#include "cli/finding_text.h"
#include "cli/knowledge.h"
#include "cli/terminal.h"
#include "cli/units.h"
#include "codegen/spelling/for_release.h"
#include "process/pool.h"
#include "reports/causes/known.h"
#include "reports/draft.h"
#include "reports/finding_json.h"
#include "reports/page/pages.h"
#include "reports/record.h"
#include "reports/trial.h"
#include "support/files.h"
#include "support/shell.h"
#include "verify/driver/result_text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Format.h>

namespace wavecheck {
namespace {

/// What JSON output says of a finding; the rest is in its folder.
llvm::json::Object summaryOf(const Finding& finding) {
  llvm::json::Object object{{"id", finding.id},
                            {"path", jsonText(finding.folder)},
                            {"verdict", std::string(nameOf(finding.result.verdict))},
                            {"title", jsonText(finding.title)},
                            {"pass", jsonText(passName(finding.blame))},
                            {"count", finding.count},
                            {"status", describeStatus(finding)}};
  addText(object, "link", finding.mark.link);
  addText(object, "unfinished", finding.unfinished);
  addCause(object, finding.cause);
  return object;
}

void printJsonLine(llvm::json::Object object) {
  llvm::outs() << llvm::json::Value(std::move(object)) << '\n';
}

// reduce

struct Failure {
  const Unit* unit;
  Row row;
};

struct FailureCollector : UnitListener {

  void checked(const Unit& unit, Row row) override {
    ++counts[row.result.verdict];
    badInput = noteCheckerFailure(row) || badInput;
    if (isFault(row.result.verdict))
      failures.push_back({&unit, std::move(row)});
  }
  void refused(const Unit& unit, const std::string& cause, bool flagsAtFault) override {
    badInput = noteRefusal(unit, cause, flagsAtFault) || badInput;
  }

  std::vector<Failure> failures;
  std::map<Verdict, size_t> counts;
  bool badInput = false;
};

std::string describeRecorded(const Row& row, const Recorded& recorded, bool json) {
  Finding finding = loadFinding(recorded.folder);
  if (!recorded.unfinished.empty())
    note(row.file + ": @" + row.function + " may be larger than it need be: " + recorded.unfinished +
         (recorded.unfinished.ends_with("ran out") ? "; give a longer --time" : ""));
  if (json) {
    llvm::json::Object object = summaryOf(finding);
    object["file"] = jsonText(row.file);
    object["function"] = jsonText(row.function);
    object["new"] = recorded.isNew;
    return printJson(std::move(object)) + "\n";
  }
  std::string text = printable(row.file + " @" + row.function + ": " + finding.title) + "\n  " +
                     describeCause(finding.cause) + "\n";
  if (!recorded.isNew)
    return text + "  seen " + counted(finding.count, "time") + " (" + statusOf(finding) +
           "): " + printable(finding.folder) + "\n";
  const Result& result = finding.result;
  std::string details =
      finding.reduced.ir + "\n" +
      (result.counterexample ? describeWitness(*result.counterexample) : printable(result.reason) + "\n") +
      "\n" +
      tabulate({{"flags", finding.reduced.flags.text()},
                {"pass", passName(finding.blame)},
                {"saved", finding.folder}});
  return text + "\n" + indent(details, "  ") + "\n";
}

int reduceFailures(const Arguments& arguments) {
  FindingStore store(arguments.required("dir"));
  VerifyOptions verifying = verifyOptions(arguments);
  RecordOptions options{.seconds = arguments.seconds("time", RecordOptions().seconds),
                        .check = verifying.check};
  for (const std::string& llc : arguments.values("also-llc"))
    options.others.emplace_back(llc);
  UnitList list = listUnits(arguments, verifying.compiler);
  FailureCollector found;
  verifyUnits(list.units, verifying, found);
  bool badInput = list.missedFiles || found.badInput;
  if (found.failures.empty()) {
    if (!badInput && found.counts.empty())
      throw InputError("no such function is defined");
    if (!badInput)
      note("nothing to reduce in " + summarise(found.counts));
    return badInput ? exitBadInput : exitNothingWrong;
  }

  makeFolder(arguments.value("dir"));
  PoolWork work{.count = found.failures.size(), .limits = {.seconds = 0, .memoryBytes = 0}};
  work.run = [&](size_t item, const Send& send) {
    const auto& [unit, row] = found.failures[item];
    if (row.result.counterexample)
      options.witness = row.result.counterexample->witness;
    // A finding is IR and a command of llc's, whatever made the IR.
    Compiler llc = unit->backend(verifying.compiler).asLlc();
    std::string ir = unit->clang ? spellForRelease(unit->read(), llc.release()) : unit->read();
    std::optional<Recorded> recorded = recordFault(store, {ir, row.function, unit->flags}, llc, options);
    options.witness.reset();
    if (!recorded)
      throw InputError(row.file + ": @" + row.function + " did not fail a second time");
    send(describeRecorded(row, *recorded, arguments.json()));
  };
  work.received = [](size_t, const std::string& text) { (llvm::outs() << text).flush(); };
  work.failed = [&](size_t item, const ChildResult& ending) {
    badInput = true;
    // A worker that exits has said why.
    if (const Row& row = found.failures[item].row; ending.ending != Ending::Exited)
      note(row.file + ": reducing @" + row.function + " ended in " + describeEnding(ending));
  };
  runPool(work, JobSlots(verifying.jobs));
  return badInput ? exitBadInput : exitFaultFound;
}

// replay

const char* outcomeOf(Verdict verdict) {
  return isFault(verdict) ? "fails" : verdict <= Verdict::Tested ? "fixed" : "unknown";
}

void printReplayed(const Finding& finding, const Result& result, bool json) {
  const char* outcome = outcomeOf(result.verdict);
  if (json) {
    llvm::json::Object object = summaryOf(finding);
    object["verdict"] = std::string(nameOf(result.verdict));
    object["outcome"] = outcome;
    addText(object, "reason", result.reason);
    return printJsonLine(std::move(object));
  }
  llvm::outs() << llvm::left_justify(outcome, 9) << printable(finding.id + "  " + finding.title);
  if (result.verdict != finding.result.verdict)
    llvm::outs() << "  (now " << nameOf(result.verdict) << (result.reason.empty() ? "" : ": ")
                 << printable(result.reason) << ')';
  if (finding.mark.status != Mark::Status::New)
    llvm::outs() << "  [marked " << nameOf(finding.mark.status) << ']';
  (llvm::outs() << '\n').flush();
}

int replayFindings(const Arguments& arguments) {
  if (arguments.operands().empty())
    throw InputError("expected a FINDING_OR_DIR");
  Compiler compiler = arguments.compiler();
  double seconds = arguments.seconds("timeout", 2);
  bool missedAny = false;
  std::vector<Finding> findings = loadFindings(arguments.operands(), missedAny);
  if (findings.empty() && !missedAny)
    note(arguments.operands()[0] + " holds no findings");

  std::map<std::string, size_t> counts;
  bool failed = false;
  auto report = [&](size_t item, const Result& result) {
    ++counts[outcomeOf(result.verdict)];
    failed = failed || (isFault(result.verdict) && findings[item].mark.status != Mark::Status::Invalid);
    printReplayed(findings[item], result, arguments.json());
  };
  PoolWork work{.count = findings.size(), .limits = {.seconds = 3 * seconds + Compiler::defaultSeconds}};
  work.run = [&](size_t item, const Send& send) {
    send(printJson(recheck({findings[item].reduced, findings[item].result}, compiler, seconds)));
  };
  work.received = [&](size_t item, const std::string& text) {
    report(item, parseJson<Result>(text, "a worker"));
  };
  work.failed = [&](size_t item, const ChildResult& ending) {
    report(item, {.reason = "the checker failed: " + describeEnding(ending)});
  };
  runPool(work, JobSlots(arguments.jobs()));

  if (!arguments.json())
    llvm::outs() << counted(findings.size(), "finding") << " with LLVM " << compiler.version() << ": "
                 << counts["fixed"] << " fixed, " << counts["fails"] << " still failing, "
                 << counts["unknown"] << " unknown\n";
  if (!findings.empty() && counts["unknown"] == findings.size())
    throw InputError("nothing could be checked: no finding got a verdict from " + compiler.command());
  return missedAny ? exitBadInput : failed ? exitFaultFound : exitNothingWrong;
}

// report

int writeReport(const Arguments& arguments) {
  const std::string& directory = arguments.soleOperand("DIR");
  bool missedAny = false;
  std::vector<Finding> findings = loadFindings({directory}, missedAny);
  if (arguments.has("redraft"))
    llvm::for_each(findings, redraft);
  std::string path = arguments.value("html", llvm::StringRef(directory).rtrim('/').str() + "/report.html");
  writeFile(path, findingsPage(findings, FindingStore(directory).progress()));

  std::map<std::pair<bool, std::string>, std::vector<std::vector<std::string>>> byCause;
  for (const Finding& finding : findings) {
    if (arguments.json())
      printJsonLine(summaryOf(finding));
    byCause[{!findKnownCause(finding.cause), finding.cause}].push_back(
        {finding.id, std::to_string(finding.count), statusOf(finding), finding.title});
  }
  if (!arguments.json()) {
    size_t unknown = 0;
    for (const auto& [cause, table] : byCause) {
      llvm::outs() << describeCause(cause.second) << '\n' << indent(tabulate(table), "  ");
      unknown += cause.first;
    }
    llvm::outs() << counted(findings.size(), "finding") << " of " << counted(byCause.size(), "cause") << ", "
                 << unknown << " of them new: " << printable(path) << '\n';
  }
  return missedAny ? exitBadInput : exitNothingWrong;
}

// mark

int mark(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  std::optional<Mark::Status> status = operands.size() == 2 ? statusNamed(operands[1]) : std::nullopt;
  if (!status)
    throw InputError("expected a FINDING and one of new, known, reported, fixed and invalid");
  Mark mark = loadFinding(operands[0]).mark;
  mark.status = *status;
  mark.link = arguments.value("link", mark.link);
  mark.note = arguments.value("note", mark.note);
  if (mark.status == Mark::Status::Reported && mark.link.empty())
    throw InputError("a reported finding needs a --link");
  markFinding(operands[0], mark);
  if (arguments.json())
    printJsonLine(summaryOf(loadFinding(operands[0])));
  return exitNothingWrong;
}

} // namespace

Command reduceCommand() {
  return {.name = "reduce",
          .usage = "[llc flags] [OPTION...] --dir=DIR PATH...",
          .summary = "Turn each miscompile or crash in an input into a small, blamed bug report",
          .details = R"(
Each finding gets one folder under DIR/findings, with the reduced IR, the assembly, a lit test and
a draft for LLVM's tracker, and says whether its cause is known. Failures that are already there are
counted. Every llc-NN in PATH is tried too, to show which releases are affected.

A PATH is IR, HIP, OpenCL or a folder, or a whole clang or hipcc command line, as for verify.
)",
          .options = withKnowledgeOptions(
              {{"dir", "DIR", "Where findings are kept"},
               {"function", "NAME", "Look only at this function; may be repeated"},
               runLinesOption,
               llcOption,
               clangOption,
               {"also-llc", "PATH", "Say whether this llc is affected too; may be repeated"},
               {"time", "SECONDS", "Processor time for reducing each failure (default: 60)"},
               noProveOption,
               seedOption,
               compileTimeoutOption}),
          .run = reduceFailures};
}

Command replayCommand() {
  return {.name = "replay",
          .usage = "[--llc=PATH] FINDING_OR_DIR...",
          .summary = "Check findings again, and say which a compiler has fixed",
          .details = R"(
A finding is fixed if its reduced function is right on the witness and on fresh test inputs. The exit
status is 1 if one still fails, unless it is marked invalid.
)",
          .options = {llcOption, compileTimeoutOption},
          .takesLlcFlags = false,
          .run = replayFindings};
}

Command reportCommand() {
  return {.name = "report",
          .usage = "[--html=FILE] [--redraft] DIR",
          .summary = "List a folder's findings by cause, and write them as one self-contained HTML page",
          .options = {{"html", "FILE", "Where to write the page (default: DIR/report.html)"},
                      {"redraft", "",
                       "Rewrite each finding's title, cause, draft and test as this version would"}},
          .takesLlcFlags = false,
          .run = writeReport};
}

Command markCommand() {
  return {.name = "mark",
          .usage = "FINDING new|known|reported|fixed|invalid [--link=URL] [--note=TEXT]",
          .summary = "Record what has become of a finding",
          .options = {{"link", "URL", "The report or the fix"}, {"note", "TEXT", "Anything else"}},
          .takesLlcFlags = false,
          .run = mark};
}

} // namespace wavecheck
