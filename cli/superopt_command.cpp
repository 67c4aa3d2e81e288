#include "cli/arguments.h"
#include "cli/terminal.h"
#include "cli/units.h"
#include "superopt/report/output.h"
#include "superopt/report/ranking.h"
#include "support/files.h"
#include "support/shell.h"
#include "verify/driver/result_text.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace wavecheck {
namespace {

using superopt::Entry;
using superopt::Measured;
using superopt::Metric;

constexpr size_t longestListingShown = 40;

Metric metricOf(const Arguments& arguments) {
  std::string name = arguments.value("cost", "cycles");
  if (name != "cycles" && name != "size" && name != "instructions")
    throw InputError("--cost takes cycles, size or instructions, not '" + name + "'");
  return name == "cycles" ? Metric::Cycles : name == "size" ? Metric::Size : Metric::Instructions;
}

std::vector<Register> resultRegisters(const Arguments& arguments) {
  std::string list = arguments.value("results", "v0");
  std::vector<Register> registers;
  try {
    for (const Operand& operand : readInstruction("s_nop " + list).operands)
      registers.push_back(operand.kind == Operand::Kind::Register ? operand.reg
                                                                  : Register{RegisterFile::Null});
  } catch (const InputError&) {
    registers.clear();
  }
  if (registers.size() != size_t(llvm::count(list, ',')) + 1 ||
      !llvm::all_of(registers, superopt::locationOf))
    throw InputError("--results takes registers such as v0,v[2:3],s4, not '" + list + "'");
  return registers;
}

superopt::ImproveOptions optionsOf(const Arguments& arguments) {
  superopt::ImproveOptions options{.compiler = arguments.compiler(),
                                   .functions = arguments.values("function"),
                                   .results = resultRegisters(arguments)};
  superopt::Options& search = options.search;
  search.metric = metricOf(arguments);
  uint64_t length = arguments.number("length", search.length);
  if (length < 1 || length > superopt::longestSearch)
    throw InputError("--length takes 1, 2 or 3");
  search.length = length;
  search.seconds = arguments.seconds("timeout", search.seconds);
  search.threads = arguments.jobs();
  search.cacheFolder = arguments.checkOptions().cacheFolder;
  if (arguments.has("newer-llc"))
    options.newer = Compiler(arguments.value("newer-llc"));
  if (arguments.has("asm"))
    options.code = {arguments.value("asm"), readFile(arguments.value("asm"))};
  return options;
}

std::string describeChange(const Measured& before, const Measured& after) {
  auto figure = [](int from, int to, const char* unit) {
    return std::to_string(from) + (from == to ? "" : " -> " + std::to_string(to)) + " " + unit;
  };
  std::vector figures{figure(before.cost.instructions, after.cost.instructions, "instructions"),
                      figure(before.cost.cycles, after.cost.cycles, "cycles"),
                      figure(before.cost.bytes, after.cost.bytes, "bytes"),
                      figure(before.vgprs, after.vgprs, "VGPRs"), figure(before.sgprs, after.sgprs, "SGPRs")};
  if (before.innerLoopCycles != 0)
    figures[1] += " (" + figure(before.innerLoopCycles, after.innerLoopCycles, "in inner loops)");
  if (before.occupancy != after.occupancy)
    figures.push_back(figure(before.occupancy, after.occupancy, "waves on a SIMD"));
  return llvm::join(figures, ", ");
}

std::string describeProof(const Result& whole) {
  return whole.verdict == Verdict::Proved ? "proved"
         : whole.verdict <= Verdict::Tested
             ? "each change is proved, and the whole function is " + std::string(nameOf(whole.verdict))
             : "each change is proved, and the whole function gets the original's verdict, " +
                   std::string(nameOf(whole.verdict));
}

std::string describeEntry(const Entry& entry) {
  std::string name = printable(entry.function.empty() ? entry.file : "@" + entry.function);
  if (!entry.improvement)
    return "  skipped    " + name + "  " + printable(entry.reason) + "\n";
  const superopt::Improvement& improvement = *entry.improvement;
  std::string late = improvement.finished ? "" : " (the time ran out)";
  if (!improvement.after)
    return "  unchanged  " + name + "  " +
           printable(improvement.reason.empty() ? "nothing cheaper found" : improvement.reason) + late + "\n";
  std::string text = "  cheaper    " + name + "  " + describeChange(improvement.before, *improvement.after) +
                     "; " + describeProof(improvement.whole) + late + "\n";
  for (const superopt::Rewrite& rewrite : improvement.rewrites) {
    if (rewrite.loopDepth > 0)
      text.append("    at loop depth ").append(std::to_string(rewrite.loopDepth)).append(":\n");
    text.append(indent(llvm::join(rewrite.before, "\n"), "    - "));
    text.append(rewrite.after.empty() ? "" : indent(llvm::join(rewrite.after, "\n"), "    + ")).append("\n");
  }
  if (size_t(llvm::count(improvement.after->assembly, '\n')) <= longestListingShown)
    text += indent(improvement.after->assembly, "    ") + "\n";
  return text;
}

/// What -o writes.
class Output {
public:
  /// The search needs assembly to rewrite, so an object is made only at the end.
  Output(const Arguments& arguments, std::vector<Unit>& units)
      : path_(arguments.llcFlags().value("o")), isObject_(arguments.llcFlags().value("filetype") == "obj") {
    if (!isWanted())
      return;
    if (units.size() > 1)
      throw InputError("-o goes with one file under one configuration");
    if (path_ == "-" && arguments.json())
      throw InputError("-o - does not go with --json, since standard output then holds only JSON");
    for (Unit& unit : units)
      unit.flags.erase("filetype");
  }

  bool isWanted() const { return !path_.empty() && path_ != "/dev/null"; }
  bool takesStandardOutput() const { return path_ == "-"; }
  void start(const std::string& code, const Target& target) {
    if (isCodeObject(code))
      throw InputError(
          "-o cannot rewrite a code object; give the IR, the source or assembly, and -filetype=obj");
    code_ = {code, target};
  }
  void add(const Entry& entry) {
    if (entry.improvement)
      patch_.insert(entry.improvement->patch.begin(), entry.improvement->patch.end());
  }
  void write() const {
    if (!code_)
      return;
    std::string code = superopt::applyPatch(code_->first, patch_);
    if (isObject_)
      code = superopt::assembleObject(code, code_->second);
    if (takesStandardOutput())
      llvm::outs() << code;
    else
      writeFile(path_, code);
  }

private:
  std::string path_;
  bool isObject_;
  std::optional<std::pair<std::string, Target>> code_;
  superopt::Patch patch_;
};

int superoptimize(const Arguments& arguments) {
  superopt::ImproveOptions options = optionsOf(arguments);
  UnitList list = listUnits(arguments, options.compiler);
  if (list.units.size() > 1 && options.code)
    throw InputError("--asm goes with one file under one configuration");
  Output output(arguments, list.units);
  llvm::raw_ostream& out = output.takesStandardOutput() ? llvm::errs() : llvm::outs();
  ProgressLine progress;
  options.search.progress = [&](const std::string& text) { progress.show(text); };

  superopt::Ranking ranking(options);
  std::set<std::string> names;
  bool badInput = list.missedFiles;
  const Unit* headed = nullptr;
  superopt::ImproveListener listener;
  listener.improved = [&](const Unit& unit, const Entry& entry) {
    progress.clear();
    if (std::exchange(headed, &unit) != &unit && !arguments.json())
      out << printable(entry.file + (entry.flags.empty() ? "" : "  " + entry.flags)) << '\n';
    arguments.json() ? out << toJSON(entry) << '\n' : out << describeEntry(entry);
    out.flush();
    names.insert(entry.function);
    ranking.add(unit, entry);
    output.add(entry);
  };
  listener.refused = [&](const Unit&, const std::string& cause) {
    progress.clear();
    note(cause);
    badInput = true;
  };
  if (output.isWanted())
    listener.compiled = [&](const std::string& code, const Target& target) { output.start(code, target); };
  improveUnits(list.units, options, listener);
  output.write();
  if (arguments.has("report"))
    writeFile(arguments.value("report"), ranking.report());
  progress.clear();
  if (!arguments.json() && (!badInput || !names.empty()))
    out << ranking.summary();
  for (const std::string& name : options.functions)
    if (!badInput && !names.contains(name))
      throw InputError("no function @" + name + " is defined");
  return badInput ? exitBadInput : exitNothingWrong;
}

} // namespace

Command superoptCommand() {
  return {
      .name = "superopt",
      .usage = "[llc flags] [OPTION...] PATH...",
      .summary = "Search for cheaper machine code, and prove it",
      .details = R"(
A PATH is IR, bitcode, HIP, OpenCL, a folder of them, or assembly whose name ends in .s. A change is
offered only if it is proved where it stands and keeps the rules for waits and hazards. The whole
changed function is then checked as verify would check it. -o FILE writes the improved assembly, or
with -filetype=obj a code object. Cycles come from LLVM's scheduling model; nothing is timed on a
GPU. --timeout is 30 seconds unless given, and the best code so far is shown when it runs out.
)",
      .options = {{"cost", "KIND", "Minimise cycles (the default), size or instructions"},
                  {"length", "N", "Search for replacements of up to N instructions: 1, 2 (the default) or 3"},
                  {"function", "NAME", "Improve only this function; may be repeated"},
                  {"run-lines", "", "Take the configurations from each file's RUN lines"},
                  {"report", "FILE",
                   "Write the missed optimizations there, ranked, with a draft report for each"},
                  {"newer-llc", "PATH", "Say in that report whether this llc misses each of them too"},
                  {"results", "REGISTERS", "For assembly without IR: what it returns (default: v0)"},
                  llcOption,
                  clangOption,
                  asmOption,
                  releaseOption,
                  compileTimeoutOption},
      .run = superoptimize};
}

} // namespace wavecheck
