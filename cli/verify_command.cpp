#include "cli/arguments.h"
#include "cli/terminal.h"
#include "cli/units.h"
#include "reports/page/pages.h"
#include "support/files.h"
#include "support/shell.h"
#include "verify/driver/baseline.h"
#include "verify/driver/result_json.h"
#include "verify/driver/result_text.h"

#include <set>

namespace wavecheck {
namespace {

/// Prints verdicts as they come, and keeps what the summary and the exit status need.
class VerifyListener : public UnitListener {
public:
  VerifyListener(const Arguments& arguments, const UnitList& list)
      : arguments_(arguments), units_(list.units), required_(requiredVerdict(arguments)),
        badInput_(list.missedFiles) {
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

  void checked(const Unit& unit, Row row) override {
    Verdict verdict = row.result.verdict;
    ++counts_[verdict];
    ++total_;
    functions_.insert(row.function);
    std::optional<Verdict> before = baseline_ ? baseline_->verdictOf(row) : std::nullopt;
    inBaseline_ += before.has_value();
    if (!baseline_ || baseline_->gotWorse(row)) {
      ++shown_;
      failed_ = failed_ || failsRequirement(verdict, required_);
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
    if (unit.runLine != 0 || complaints_.insert(cause).second)
      badInput_ = noteRefusal(unit, cause, flagsAtFault) || badInput_;
  }

  int finish() {
    progress_.clear();
    if (!arguments_.json() && (total_ > 0 || !badInput_))
      llvm::outs() << summarise(counts_)
                   << (baseline_ ? "; " + std::to_string(shown_) + " worse than the baseline" : "") << '\n';
    llvm::outs().flush();
    writeReports();
    if (baseline_ && inBaseline_ < total_)
      note(counted(total_ - inBaseline_, "check") +
           " not in the baseline, which is matched by file, function and flags");
    if (badInput_)
      return exitBadInput;
    for (const std::string& name : arguments_.values("function"))
      if (!functions_.contains(name))
        throw InputError("no function @" + name + " is defined");
    return failed_ ? exitFaultFound : exitNothingWrong;
  }

private:
  void print(const Unit& unit, const Row& row, std::optional<Verdict> before) {
    progress_.clear();
    if (arguments_.json()) {
      llvm::json::Value json = row;
      if (before)
        (*json.getAsObject())["baseline"] = std::string(nameOf(*before));
      llvm::outs() << json << '\n';
    } else {
      if (std::exchange(headed_, &unit) != &unit)
        llvm::outs() << printable(row.file + (row.flags.empty() ? "" : "  " + row.flags)) << '\n';
      printRow(row, before);
    }
    llvm::outs().flush();
  }

  void writeReports() const {
    if (arguments_.has("html"))
      writeFile(arguments_.value("html"), verdictsPage(kept_));
    if (arguments_.has("junit"))
      writeFile(arguments_.value("junit"), junitXml(kept_, required_));
  }

  const Arguments& arguments_;
  const std::vector<Unit>& units_;
  std::optional<Verdict> required_;
  std::optional<Baseline> baseline_;
  ProgressLine progress_;
  const Unit* headed_ = nullptr;
  std::map<Verdict, size_t> counts_;
  std::set<std::string> functions_;
  std::set<std::string> complaints_;
  std::vector<Row> kept_;
  size_t total_ = 0;
  size_t shown_ = 0;
  size_t inBaseline_ = 0;
  bool failed_ = false;
  bool badInput_;
};

int verify(const Arguments& arguments) {
  VerifyOptions options = verifyOptions(arguments);
  options.wantCode = arguments.llcFlags().value("o", "/dev/null") != "/dev/null";
  options.wantListings = arguments.has("html");
  if (arguments.has("asm"))
    options.code = {arguments.value("asm"), readFile(arguments.value("asm"))};
  UnitList list = listUnits(arguments, options.compiler);
  if (list.units.size() > 1 && options.code)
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
          .usage = "[llc flags] [OPTION...] [PATH...]",
          .summary = "Say for each function whether the backend's code for it is right",
          .details = R"(
A PATH is IR, bitcode, MIR or a folder of them; without one, standard input is read. -o saves the
code. MIR is judged across the passes that -run-pass, -start-before, -start-after and -stop-after name.
With no triple anywhere it is amdgcn-amd-amdhsa. Verdicts, from best to worst:

  proved        right for every input
  bounded       proved up to a number of loop iterations, and tested beyond
  tested        no difference on the inputs tried
  inconclusive  a difference that the source may or may not allow
  undefined     the source has undefined behaviour on every input
  unsupported   something in it is not modelled
  rejected      the compiler declined with a diagnostic
  miscompile    wrong on the input shown, or a broken ABI rule, or a missing wait
  crash         the compiler aborted, crashed or hung
)",
          .options = {{"function", "NAME", "Check only this function; may be repeated"},
                      runLinesOption,
                      llcOption,
                      asmOption,
                      noProveOption,
                      {"require", "VERDICT", "Also exit 1 on any verdict below proved, bounded or tested"},
                      {"baseline", "FILE",
                       "Show only verdicts that are worse than in this earlier --json output"},
                      {"html", "FILE", "Also write the verdicts as a self-contained page"},
                      {"junit", "FILE", "Also write them as JUnit XML"},
                      inputsOption,
                      seedOption,
                      dumpSmtOption,
                      compileTimeoutOption},
          .run = verify};
}

} // namespace wavecheck
