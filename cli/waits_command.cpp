#include "cli/arguments.h"
#include "cli/terminal.h"
#include "cli/units.h"
#include "process/pool.h"
#include "support/files.h"
#include "support/shell.h"
#include "verify/driver/result_text.h"
#include "verify/driver/wait_inputs.h"
#include "verify/driver/wait_text.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace wavecheck {
namespace {

/// A worker's message is one of these, or a verdict's digit, and then a body.
constexpr char flagErrorMark = 'f';
constexpr char inputErrorMark = 'i';

/// All that follows the verdict in the text of one function.
std::string detailsOf(Row row, const WaitReport& report, const MachineFunction* code) {
  if (!report.hazards.empty())
    row.result.reason = counted(report.hazards.size(), "missing wait");
  std::string details = describeResult(row.result);
  return (row.function.empty() ? "(unnamed)" : "@" + printable(row.function)) + "  (" + details + ")\n" +
         (code ? indent(waitsAsText(report, *code), "      ") : "");
}

class WaitsRun {
public:
  explicit WaitsRun(const Arguments& arguments)
      : arguments_(arguments), compiler_(arguments.compiler()), list_(listUnits(arguments, compiler_)),
        required_(requiredVerdict(arguments)), badInput_(list_.missedFiles) {}

  int run() {
    PoolWork work{
        .count = list_.units.size(), .limits = {.seconds = 0, .memoryBytes = 0}, .freshWorkers = true};
    work.run = [&](size_t item, const Send& send) { check(list_.units[item], send); };
    work.received = [&](size_t item, const std::string& message) { receive(list_.units[item], message); };
    work.failed = [&](size_t item, const ChildResult& ending) {
      complain(list_.units[item], list_.units[item].path + ": reading it ended in " + describeEnding(ending),
               false);
    };
    runPool(work, JobSlots(arguments_.jobs()));
    return finish();
  }

private:
  /// Runs in a worker. A body is the function's name, a zero byte, and what to print.
  void check(const Unit& unit, const Send& send) const {
    auto listener = [&](const Row& row, const WaitReport& report, const MachineFunction* code) {
      std::string text =
          arguments_.json() ? printJson(waitsAsJson(row, report, code)) + "\n" : detailsOf(row, report, code);
      send(static_cast<char>('0' + static_cast<int>(row.result.verdict)) + row.function + '\0' + text);
    };
    try {
      checkWaitsIn({unit.path, unit.read()}, unit.flags, compiler_, arguments_.values("function"), listener);
    } catch (const FlagError& error) {
      send(flagErrorMark + std::string(error.what()));
    } catch (const InputError& error) {
      send(inputErrorMark + std::string(error.what()));
    }
  }

  void receive(const Unit& unit, const std::string& message) {
    if (message[0] == flagErrorMark || message[0] == inputErrorMark)
      return complain(unit, message.substr(1), message[0] == flagErrorMark);
    auto verdict = static_cast<Verdict>(message[0] - '0');
    auto [function, text] = llvm::StringRef(message).drop_front().rsplit('\0');
    ++counts_[verdict];
    functions_.insert(function.str());
    failed_ = failed_ || failsRequirement(verdict, required_);
    if (!arguments_.json()) {
      if (std::exchange(headed_, &unit) != &unit)
        llvm::outs() << printable(unit.path + (unit.flags.all().empty() ? "" : "  " + unit.flags.text()))
                     << '\n';
      llvm::outs() << "  ";
      printVerdict(verdict);
    }
    llvm::outs() << text;
  }

  void complain(const Unit& unit, const std::string& cause, bool flagsAtFault) {
    llvm::outs().flush();
    badInput_ = noteRefusal(unit, cause, flagsAtFault) || badInput_;
  }

  int finish() const {
    if (!arguments_.json() && (!counts_.empty() || !badInput_))
      llvm::outs() << summarise(counts_) << '\n';
    llvm::outs().flush();
    if (badInput_)
      return exitBadInput;
    for (const std::string& name : arguments_.values("function"))
      if (!functions_.contains(name))
        throw InputError("no function @" + name + " is defined");
    return failed_ ? exitFaultFound : exitNothingWrong;
  }

  const Arguments& arguments_;
  Compiler compiler_;
  UnitList list_;
  std::optional<Verdict> required_;
  const Unit* headed_ = nullptr;
  std::map<Verdict, size_t> counts_;
  std::set<std::string> functions_;
  bool failed_ = false;
  bool badInput_;
};

} // namespace

Command waitsCommand() {
  return {.name = "waits",
          .usage = "[llc flags] [OPTION...] [PATH...]",
          .summary = "Check only the wait counters of IR, MIR, assembly or a code object",
          .details = R"(
IR is compiled first. MIR goes through the passes that -run-pass and its kin name, and is taken as it
stands if they name none. Assembly and code objects need -mcpu only if they name no processor.

  proved        on no path is a register used while an operation on it may be in flight, and
                entries and returns have the ABI's waits
  miscompile    a wait is missing; the operation, the use and the path between them are shown

Advice lists waits that the registers do not need, or need less strongly, or need only in front of
their loop. The waits of the memory model's releases and acquires are not checked.
)",
          .options = {{"function", "NAME", "Check only this function; may be repeated"},
                      {"run-lines", "", "Take the configurations from each file's RUN lines"},
                      llcOption,
                      {"require", "VERDICT", "With proved, also exit 1 if a function cannot be checked"},
                      compileTimeoutOption},
          .run = [](const Arguments& arguments) { return WaitsRun(arguments).run(); }};
}

} // namespace wavecheck
