#include "cli/clang_units.h"

#include "cli/arguments.h"
#include "codegen/compile/clang_command.h"
#include "codegen/compile/given_code.h"
#include "support/shell.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace wavecheck {
namespace {

using Words = std::vector<std::string>;

/// llc's flags, without those that say what becomes of the code.
LlcFlags backendFlagsOf(const Arguments& arguments) {
  LlcFlags flags = arguments.llcFlags();
  flags.erase("o");
  flags.erase("filetype");
  return flags;
}

Unit unitOf(const ClangJob& job, Words invocation, const Arguments& arguments) {
  Unit unit{.path = job.source(), .flags = job.backendFlags(), .clang = Compiler(job)};
  unit.clang->setTimeLimit(arguments.seconds("compile-timeout", Compiler::defaultSeconds));
  unit.invocation = std::move(invocation);
  if (arguments.llcFlags().value("filetype") == "obj") {
    unit.flags.set("filetype", "obj");
    unit.invocation.insert(unit.invocation.begin(), "-filetype=obj");
  }
  if (arguments.has("clang"))
    unit.invocation.insert(unit.invocation.begin(), "--clang=" + arguments.value("clang"));
  return unit;
}

bool isChosen(const ClangJob& job, const LlcFlags& choice) {
  LlcFlags flags = job.backendFlags();
  std::string has = flags.features();
  std::string wanted = choice.features();
  return choice.value("mcpu", flags.value("mcpu")) == flags.value("mcpu") &&
         llvm::all_of(llvm::split(wanted, ','), [&](llvm::StringRef feature) {
           return feature.empty() || llvm::is_contained(llvm::split(has, ','), feature);
         });
}

/// The processor of the code given with --asm stands in for a missing -mcpu.
void takeProcessorFromCode(LlcFlags& flags, const Arguments& arguments) {
  std::optional<InputFile> code = flags.has("mcpu") ? std::nullopt : arguments.givenCode();
  if (std::string processor = code ? processorOfCode(*code) : ""; !processor.empty())
    flags.set("mcpu", processor);
}

} // namespace

std::vector<Unit> unitsOfCommand(const Arguments& arguments) {
  Words command = unquoteCommand(arguments.compilerCommand());
  LlcFlags choice = backendFlagsOf(arguments);
  for (const LlcFlags::Flag& flag : choice.all())
    if (flag.name != "mcpu" && flag.name != "mattr")
      throw InputError(flag.word() + " stands outside the command of " + command[0] +
                       ", which ends at the first of wavecheck's options");
  takeProcessorFromCode(choice, arguments);

  std::vector<ClangJob> jobs = jobsOfCommand(command, arguments.value("clang"));
  std::set<std::string> sources;
  std::set<std::string> targets;
  for (const ClangJob& job : jobs) {
    sources.insert(job.source());
    targets.insert(job.targetId());
  }
  std::vector<Unit> units;
  for (const ClangJob& job : jobs) {
    if (!isChosen(job, choice))
      continue;
    Words invocation = command;
    std::erase_if(invocation,
                  [&](const std::string& word) { return word != job.source() && sources.contains(word); });
    if (targets.size() > 1)
      invocation.insert(invocation.begin(), "-mcpu=" + job.targetId());
    units.push_back(unitOf(job, std::move(invocation), arguments));
  }
  if (units.empty())
    throw InputError("the command compiles for " + llvm::join(targets, ", ") + ", not for " + choice.text());
  if (llvm::any_of(jobs, std::mem_fn(&ClangJob::wasLinkTime)) && !arguments.has("asm"))
    note("the command leaves code generation to a later step; checking the code that " + jobs[0].driver() +
         " emits for each file alone");
  return units;
}

std::vector<Unit> unitsOfSource(const std::string& path, const Arguments& arguments) {
  SourceOptions options{arguments.value("clang"), backendFlagsOf(arguments), arguments.clangFlags()};
  takeProcessorFromCode(options.backendFlags, arguments);
  std::vector<ClangJob> jobs = jobsOfSource(path, options);
  std::vector<Unit> units;
  for (const ClangJob& job : jobs) {
    Words invocation = options.backendFlags.words();
    llvm::append_range(invocation, options.clangFlags);
    if (jobs.size() > 1) {
      std::erase_if(invocation, [](const std::string& word) {
        return word.starts_with("--offload-arch") || word.starts_with("-mcpu");
      });
      invocation.push_back("--offload-arch=" + job.targetId());
    }
    invocation.push_back(pathAsOperand(path));
    units.push_back(unitOf(job, std::move(invocation), arguments));
    units.back().path = path;
  }
  return units;
}

} // namespace wavecheck
