#include "verify/driver/units.h"

#include "codegen/compile/given_code.h"
#include "codegen/mir/mir_program.h"
#include "codegen/spelling/for_release.h"
#include "process/pool.h"
#include "support/files.h"
#include "verify/comparisons/given_inputs.h"
#include "verify/core/comparison.h"
#include "verify/driver/compiled_program.h"
#include "verify/driver/each_pass.h"
#include "verify/driver/ir_units.h"
#include "verify/driver/mir_units.h"
#include "verify/driver/replay_command.h"
#include "verify/driver/result_json.h"
#include "verify/driver/result_text.h"
#include "verify/driver/row_pool.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Module.h>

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
      Graph graph(subject.target.waveSize);
      row.replay = replayCommand(unit_, options_, row, *compareWithMachine(graph, subject));
    }
    row.seconds = processorSeconds() - start;
    if (options_.eachPass && !options_.code && isFault(row.result.verdict))
      row.culprit = firstWrongPass(compiled, function, row.result);
    if (options_.wantListings || isFault(row.result.verdict) || row.result.counterexample) {
      llvm::raw_string_ostream(row.source) << function;
      row.assembly = compiled.listing(function);
    }
  }

  const Unit& unit_;
  Program program_;
  const VerifyOptions& options_;
  const JobSlots& slots_;
  std::vector<const llvm::Function*> functions_;
  std::unique_ptr<CompiledProgram> whole_;
};

void runUnit(const Unit& unit, const VerifyOptions& options, const JobSlots& slots, const Send& send) {
  const auto sender = [&](Message kind) {
    return [&, kind](std::string_view body) { send(message(kind, body)); };
  };
  try {
    if (isMir(unit.path, unit.flags))
      verifyMir({unit.path, unit.read()}, unit.flags, options, slots, sender(Message::Code),
                sender(Message::Row));
    else if (endsInIr(unit, options.code))
      verifyIr(unit, options, slots, sender(Message::Code), sender(Message::Removed), sender(Message::Row));
    else
      UnitChecker(unit, options, slots).run(send);
  } catch (const FlagError& error) {
    send(message(Message::FlagError, error.what()));
  } catch (const InputError& error) {
    send(message(Message::InputError, error.what()));
  }
}

Row rowOf(const Unit& unit, const std::string& json) {
  Row row = parseJson<Row>(json, "a worker");
  if (unit.opt)
    row.flags = unit.describeFlags();
  return row;
}

} // namespace

std::string Unit::describeFlags() const {
  if (!opt || runLine == 0)
    return flags.text();
  std::string text;
  for (const LlcFlags& earlier : opt->earlier)
    text += "opt " + earlier.text() + " | ";
  return llvm::StringRef(text + (opt->isLast ? "opt " : "llc ") + flags.text()).rtrim().str();
}

std::string Unit::read() const {
  std::string text = clang ? clang->frontEndOutput() : bytes ? *bytes : readFile(path);
  for (const LlcFlags& earlier : opt ? opt->earlier : std::vector<LlcFlags>()) {
    const Program source({path, std::move(text)}, earlier, opt->program.release());
    Compilation run = opt->program.run(source.input(), earlier, source.module().getTargetTriple().str());
    if (!run.succeeded())
      throw FlagError("opt gave no IR to go on with: " + run.message);
    text = std::move(run.output);
  }
  return text;
}

Compiler Unit::backend(const Compiler& chosen) const {
  if (opt && opt->isLast)
    return opt->program.release();
  // A later clang knows its release better than the form of given code shows it.
  bool isChosen =
      !chosen.isLinked() || (chosen.assumesRelease() && clang && clang->release() <= linkedRelease);
  return clang && !isChosen ? *clang : chosen;
}

Program Unit::program(const Compiler& chosen, const std::optional<InputFile>& code) const {
  InputFile input{path, read()};
  if (unsigned release = backend(chosen).release(); clang && clang->release() < release)
    input.bytes = spellForRelease(input.bytes, release);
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
      listener.checked(units[item], rowOf(units[item], body));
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
