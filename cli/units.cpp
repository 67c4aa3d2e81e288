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

void addFlag(LlcFlags& flags, const LlcFlags::Flag& flag) {
  flag.name == "mattr" ? flags.add(flag) : flags.set(flag.name, flag.value);
}

/// Finds the opt when it is first needed.
class LazyOptimizer {
public:
  LazyOptimizer(const Arguments& arguments, const Compiler& compiler)
      : arguments_(arguments), compiler_(compiler) {}

  const Optimizer& get() {
    if (!optimizer_)
      optimizer_.emplace(arguments_.value("opt"), compiler_,
                         arguments_.seconds("compile-timeout", Compiler::defaultSeconds));
    return *optimizer_;
  }

private:
  const Arguments& arguments_;
  const Compiler& compiler_;
  std::optional<Optimizer> optimizer_;
};

/// Whether the command line's flags, on IR, are opt's.
bool runsOpt(const Arguments& arguments) {
  if (arguments.has("run-lines") || (!arguments.has("opt") && !namesIrPasses(arguments.llcFlags())))
    return false;
  if (arguments.has("asm"))
    throw FlagError("--asm gives the output, so it does not go with -passes or --opt");
  return true;
}

/// The line's flags and then the command line's. Throws FlagError.
LlcFlags flagsOfRunLine(const RunLine& line, const Unit& file, const Compiler& compiler) {
  if (!line.problem.empty())
    throw FlagError(line.problem);
  LlcFlags flags = line.flags;
  for (const LlcFlags::Flag& flag : file.flags.all())
    addFlag(flags, flag);
  if (llvm::StringRef(tripleOf(flags, "")).starts_with("r600"))
    throw FlagError("it is for r600");
  if (line.isOpt)
    return flags;
  compiler.checkFlags(flags);
  if (isMir(file.path, flags))
    return flags;
  if (LlcFlags removed = carryOnToCode(flags); !removed.all().empty())
    note(file.path + ":" + std::to_string(line.line) + ": carrying on to assembly in spite of " +
         removed.text());
  return flags;
}

void addRunLines(const Unit& file, const Compiler& compiler, LazyOptimizer& optimizer, TakesOpt takesOpt,
                 UnitList& list) {
  std::vector<Unit>& units = list.units;
  std::vector<RunLine> lines = readRunLines(file.read());
  if (lines.empty())
    note(file.path + ": no RUN lines");
  size_t first = units.size();
  for (const RunLine& line : lines) {
    // The opt at the start of a pipeline often has a line of its own too.
    const bool feedsOn = line.isOpt && &line != &lines.back() && (&line + 1)->line == line.line;
    if (feedsOn && takesOpt == TakesOpt::No)
      continue;
    try {
      Unit unit{file.path, flagsOfRunLine(line, file, compiler), line.line, file.bytes};
      if (line.isOpt && takesOpt == TakesOpt::No)
        throw FlagError("it does not run llc");
      if (line.isOpt || !line.earlier.empty())
        unit.opt = {optimizer.get(), line.earlier, line.isOpt};
      auto same = std::find_if(units.begin() + first, units.end(), [&](const Unit& other) {
        return other.describeFlags() == unit.describeFlags();
      });
      if (same == units.end())
        units.push_back(std::move(unit));
      else if (!feedsOn)
        throw FlagError("it has the flags of line " + std::to_string(same->runLine));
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

UnitList listUnits(const Arguments& arguments, const Compiler& compiler, TakesOpt takesOpt) {
  UnitList list;
  LazyOptimizer optimizer(arguments, compiler);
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
    const bool isForOpt = takesOpt == TakesOpt::Yes && !isMir(path, mirFlags) && runsOpt(arguments);
    if (isForOpt && isSource)
      throw InputError(path + ": -passes and --opt take IR, which clang's -S -emit-llvm gives");
    if (!isSource && !irFlags && !isForOpt) {
      compiler.checkFlags(mirFlags);
      if (!isMir(path, mirFlags))
        irFlags = arguments.compileFlags(compiler);
    }
    try {
      if (isSource) {
        llvm::append_range(list.units, unitsOfSource(path, arguments));
        continue;
      }
      Unit file = unitOfFile(path, isForOpt || isMir(path, mirFlags) ? mirFlags : *irFlags);
      if (isForOpt)
        file.opt = {.program = optimizer.get(), .isLast = true};
      arguments.has("run-lines") ? addRunLines(file, compiler, optimizer, takesOpt, list)
                                 : list.units.push_back(file);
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
    units = {unitOfFile(path, runsOpt(arguments) ? arguments.llcFlags() : arguments.compileFlags(compiler))};
  if (units.size() > 1)
    throw InputError("give one source file and choose one processor with -mcpu");
  if (runsOpt(arguments))
    units[0].opt = {.program = LazyOptimizer(arguments, compiler).get(), .isLast = true};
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
