#include "cli/static_run.h"

#include "cli/arguments.h"
#include "cli/terminal.h"
#include "cli/units.h"
#include "process/pool.h"
#include "support/files.h"
#include "support/shell.h"
#include "verify/driver/result_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <set>

namespace wavecheck {
namespace {

/// A worker's message is one of these, or a verdict's digit, and then a body.
constexpr char flagErrorMark = 'f';
constexpr char inputErrorMark = 'i';

/// All that follows the verdict in the text of one function.
std::string detailsOf(const StaticAnswer& answer) {
  const Row& row = answer.row;
  return (row.function.empty() ? "(unnamed)" : "@" + printable(row.function)) + "  (" +
         describeResult(row.result) + ")\n" + indent(answer.text, "      ");
}

/// MIR is checked as assembly, which its user has not seen.
std::string keyToLines(const MachineFunction& code, bool withListing) {
  const std::string key = "Lines count the function's instructions as assembly";
  if (!withListing)
    return key + ".\n";
  std::vector<std::vector<std::string>> table;
  table.reserve(code.instructions.size());
  for (const Instruction& instruction : code.instructions)
    table.push_back({std::to_string(instruction.line), instruction.text});
  return key + ":\n" + indent(tabulate(table), "  ");
}

class StaticRun {
public:
  StaticRun(const Arguments& arguments, const StaticJudge& judge)
      : arguments_(arguments), judge_(judge), compiler_(arguments.compiler()),
        list_(listUnits(arguments, compiler_)), required_(requiredVerdict(arguments)),
        badInput_(list_.missedFiles) {}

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
    auto listener = [&](const Row& row, const StaticSubject* subject) {
      StaticAnswer answer = judge_(row, subject);
      if (subject && subject->isPrintedMir && !arguments_.json() && !answer.text.empty())
        answer.text += keyToLines(subject->code, answer.row.result.verdict != Verdict::Proved);
      send(static_cast<char>('0' + static_cast<int>(answer.row.result.verdict)) + row.function + '\0' +
           (arguments_.json() ? answer.text : detailsOf(answer)));
    };
    try {
      forEachStaticSubject({unit.path, unit.read()}, unit.flags, unit.backend(compiler_),
                           arguments_.values("function"), listener);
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
      if (llvm::none_of(functions_, [&](const std::string& symbol) { return goesBy(symbol, name); }))
        throw InputError("no function @" + name + " is defined");
    if (required_ && counts_.empty())
      throw InputError("nothing was checked: no input has a function with code");
    return failed_ ? exitFaultFound : exitNothingWrong;
  }

  const Arguments& arguments_;
  const StaticJudge& judge_;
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

int runStatically(const Arguments& arguments, const StaticJudge& judge) {
  return StaticRun(arguments, judge).run();
}

} // namespace wavecheck
