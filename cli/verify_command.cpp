#include "cli/arguments.h"
#include "cli/knowledge.h"
#include "cli/terminal.h"
#include "cli/units.h"
#include "reports/page/pages.h"
#include "support/files.h"
#include "support/shell.h"
#include "verify/driver/baseline.h"
#include "verify/driver/result_json.h"
#include "verify/driver/result_text.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace wavecheck {
namespace {

std::string describeClang(const Unit& unit) {
  return unit.clang ? "  (" + unit.clang->name() + ", version " + unit.clang->version() + ")" : "";
}

/// Prints verdicts as they come, and keeps what the summary and the exit status need.
class VerifyListener : public UnitListener {
public:
  VerifyListener(const Arguments& arguments, const UnitList& list)
      : arguments_(arguments), units_(list.units), required_(requiredVerdict(arguments)),
        share_(requiredShare(arguments)), problems_(list.problems), unusedRunLines_(list.unusedRunLines) {
    if (arguments.has("baseline"))
      baseline_.emplace(readFile(arguments.value("baseline")), arguments.value("baseline"));
    progress_.show("compiling");
  }

  void compiled(const Unit&, const std::string& code) override {
    progress_.clear();
    std::string path = arguments_.llcFlags().value("o");
    if (path != "-")
      writeFile(path, code);
    else if (arguments_.json())
      note("-o - is left out, since standard output holds only JSON");
    else
      llvm::outs() << code;
  }

  void removed(const Unit& unit, const std::string& function) override {
    progress_.clear();
    note(unit.path + ": the compiler emitted no code for @" + function);
  }

  void leftOut(const Unit&, const std::string&) override { ++leftOut_; }

  void checked(const Unit& unit, Row row) override {
    Verdict verdict = row.result.verdict;
    ++counts_[verdict];
    ++total_;
    unjudged_ += verdict > Verdict::Tested && !isFault(verdict);
    functions_.insert(row.function);
    withRows_.insert(&unit);
    progress_.clear();
    bool isError = noteCheckerFailure(row);
    checkerFailed_ = checkerFailed_ || isError;
    std::optional<Verdict> before = baseline_ ? baseline_->verdictOf(row) : std::nullopt;
    inBaseline_ += before.has_value();
    const bool isThin = ranTooLittle(row.result, share_);
    if (row.result.coverage && !arguments_.has("coverage"))
      row.result.coverage->neverRan.clear();
    if (!baseline_ || baseline_->gotWorse(row) || isError || isThin ||
        (!before && failsRequirement(verdict, required_))) {
      ++shown_;
      failed_ = failed_ || isThin || failsRequirement(verdict, leastOfShown());
      thin_ += isThin;
      print(unit, row, before);
      if (arguments_.has("html") || arguments_.has("junit"))
        kept_.push_back(std::move(row));
    }
    progress_.show("[" + std::to_string(&unit - units_.data() + 1) + "/" + std::to_string(units_.size()) +
                   "] " + summarise(counts_));
  }

  void refused(const Unit& unit, const std::string& cause, bool flagsAtFault) override {
    progress_.clear();
    // A flag that is not taken is refused once for each file.
    bool isNews = unit.runLine != 0 || complaints_.insert(cause).second;
    refused_.insert(&unit);
    if (!isNews || noteRefusal(unit, cause, flagsAtFault))
      problems_.push_back({unit.path, cause});
    else
      ++unusedRunLines_;
  }

  int finish() {
    progress_.clear();
    if (!arguments_.json() && (total_ > 0 || problems_.empty()))
      llvm::outs() << summarise(counts_)
                   << (baseline_ ? "; " + std::to_string(shown_) + " worse than the baseline" : "") << '\n';
    if (std::string text = describeUnjudged(); !text.empty())
      arguments_.json() ? note(text) : void(llvm::outs() << text << '\n');
    llvm::outs().flush();
    if (baseline_ && inBaseline_ < total_)
      note(counted(total_ - inBaseline_, "check") +
           " not in the baseline, which is matched by file, function and flags");
    if (thin_ > 0)
      note(counted(thin_, "check") + " ran less than the required " + std::to_string(share_) +
           "% of the blocks or stores; --coverage shows the lines");
    findWhatIsMissing();
    writeReports();
    return checkerFailed_ || !problems_.empty() ? exitBadInput : failed_ ? exitFaultFound : exitNothingWrong;
  }

private:
  /// The worst verdict that a row which is shown may have. Against a baseline, only worse rows are shown, and
  /// one that is no longer judged fails.
  std::optional<Verdict> leastOfShown() const {
    return baseline_ ? required_.value_or(Verdict::Tested) : required_;
  }

  std::string describeUnjudged() const {
    std::vector<std::string> parts;
    if (unjudged_ > 0)
      parts.push_back(std::to_string(unjudged_) + " of " + counted(total_, "check"));
    if (!problems_.empty() && total_ > 0)
      parts.push_back(counted(problems_.size(), "input") + " that could not be read");
    if (unusedRunLines_ > 0)
      parts.push_back(counted(unusedRunLines_, "RUN line") + " that could not be used");
    if (leftOut_ > 0)
      parts.push_back(counted(leftOut_, "function") + " that no kernel calls (see --all-functions)");
    return parts.empty() ? "" : "not judged: " + llvm::join(parts, ", ");
  }

  /// A run must not pass a gate for want of anything to fail on.
  void findWhatIsMissing() {
    auto complain = [&](const std::string& file, const std::string& cause) {
      note(cause);
      problems_.push_back({file, cause});
    };
    if (arguments_.has("function")) {
      bool allWereRead = problems_.empty();
      for (const std::string& name : arguments_.values("function"))
        if (allWereRead &&
            llvm::none_of(functions_, [&](const std::string& symbol) { return goesBy(symbol, name); }))
          complain(units_[0].path, "no function @" + name + " is defined");
    } else {
      for (const Unit& unit : units_) {
        if (withRows_.contains(&unit))
          continue;
        if (baseline_ && baseline_->covers(unit.path, unit.describeFlags()) &&
            (unit.runLine != 0 || !refused_.contains(&unit)))
          complain(unit.path, unit.path + ": nothing was checked, though the baseline has verdicts for it");
        else if (required_ && !refused_.contains(&unit))
          complain(unit.path, unit.path + ": nothing was checked, since it has no function with code");
      }
    }
    bool passesGate = (required_ || baseline_) && problems_.empty() && !failed_;
    if (passesGate && unjudged_ == total_)
      complain(units_[0].path, "nothing was checked: no function could be judged");
  }

  void print(const Unit& unit, const Row& row, std::optional<Verdict> before) {
    progress_.clear();
    if (arguments_.json()) {
      llvm::json::Value json = row;
      if (before)
        (*json.getAsObject())["baseline"] = std::string(nameOf(*before));
      llvm::outs() << json << '\n';
    } else {
      if (std::exchange(headed_, &unit) != &unit)
        llvm::outs() << printable(row.file + (row.flags.empty() ? "" : "  " + row.flags) +
                                  describeClang(unit))
                     << '\n';
      printRow(row, before, arguments_.has("listing"));
    }
    llvm::outs().flush();
  }

  void writeReports() const {
    if (arguments_.has("html"))
      writeFile(arguments_.value("html"), verdictsPage(kept_));
    if (arguments_.has("junit"))
      writeFile(arguments_.value("junit"), junitXml(kept_, leastOfShown(), problems_, share_));
  }

  const Arguments& arguments_;
  const std::vector<Unit>& units_;
  std::optional<Verdict> required_;
  unsigned share_;
  std::optional<Baseline> baseline_;
  ProgressLine progress_;
  const Unit* headed_ = nullptr;
  std::map<Verdict, size_t> counts_;
  std::set<std::string> functions_;
  std::set<std::string> complaints_;
  std::set<const Unit*> withRows_;
  std::set<const Unit*> refused_;
  std::vector<Row> kept_;
  std::vector<InputProblem> problems_;
  size_t unusedRunLines_;
  size_t leftOut_ = 0;
  size_t thin_ = 0;
  size_t unjudged_ = 0;
  size_t total_ = 0;
  size_t shown_ = 0;
  size_t inBaseline_ = 0;
  bool failed_ = false;
  bool checkerFailed_ = false;
};

int verify(const Arguments& arguments) {
  VerifyOptions options = verifyOptions(arguments);
  options.wantCode = arguments.llcFlags().value("o", "/dev/null") != "/dev/null";
  options.wantListings = arguments.has("html");
  options.code = arguments.givenCode();
  options.eachPass = arguments.has("each-pass");
  if (options.eachPass && options.code)
    throw InputError("--each-pass runs the compiler, so it does not go with --asm");
  options.claimFolder = arguments.value("dump-claims");
  if (!options.claimFolder.empty())
    makeFolder(options.claimFolder);
  UnitList list = listUnits(arguments, options.compiler, TakesOpt::Yes);
  // A fat binary has code for each job of a compiler's command.
  auto isSource = [](const Unit& unit) { return unit.clang.has_value(); };
  if (list.units.size() > 1 && options.code && !llvm::all_of(list.units, isSource))
    throw InputError("--asm goes with one file under one configuration");
  if (list.units.size() > 1 && options.wantCode && arguments.llcFlags().value("o") != "-")
    throw InputError("-o goes with one file under one configuration");

  VerifyListener listener(arguments, list);
  verifyUnits(list.units, options, listener);
  return listener.finish();
}

} // namespace

Command verifyCommand() {
  return {.name = "verify",
          .usage = "[llc flags] [OPTION...] [PATH...] [CLANG_OR_HIPCC_COMMAND]",
          .summary = "Say for each function whether the backend's code for it is right",
          .details = R"(
A PATH is IR, bitcode, MIR or a folder of them; without one, standard input is read. -o saves the
code. MIR is judged across the passes that -run-pass, -start-before, -start-after and -stop-after name.
With no triple anywhere it is amdgcn-amd-amdhsa.

With -passes or --opt, the flags are opt's, and the IR that it gives is judged against the IR before.
--asm=AFTER.ll compares two files of IR in the same way.

A PATH may also be a .hip or .cl file, which clang compiles for -mcpu; flags such as -I and -D go to
clang. Or give a whole clang or hipcc command line, last: its device code is checked, and nothing is
built.

Verdicts, from best to worst:

  proved        right for every input
  bounded       proved up to a number of loop iterations, and tested beyond
  tested        no difference on the inputs tried; it says how much of the code they ran
  inconclusive  a difference that the source may or may not allow, or next to nothing ran
  undefined     the source has undefined behaviour on every input
  unsupported   something in it is not modelled
  rejected      the compiler declined with a diagnostic
  miscompile    wrong on the input shown, or a broken ABI rule, or a missing wait
  crash         the compiler aborted, crashed or hung
)",
          .options = withKnowledgeOptions(
              {{"function", "NAME", "Check only this function; may be repeated"},
               {"all-functions", "", "Also check the functions that no kernel calls"},
               runLinesOption,
               llcOption,
               optOption,
               {"each-pass", "", "For each fault, name the first pass after which the function is wrong"},
               clangOption,
               asmOption,
               releaseOption,
               noProveOption,
               {"require", "VERDICT",
                "Also exit 1 on any verdict below proved, bounded or tested; tested,90% also asks that tests "
                "run so much code"},
               {"coverage", "", "Show the lines of machine code that no test ran"},
               {"listing", "", "Show all of a miscompiled function's code, however long"},
               {"baseline", "FILE", "Show only verdicts that are worse than in this earlier --json output"},
               {"html", "FILE", "Also write the verdicts as a self-contained page"},
               {"junit", "FILE", "Also write them as JUnit XML"},
               inputsOption,
               seedOption,
               dumpSmtOption,
               {"audit", "", "Check the prover: try on random waves all that it finds impossible"},
               {"dump-claims", "DIR", "Write what each proof shows there as SMT-LIB, to be rechecked"},
               compileTimeoutOption}),
          .run = verify};
}

} // namespace wavecheck
