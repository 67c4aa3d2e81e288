#include "verify/driver/units.h"

#include "codegen/compile/given_code.h"
#include "codegen/mir/mir_program.h"
#include "process/pool.h"
#include "support/files.h"
#include "support/shell.h"
#include "verify/comparisons/given_inputs.h"
#include "verify/core/comparison.h"
#include "verify/driver/compiled_program.h"
#include "verify/driver/mir_units.h"
#include "verify/driver/result_json.h"
#include "verify/driver/result_text.h"
#include "verify/driver/row_pool.h"
#include "verify/driver/witness_text.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

namespace wavecheck {
namespace {

/// The first byte of what a unit's process sends.
enum class Message : char {
  Code = 'c',
  Row = 'r',
  Removed = 'x',
  LeftOut = 'l',
  FlagError = 'f',
  InputError = 'i'
};

std::string message(Message kind, std::string_view body) {
  return static_cast<char>(kind) + std::string(body);
}

/// What the backend writes to standard error is noise, unless a flag asked for it.
bool asksForPrinting(const LlcFlags& flags) {
  return llvm::any_of(flags.all(), [](const LlcFlags::Flag& flag) {
    return flag.name.starts_with("print-") || flag.name.starts_with("debug") ||
           flag.name == "opt-bisect-limit";
  });
}

/// Checks the functions of one unit. It lives in a process of its own, since LLVM's options are global, and
/// forks workers that inherit the parsed module and assembly.
class UnitChecker {
public:
  UnitChecker(const Unit& unit, const VerifyOptions& options, const JobSlots& slots)
      : unit_(unit), program_(unit.program(options.compiler, options.code)), options_(options),
        slots_(slots) {}

  void run(const Send& send) {
    chooseFunctions(send);
    if (functions_.empty() && !options_.functions.empty())
      return;
    if (options_.check.knowledge)
      checkArgumentNames(*options_.check.knowledge, functions_);
    whole_ = options_.code ? std::make_unique<CompiledProgram>(program_, *options_.code)
                           : std::make_unique<CompiledProgram>(program_);
    if (asksForPrinting(program_.flags()))
      llvm::errs() << whole_->compilation().diagnostics;
    auto sendRow = [&](std::string_view row) { send(message(Message::Row, row)); };
    if (whole_->compilation().succeeded()) {
      if (options_.wantCode)
        send(message(Message::Code, whole_->compilation().output));
      if (!options_.code && options_.functions.empty())
        leaveOutRemoved(send);
      checkAll(functions_, options_.check, sendRow);
    } else {
      for (const Row& row : checkSeparately())
        sendRow(printJson(row));
    }
  }

private:
  void chooseFunctions(const Send& send) {
    llvm::SmallPtrSet<const llvm::Function*, 8> chosen;
    for (const std::string& name : options_.functions)
      chosen.insert_range(program_.findAll(name));
    if (options_.functions.empty())
      chosen.insert_range(options_.allFunctions ? program_.functions() : unit_.mainFunctions(program_));
    for (const llvm::Function* function : program_.functions()) {
      if (chosen.contains(function))
        functions_.push_back(function);
      else if (options_.functions.empty() && !(unit_.clang && isUncalledTwin(*function)))
        send(message(Message::LeftOut, displayName(*function)));
    }
  }

  /// The backend deletes functions that it has inlined everywhere.
  void leaveOutRemoved(const Send& send) {
    std::erase_if(functions_, [&](const llvm::Function* function) {
      bool removed = function->isDiscardableIfUnused() && whole_->wasRemoved(*function);
      if (removed)
        send(message(Message::Removed, displayName(*function)));
      return removed;
    });
  }

  /// For a module that failed. If no function is to blame alone, the first carries the failure.
  std::vector<Row> checkSeparately() const {
    if (functions_.empty())
      throw InputError(program_.input().path + ": " + whole_->compilation().message);
    std::vector<Row> rows;
    checkAll(functions_, options_.check,
             [&](std::string_view row) { rows.push_back(parseJson<Row>(row, "a worker")); });
    Result failure = whole_->check(*functions_[0], options_.check);
    auto failedAlone = [](const Row& row) {
      return row.result.verdict == Verdict::Crash || row.result.verdict == Verdict::Rejected;
    };
    if (options_.functions.empty() && llvm::none_of(rows, failedAlone)) {
      auto row = llvm::find_if(rows, [](const Row& row) { return !isFault(row.result.verdict); });
      failure.reason = "only with the whole module: " + failure.reason;
      if (row != rows.end())
        row->result = failure;
    }
    return rows;
  }

  void checkAll(llvm::ArrayRef<const llvm::Function*> functions, const CheckOptions& check,
                const Send& send) const {
    RowWork work{
        [&](size_t item) { return emptyRow(*functions[item]); },
        [&](size_t item, const CheckOptions& options) { return checkOne(*functions[item], options); },
        options_.claimFolder};
    checkInWorkers(work, 0, functions.size(), check, slots_, send);
  }

  Row checkOne(const llvm::Function& function, const CheckOptions& check) const {
    Row row = emptyRow(function);
    if (whole_->compilation().succeeded() || program_.functions().size() == 1) {
      fillIn(row, *whole_, function, check);
      return row;
    }
    const llvm::Function* copy = nullptr;
    Program alone = program_.only(function, copy);
    try {
      fillIn(row, CompiledProgram(alone), *copy, check);
    } catch (const InputError&) {
      // An older llc cannot read a reprinted module, so the whole module's failure stands.
      fillIn(row, *whole_, function, check);
    }
    return row;
  }

  Row emptyRow(const llvm::Function& function) const {
    return rowFor(function, program_.input().path, program_.flags(), program_.compiler());
  }

  void fillIn(Row& row, const CompiledProgram& compiled, const llvm::Function& function,
              const CheckOptions& check) const {
    double start = processorSeconds();
    if (!options_.code && compiled.compilation().succeeded() && compiled.wasRemoved(function))
      row.result = {.verdict = Verdict::Rejected, .reason = "the compiler emitted no code for it"};
    else
      row.result = compiled.check(function, check);
    if (row.result.counterexample) {
      Subject subject = compiled.subject(function);
      subject.knowledge = check.knowledge.get();
      // A simpler input might not be one that the user allows.
      if (!subject.knowledge)
        compiled.simplifyWitness(function, row.result);
      if (Counterexample& found = *row.result.counterexample;
          found.excerpt.empty() && !found.place && isLong(compiled.listing(function)))
        found.excerpt = replayFunction(subject, found.witness).result.counterexample.value_or(found).excerpt;
      row.replay = replayCommand(row, subject);
    }
    row.seconds = processorSeconds() - start;
    if (options_.wantListings || isFault(row.result.verdict) || row.result.counterexample) {
      llvm::raw_string_ostream(row.source) << function;
      row.assembly = compiled.listing(function);
    }
  }

  std::string replayCommand(const Row& row, const Subject& subject) const {
    std::vector<std::string> words = {"wavecheck", "run"};
    llvm::append_range(words, unit_.invocation.empty() ? program_.flags().words() : unit_.invocation);
    if (!options_.compiler.isLinked())
      words.push_back("--llc=" + options_.compiler.name());
    if (options_.code)
      words.push_back("--asm=" + options_.code->path);
    if (unit_.invocation.empty())
      words.push_back(pathAsOperand(row.file));
    words.push_back("--function=" + row.function);
    if (subject.knowledge)
      llvm::append_range(words, subject.knowledge->options);

    Graph graph(subject.target.waveSize);
    WitnessWords input =
        writeWitness(row.result.counterexample->witness, *compareWithMachine(graph, subject));
    llvm::append_range(words, input.arguments);
    for (const std::string& setting : input.settings)
      words.push_back("--set=" + setting);
    for (const std::string& run : input.memory)
      words.push_back("--memory=" + run);
    return shellCommand(words);
  }

  const Unit& unit_;
  Program program_;
  const VerifyOptions& options_;
  const JobSlots& slots_;
  std::vector<const llvm::Function*> functions_;
  std::unique_ptr<CompiledProgram> whole_;
};

void runUnit(const Unit& unit, const VerifyOptions& options, const JobSlots& slots, const Send& send) {
  try {
    if (isMir(unit.path, unit.flags))
      return verifyMir(
          {unit.path, unit.read()}, unit.flags, options, slots,
          [&](std::string_view code) { send(message(Message::Code, code)); },
          [&](std::string_view row) { send(message(Message::Row, row)); });
    UnitChecker(unit, options, slots).run(send);
  } catch (const FlagError& error) {
    send(message(Message::FlagError, error.what()));
  } catch (const InputError& error) {
    send(message(Message::InputError, error.what()));
  }
}

} // namespace

std::string Unit::read() const { return clang ? clang->frontEndOutput() : bytes ? *bytes : readFile(path); }

Compiler Unit::backend(const Compiler& chosen) const { return clang && chosen.isLinked() ? *clang : chosen; }

Program Unit::program(const Compiler& chosen, const std::optional<InputFile>& code) const {
  InputFile input{path, read()};
  std::string processor = code ? processorOfCode(*code) : "";
  try {
    return {std::move(input), flags, backend(chosen), processor};
  } catch (const InputError& error) {
    if (!clang)
      throw;
    // The line in the message is not one of the source.
    throw InputError(path + ": LLVM " + std::to_string(linkedRelease) + " cannot read the IR of clang " +
                     clang->version() + ", at IR" + llvm::StringRef(error.what()).substr(path.size()).str());
  }
}

std::vector<const llvm::Function*> Unit::mainFunctions(const Program& program) const {
  if (!clang)
    return program.functions();
  std::vector<const llvm::Function*> functions = kernelsAndCallees(program.module());
  if (functions.empty())
    functions = program.functions();
  std::erase_if(functions, [](const llvm::Function* function) { return isUncalledTwin(*function); });
  return functions;
}

void verifyUnits(const std::vector<Unit>& units, const VerifyOptions& options, UnitListener& listener) {
  JobSlots slots(options.jobs);
  PoolWork work{.count = units.size(), .limits = {.seconds = 0, .memoryBytes = 0}, .freshWorkers = true};
  work.run = [&](size_t item, const Send& send) { runUnit(units[item], options, slots, send); };
  work.received = [&](size_t item, const std::string& text) {
    auto kind = static_cast<Message>(text[0]);
    std::string body = text.substr(1);
    if (kind == Message::Code)
      listener.compiled(units[item], body);
    else if (kind == Message::Removed)
      listener.removed(units[item], body);
    else if (kind == Message::LeftOut)
      listener.leftOut(units[item], body);
    else if (kind == Message::Row)
      listener.checked(units[item], parseJson<Row>(body, "a worker"));
    else
      listener.refused(units[item], body, kind == Message::FlagError);
  };
  work.failed = [&](size_t item, const ChildResult& ending) {
    listener.refused(units[item], units[item].path + ": reading it ended in " + describeEnding(ending),
                     false);
  };
  runPool(work, slots);
}

} // namespace wavecheck
