#include "cli/units.h"

#include "cli/arguments.h"
#include "codegen/compile/program.h"
#include "codegen/compile/run_lines.h"
#include "codegen/mir/mir_program.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>

namespace wavecheck {
namespace {

void noteUnusedRunLine(const std::string& path, unsigned line, const std::string& why) {
  note(path + ":" + std::to_string(line) + ": RUN line not used: " + why);
}

std::vector<std::string> inputPaths(const Arguments& arguments) {
  if (!arguments.operands().empty())
    return findInputs(arguments.operands());
  if (llvm::sys::Process::StandardInIsUserInput())
    throw InputError("no input: name a file or a folder, or - for standard input");
  return {"-"};
}

/// The line's flags and then the command line's. Throws FlagError.
LlcFlags flagsOfRunLine(const RunLine& line, const Unit& file, const Compiler& compiler) {
  if (!line.problem.empty())
    throw FlagError(line.problem);
  LlcFlags flags = line.flags;
  for (const LlcFlags::Flag& flag : file.flags.all())
    flag.name == "mattr" ? flags.add(flag) : flags.set(flag.name, flag.value);
  if (llvm::StringRef(tripleOf(flags, "")).starts_with("r600"))
    throw FlagError("it is for r600");
  compiler.checkFlags(flags);
  if (isMir(file.path, flags))
    return flags;
  if (LlcFlags removed = carryOnToCode(flags); !removed.all().empty())
    note(file.path + ":" + std::to_string(line.line) + ": carrying on to assembly in spite of " +
         removed.text());
  return flags;
}

void addRunLines(const Unit& file, const Compiler& compiler, std::vector<Unit>& units) {
  std::vector<RunLine> lines = readRunLines(file.read());
  if (lines.empty())
    note(file.path + ": no RUN lines");
  size_t first = units.size();
  for (const RunLine& line : lines) {
    try {
      LlcFlags flags = flagsOfRunLine(line, file, compiler);
      auto same = std::find_if(units.begin() + first, units.end(),
                               [&](const Unit& unit) { return unit.flags == flags; });
      if (same != units.end())
        throw FlagError("it has the flags of line " + std::to_string(same->runLine));
      units.push_back({file.path, flags, line.line, file.bytes});
    } catch (const FlagError& error) {
      noteUnusedRunLine(file.path, line.line, error.what());
    }
  }
}

} // namespace

UnitList listUnits(const Arguments& arguments, const Compiler& compiler) {
  bool fromRunLines = arguments.has("run-lines");
  // The passes that run on MIR may stop anywhere.
  LlcFlags mirFlags = arguments.llcFlags();
  mirFlags.erase("o");
  compiler.checkFlags(mirFlags);
  std::optional<LlcFlags> irFlags;
  UnitList list;
  for (const std::string& path : inputPaths(arguments)) {
    if (!irFlags && !isMir(path, mirFlags))
      irFlags = arguments.compileFlags(compiler);
    try {
      Unit file{path, isMir(path, mirFlags) ? mirFlags : *irFlags};
      if (path == "-" || !llvm::sys::fs::is_regular_file(path))
        file.bytes = std::make_shared<std::string>(readFile(path));
      fromRunLines ? addRunLines(file, compiler, list.units) : list.units.push_back(file);
    } catch (const InputError& error) {
      note(error.what());
      list.missedFiles = true;
    }
  }
  if (list.units.empty() && !list.missedFiles)
    throw InputError("no RUN line could be used");
  return list;
}

std::optional<Verdict> requiredVerdict(const Arguments& arguments) {
  if (!arguments.has("require"))
    return std::nullopt;
  std::optional<Verdict> verdict = verdictNamed(arguments.value("require"));
  if (!verdict || *verdict > Verdict::Tested)
    throw InputError("--require takes proved, bounded or tested, not '" + arguments.value("require") + "'");
  return verdict;
}

VerifyOptions verifyOptions(const Arguments& arguments) {
  return {.compiler = arguments.compiler(),
          .check = arguments.checkOptions(),
          .functions = arguments.values("function"),
          .jobs = arguments.jobs()};
}

bool noteRefusal(const Unit& unit, const std::string& cause, bool flagsAtFault) {
  bool onlyTheLine = flagsAtFault && unit.runLine != 0;
  onlyTheLine ? noteUnusedRunLine(unit.path, unit.runLine, cause) : note(cause);
  return !onlyTheLine;
}

} // namespace wavecheck
