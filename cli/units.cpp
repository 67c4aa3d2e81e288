#include "cli/units.h"

#include "cli/arguments.h"
#include "cli/clang_units.h"
#include "codegen/compile/clang_command.h"
#include "codegen/compile/program.h"
#include "codegen/compile/run_lines.h"
#include "codegen/mir/mir_program.h"
#include "support/files.h"
#include "verify/driver/row_pool.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>

namespace wavecheck {
namespace {

void noteUnusedRunLine(const std::string& path, unsigned line, const std::string& why) {
  note(path + ":" + std::to_string(line) + ": RUN line not used: " + why);
}

std::vector<std::string> inputPaths(const Arguments& arguments) {
  if (!arguments.operands().empty() || !arguments.compilerCommand().empty())
    return findInputs(arguments.operands(), arguments.takesSources());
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

void addRunLines(const Unit& file, const Compiler& compiler, UnitList& list) {
  std::vector<Unit>& units = list.units;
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
      ++list.unusedRunLines;
    }
  }
}

Unit unitOfFile(const std::string& path, const LlcFlags& flags) {
  Unit file{path, flags};
  if (path == "-" || !llvm::sys::fs::is_regular_file(path))
    file.bytes = std::make_shared<std::string>(readFile(path));
  return file;
}

void refuseToOverwrite(const Arguments& arguments, const std::vector<Unit>& units) {
  std::vector<std::string> taken = {arguments.value("asm"), arguments.value("baseline")};
  for (const Unit& unit : units)
    taken.push_back(unit.path);
  for (const std::string& output : {arguments.llcFlags().value("o"), arguments.value("html"),
                                    arguments.value("junit"), arguments.value("report")}) {
    bool isDevice = llvm::sys::fs::exists(output) && !llvm::sys::fs::is_regular_file(output);
    if (output.empty() || output == "-" || isDevice)
      continue;
    for (const std::string& other : taken)
      if (other == output || llvm::sys::fs::equivalent(other, output))
        throw InputError(output + ": not written, since it is also an input or another output");
    taken.push_back(output);
  }
}

} // namespace

UnitList listUnits(const Arguments& arguments, const Compiler& compiler) {
  UnitList list;
  if (!arguments.compilerCommand().empty())
    list.units = unitsOfCommand(arguments);
  // The passes that run on MIR may stop anywhere.
  LlcFlags mirFlags = arguments.llcFlags();
  mirFlags.erase("o");
  std::optional<LlcFlags> irFlags;
  for (const std::string& path : inputPaths(arguments)) {
    bool isSource = arguments.takesSources() && isKernelSource(path);
    if (!isSource && !arguments.clangFlags().empty())
      throw InputError(arguments.clangFlags()[0] + " is no flag of llc's, and " + path +
                       " is not HIP or OpenCL");
    if (!isSource && !irFlags) {
      compiler.checkFlags(mirFlags);
      if (!isMir(path, mirFlags))
        irFlags = arguments.compileFlags(compiler);
    }
    try {
      if (isSource) {
        llvm::append_range(list.units, unitsOfSource(path, arguments));
        continue;
      }
      Unit file = unitOfFile(path, isMir(path, mirFlags) ? mirFlags : *irFlags);
      arguments.has("run-lines") ? addRunLines(file, compiler, list) : list.units.push_back(file);
    } catch (const FlagError&) {
      throw;
    } catch (const InputError& error) {
      // A missing compiler is said once, not for each file.
      if (list.problems.empty() || list.problems.back().cause != error.what())
        note(error.what());
      list.problems.push_back({path, error.what()});
      list.missedFiles = true;
    }
  }
  if (list.units.empty() && !list.missedFiles)
    throw InputError("no RUN line could be used");
  refuseToOverwrite(arguments, list.units);
  return list;
}

Unit soleUnit(const Arguments& arguments, const Compiler& compiler) {
  std::vector<Unit> units;
  if (!arguments.compilerCommand().empty())
    units = unitsOfCommand(arguments);
  else if (arguments.operands().empty())
    throw InputError("expected a FILE");
  else if (const std::string& path = arguments.operands()[0]; isKernelSource(path))
    units = unitsOfSource(path, arguments);
  else
    units = {unitOfFile(path, arguments.compileFlags(compiler))};
  if (units.size() > 1)
    throw InputError("give one source file and choose one processor with -mcpu");
  return units[0];
}

std::optional<Verdict> requiredVerdict(const Arguments& arguments) {
  if (!arguments.has("require"))
    return std::nullopt;
  const std::string text = arguments.value("require");
  const llvm::StringRef name = llvm::StringRef(text).split(',').first;
  std::optional<Verdict> verdict = name.ends_with("%") ? Verdict::Tested : verdictNamed(name);
  if (!verdict || *verdict > Verdict::Tested)
    throw InputError("--require takes proved, bounded or tested, not '" + text + "'");
  requiredShare(arguments);
  return verdict;
}

unsigned requiredShare(const Arguments& arguments) {
  const std::string text = arguments.value("require");
  llvm::StringRef share =
      llvm::StringRef(text).contains(',') ? llvm::StringRef(text).split(',').second : text;
  unsigned percent = 0;
  if (share.size() == text.size() && !share.ends_with("%"))
    return 0;
  if (!share.consume_back("%") || share.getAsInteger(10, percent) || percent > 100)
    throw InputError("--require takes a share as 90% or as tested,90%, not '" + text + "'");
  return percent;
}

VerifyOptions verifyOptions(const Arguments& arguments) {
  return {.compiler = arguments.compiler(),
          .check = arguments.checkOptions(),
          .functions = arguments.values("function"),
          .jobs = arguments.jobs(),
          .allFunctions = arguments.has("all-functions")};
}

bool noteCheckerFailure(const Row& row) {
  if (!checkerFailed(row.result))
    return false;
  note(row.file + ": @" + row.function + ": " + row.result.reason);
  return true;
}

bool noteRefusal(const Unit& unit, const std::string& cause, bool flagsAtFault) {
  bool onlyTheLine = flagsAtFault && unit.runLine != 0;
  onlyTheLine ? noteUnusedRunLine(unit.path, unit.runLine, cause) : note(cause);
  return !onlyTheLine;
}

} // namespace wavecheck
