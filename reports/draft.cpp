#include "reports/draft.h"

#include "reports/causes/known.h"
#include "reports/pass_names.h"
#include "semantics/state/assumptions.h"
#include "support/hex.h"
#include "support/shell.h"
#include "verify/driver/result_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace wavecheck {
namespace {

/// More backticks than the text has in a row.
std::string fenceFor(llvm::StringRef text, size_t least) {
  std::string fence(least, '`');
  while (text.contains(fence))
    fence += '`';
  return fence;
}

std::string codeBlock(std::string_view language, llvm::StringRef text) {
  std::string fence = fenceFor(text, 3);
  return fence + std::string(language) + "\n" + text.rtrim('\n').str() + "\n" + fence + "\n\n";
}

std::string codeSpan(llvm::StringRef text) {
  std::string fence = fenceFor(text, 1);
  std::string space = text.contains('`') ? " " : "";
  return fence + space + printable(text) + space + fence;
}

/// A message that quotes code in backticks.
std::string markdownMessage(llvm::StringRef message) {
  if (message.count('`') % 2 != 0)
    return markdownText(message);
  std::string text;
  bool isCode = true;
  for (const llvm::StringRef part : llvm::split(message, '`')) {
    isCode = !isCode;
    text += isCode ? codeSpan(part) : markdownText(part);
  }
  return text;
}

/// An input's values in the active lanes, as in `0x01 in lane 0, 0x02 in lanes 1 to 63`.
std::string describeLanes(llvm::ArrayRef<llvm::APInt> values, uint64_t exec) {
  std::vector<std::string> runs;
  for (size_t first = 0; first < values.size(); ++first) {
    if ((exec >> first & 1) == 0)
      continue;
    size_t last = first;
    while (last + 1 < values.size() && (exec >> (last + 1) & 1) != 0 && values[last + 1] == values[first])
      ++last;
    runs.push_back(first == last
                       ? llvm::formatv("{0} in lane {1}", hexOf(values[first]), first).str()
                       : llvm::formatv("{0} in lanes {1} to {2}", hexOf(values[first]), first, last).str());
    first = last;
  }
  return llvm::join(runs, ", ");
}

std::string markdownTable(const VerdictTable& table) {
  std::string text;
  for (const std::vector<std::string>& row : table) {
    for (const std::string& cell : row)
      text +=
          "| " + (cell == "miscompile" || cell == "crash" ? "**" + cell + "**" : markdownText(cell)) + " ";
    text += "|\n";
    if (&row == table.data())
      text += llvm::join(std::vector<std::string>(row.size(), "|---"), "") + "|\n";
  }
  return text + "\n";
}

/// The function's part of llc's output, line for line.
llvm::StringRef functionAssembly(const Finding& finding) {
  llvm::StringRef all = finding.assembly;
  size_t start = all.find("\n" + finding.reduced.function + ":");
  if (start == llvm::StringRef::npos)
    return all;
  return all.slice(start + 1, std::min(all.find("\n.Lfunc_end", start), all.find("\n\t.section", start)));
}

std::string whatHappens(const Finding& finding) {
  const Result& result = finding.result;
  if (result.verdict == Verdict::Crash)
    return "fails with:\n\n" +
           codeBlock("text", llvm::StringRef(finding.blame.verifierMessage + "\n" + result.reason).ltrim());
  std::string text = "gives:\n\n" + codeBlock("asm", functionAssembly(finding));
  if (!result.counterexample)
    return text + "That is wrong: " + markdownMessage(result.reason) + "\n\n";
  const bool isPlain = result.reason.empty() || result.reason.starts_with("wrong ");
  return text + "That code is wrong on this input" +
         (isPlain ? "" : " (" + markdownMessage(result.reason) + ")") + ":\n\n" +
         codeBlock("text", describeWitness(*result.counterexample));
}

std::string where(const Blame& blame) {
  std::string text = "## Where\n\n- Pass: " + markdownText(passName(blame)) + ".";
  text += (blame.evidence.empty() ? "" : " " + markdownText(blame.evidence)) + "\n";
  if (!blame.sourceInstruction.empty())
    text +=
        "- From " + codeSpan(blame.sourceInstruction) + " on, the code computes none of the IR's values.\n";
  if (!blame.machineInstruction.empty())
    text += "- " + codeSpan(blame.machineInstruction) +
            " is the first to write the wrong value. The fault is in it, or in what it reads.\n";
  return text + "\n## Affected\n\n" + markdownTable(configurationTable(blame)) +
         markdownTable(releaseTable(blame));
}

std::string notices(const Finding& finding) {
  std::string text;
  if (!finding.unfinished.empty())
    text += "The function may be larger than it need be: " + markdownText(finding.unfinished) + ".\n\n";
  if (const KnownCause* known = findKnownCause(finding.cause))
    text += "wavecheck knows this cause as " + codeSpan(known->name) + ". " + markdownText(known->summary) +
            ". " +
            (known->report.empty() ? "No public report of it was found." : "It is public: " + known->report) +
            "\n\n";
  return text;
}

std::string caveats(const Finding& finding) {
  std::string text = "## How this was found\n\n";
  text += finding.byFuzzer
              ? "A fuzzer found this: wavecheck, which also reduced it and wrote this draft."
              : "wavecheck, a fuzzer and translation validator, found this in an input that it was given, "
                "reduced it and wrote this draft.";
  if (finding.result.verdict != Verdict::Crash)
    text += " The code was not run on a GPU: the verdict assumes that wavecheck's models of the LangRef and "
            "of AMD's "
            "instructions are right.";
  text += finding.result.assumes.empty() ? "\n\n" : " It also assumes:\n\n";
  for (const std::string& id : finding.result.assumes) {
    const Assumption* assumption = findAssumption(id);
    text += "- " + codeSpan(id) + (assumption ? ": " + markdownText(assumption->meaning) : "") + "\n";
  }
  text += finding.result.assumes.empty() ? "" : "\n";
  return text +
         "Before filing, reproduce it on LLVM's main branch, and search the tracker for an earlier report.\n";
}

/// FileCheck reads `[[` and `{{` as patterns unless it is told not to.
std::string checkLine(llvm::StringRef instruction) {
  return (instruction.contains("[[") || instruction.contains("{{") ? "; CHECK{LITERAL}: " : "; CHECK: ") +
         instruction.str() + "\n";
}

std::string litCommand(const LlcFlags& flags) {
  std::string text;
  for (char c : printable(flags.text()))
    text += c == '%' ? "%%" : std::string(1, c);
  return "; RUN: llc " + text + " < %s";
}

} // namespace

std::string markdownText(std::string_view text) {
  std::string escaped;
  const std::string plain = printable(text);
  for (const auto [index, c] : llvm::enumerate(plain)) {
    // Within a word, an underscore is no markup.
    const bool joinsWords =
        c == '_' && index > 0 && llvm::isAlnum(plain[index - 1]) && llvm::isAlnum(plain[index + 1]);
    if (llvm::StringRef("\\`*_[]<>&|#~!@$").contains(c) && !joinsWords)
      escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string describeWitness(const Counterexample& counterexample) {
  std::string text = describeCounterexample(counterexample);
  // The rest of a work-group's input is a recipe for its memory.
  if (counterexample.place)
    return text;
  std::vector<std::vector<std::string>> rest;
  for (const auto& [name, values] : counterexample.witness.inputs) {
    if (values.size() > 1 && !llvm::all_equal(values))
      rest.push_back({name, describeLanes(values, counterexample.exec)});
    else if (!values.empty() && !name.starts_with('%') && name != "exec" &&
             !llvm::is_contained(
                 llvm::map_range(counterexample.arguments, [](const ShownValue& each) { return each.name; }),
                 name))
      rest.push_back({name, hexOf(values[0])});
  }
  constexpr size_t mostRows = 32;
  if (rest.size() > mostRows) {
    rest.resize(mostRows);
    rest.push_back({"...", "finding.json has the others"});
  }
  return rest.empty() ? text : text + "It also depends on:\n" + indent(tabulate(rest), "  ");
}

std::string passName(const Blame& blame) {
  return blame.pass.empty() ? "instruction selection or later" : passFlag(blame.pass);
}

VerdictTable configurationTable(const Blame& blame) {
  VerdictTable table = {{"Processor"}};
  for (const char* selector : {"SelectionDAG", "GlobalISel"})
    for (const char* level : {" -O0", " -O1", " -O2", " -O3"})
      table[0].push_back(std::string(selector) + level);
  for (const Observation& cell : blame.configurations) {
    if (table.back()[0] != cell.mcpu)
      table.emplace_back(table[0].size())[0] = cell.mcpu;
    table.back()[1 + 4 * cell.globalISel + cell.optLevel % 4] = nameOf(cell.verdict);
  }
  return table;
}

VerdictTable releaseTable(const Blame& blame) {
  VerdictTable table = {{"LLVM"}, {"Same flags"}};
  for (const Observation& cell : blame.releases) {
    table[0].push_back(cell.llvm);
    table[1].emplace_back(nameOf(cell.verdict));
  }
  return table;
}

std::string reproducingCommand(const Finding& finding) {
  llvm::StringRef ir = finding.reduced.ir;
  std::string end = "EOF";
  while (ir.contains(end))
    end += "_";
  return shellWord(finding.llc) + " " + finding.reduced.flags.text() + " -o - <<'" + end + "'\n" +
         ir.rtrim('\n').str() + "\n" + end + "\n";
}

std::string issueDraft(const Finding& finding) {
  return "# [AMDGPU] " + markdownText(finding.title) + "\n\nWith LLVM " + markdownText(finding.llvm) +
         ",\n\n" + codeBlock("sh", reproducingCommand(finding)) + whatHappens(finding) + notices(finding) +
         where(finding.blame) + caveats(finding);
}

std::string litTest(const Finding& finding) {
  // lit reads nothing after END., so no text of the user's can become a command.
  std::string fixme = "; END.\n\n; FIXME: " + printable(finding.title);
  if (finding.result.verdict == Verdict::Crash)
    return litCommand(finding.reduced.flags) + "\n; XFAIL: *\n" + fixme + ".\n\n" + finding.reduced.ir;

  std::string text = litCommand(finding.reduced.flags) + " | FileCheck %s\n" + fixme +
                     ". The checks record the wrong code.\n";
  if (finding.result.counterexample)
    text += indent(describeWitness(*finding.result.counterexample), "; ");
  text += "\n";
  for (llvm::StringRef line : llvm::split(functionAssembly(finding), '\n'))
    if (llvm::StringRef code = line.split(';').first.trim(); !code.empty())
      text += checkLine(code);
  return text + finding.reduced.ir;
}

} // namespace wavecheck
