#include "cli/arguments.h"
#include "cli/terminal.h"
#include "cli/units.h"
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
  if (arguments.has("asm"))
    options.code = {arguments.value("asm"), readFile(arguments.value("asm"))};
  return options;
}

std::string describeChange(const Measured& before, const Measured& after) {
  auto figure = [](int from, int to, const char* unit) {
    return std::to_string(from) + (from == to ? "" : " -> " + std::to_string(to)) + " " + unit;
  };
  return llvm::join(std::array{figure(before.cost.instructions, after.cost.instructions, "instructions"),
                               figure(before.cost.cycles, after.cost.cycles, "cycles"),
                               figure(before.cost.bytes, after.cost.bytes, "bytes"),
                               figure(before.vgprs, after.vgprs, "VGPRs"),
                               figure(before.sgprs, after.sgprs, "SGPRs")},
                    ", ");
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
                     "; proved" + late + "\n";
  for (const superopt::Rewrite& rewrite : improvement.rewrites)
    text += indent(llvm::join(rewrite.before, "\n"), "    - ") +
            indent(llvm::join(rewrite.after, "\n"), "    + ") + "\n";
  if (size_t(llvm::count(improvement.after->assembly, '\n')) <= longestListingShown)
    text += indent(improvement.after->assembly, "    ") + "\n";
  return text;
}

int superoptimize(const Arguments& arguments) {
  superopt::ImproveOptions options = optionsOf(arguments);
  UnitList list = listUnits(arguments, options.compiler);
  if (list.units.size() > 1 && options.code)
    throw InputError("--asm goes with one file under one configuration");
  ProgressLine progress;
  options.search.progress = [&](const std::string& text) { progress.show(text); };

  superopt::Ranking ranking(options);
  std::set<std::string> names;
  bool badInput = list.missedFiles;
  for (const Unit& unit : list.units) {
    bool headed = arguments.json();
    try {
      improveUnit(unit, options, [&](const Entry& entry) {
        progress.clear();
        if (!std::exchange(headed, true))
          llvm::outs() << printable(entry.file + (entry.flags.empty() ? "" : "  " + entry.flags)) << '\n';
        arguments.json() ? llvm::outs() << toJSON(entry) << '\n' : llvm::outs() << describeEntry(entry);
        llvm::outs().flush();
        names.insert(entry.function);
        ranking.add(unit, entry);
      });
    } catch (const InputError& error) {
      progress.clear();
      note(error.what());
      badInput = true;
    }
  }
  if (arguments.has("report"))
    writeFile(arguments.value("report"), ranking.report());
  progress.clear();
  if (!arguments.json() && (!badInput || !names.empty()))
    llvm::outs() << ranking.summary();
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
A PATH is IR, bitcode, a folder of them, or assembly whose name ends in .s. Code is offered only if
LLVM's assembler takes it and the whole changed function is proved. Cycles come from LLVM's
scheduling model; nothing is timed on a GPU. --timeout is 30 seconds unless given, and the best code
so far is shown when it runs out.
)",
      .options = {{"cost", "KIND", "Minimise cycles (the default), size or instructions"},
                  {"length", "N", "Search for replacements of up to N instructions: 1, 2 (the default) or 3"},
                  {"function", "NAME", "Improve only this function; may be repeated"},
                  {"run-lines", "", "Take the configurations from each file's RUN lines"},
                  {"report", "FILE",
                   "Write the missed optimizations there, ranked, with a draft report for each"},
                  {"results", "REGISTERS", "For assembly without IR: what it returns (default: v0)"},
                  llcOption,
                  asmOption,
                  releaseOption,
                  compileTimeoutOption},
      .run = superoptimize};
}

} // namespace wavecheck
