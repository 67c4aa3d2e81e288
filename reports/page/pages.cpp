#include "reports/page/pages.h"

#include "codegen/target/target.h"
#include "reports/causes/known.h"
#include "reports/draft.h"
#include "reports/page/campaign_plots.h"
#include "reports/page/html.h"
#include "semantics/state/assumptions.h"
#include "support/shell.h"
#include "verify/driver/result_text.h"
#include "verify/driver/row_pool.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

Markup section(const char* heading, const Markup& content) {
  return element("section", {element("h3", heading), content});
}

Markup textSection(const char* heading, const std::string& text) {
  return text.empty() ? Markup() : section(heading, element("pre", llvm::StringRef(text).trim('\n').str()));
}

Markup sideBySide(const Markup& left, const Markup& right) {
  return element("div", {left, right}, {{"class", "sides"}});
}

Markup verdictLabel(Verdict verdict) {
  std::string name(nameOf(verdict));
  return element("span", name, {{"class", name}});
}

Markup traceSection(const char* heading, const std::vector<TraceLine>& trace, llvm::StringRef parting) {
  Markup rows;
  for (const std::vector<std::string>& step : traceSteps(trace))
    rows += element("tr", {element("td", step[0]), element("td", step[1])},
                    {{"class", step[0] == parting.trim() ? "parting" : ""}});
  return rows.empty() ? rows
                      : section(heading, element("div", element("table", rows, {{"class", "trace"}}),
                                                 {{"class", "scroll"}}));
}

Markup matrix(const VerdictTable& table) {
  Markup rows;
  for (const std::vector<std::string>& row : table) {
    Markup cells;
    for (const std::string& cell : row)
      cells += &row == table.data() || cells.empty() ? element("th", cell)
                                                     : element("td", cell, {{"class", cell}});
    rows += element("tr", cells);
  }
  return element("table", rows, {{"class", "matrix"}});
}

Markup resultSections(const Result& result) {
  Markup assumptions;
  for (const std::string& id : result.assumes) {
    const Assumption* assumption = findAssumption(id);
    assumptions += element("li", id + (assumption ? ": " + std::string(assumption->meaning) : ""));
  }
  return {result.counterexample ? textSection("Witness", describeWitness(*result.counterexample))
                                : textSection("Reason", result.reason),
          assumptions.empty() ? assumptions : section("Assumes", element("ul", assumptions))};
}

Markup linkTo(const std::string& address) {
  // Any other scheme might run a script.
  bool isWebLink = address.starts_with("https://") || address.starts_with("http://");
  return isWebLink ? element("a", address, {{"href", address}}) : Markup(address);
}

Markup notices(const Finding& finding) {
  Markup text;
  if (const KnownCause* known = findKnownCause(finding.cause))
    text +=
        element("p", {"Known cause: ", known->summary, ". ",
                      known->report.empty() ? Markup("No public report was found.") : linkTo(known->report)});
  if (const Mark& mark = finding.mark; !mark.link.empty() || !mark.note.empty())
    text += element("p", {linkTo(mark.link), " ", mark.note});
  if (!finding.unfinished.empty())
    text += element("p", "The function may be larger than it need be: " + finding.unfinished + ".");
  return text;
}

/// By number, as in `gfx803` for fiji, with the finding's own first.
std::vector<std::string> failingProcessors(const Finding& finding) {
  std::vector<std::string> names = {finding.reduced.flags.value("mcpu", "generic")};
  for (const Observation& cell : finding.blame.configurations)
    if (isFault(cell.verdict))
      names.push_back(cell.mcpu);
  std::vector<std::string> processors;
  for (std::string& name : names) {
    if (!name.starts_with("gfx") && name != "generic")
      try {
        name = describeTarget("amdgcn", name).processor;
      } catch (const std::runtime_error&) {
        name = printable(name); // Only another release knows it.
      }
    if (!llvm::is_contained(processors, name))
      processors.push_back(name);
  }
  return processors;
}

Page::Entry entryOf(const Finding& finding) {
  const Blame& blame = finding.blame;
  const Markup actions =
      element("p",
              {element("button", "Copy the draft", {{"class", "copy"}, {"type", "button"}}),
               element("a", "Link to this finding", {{"href", "#" + finding.id}})},
              {{"class", "actions"}});
  Markup details = {
      notices(finding),
      actions,
      resultSections(finding.result),
      sideBySide(traceSection("IR on the witness", finding.sourceTrace, blame.sourceInstruction),
                 traceSection("Machine code on the witness", finding.machineTrace, blame.machineInstruction)),
      sideBySide(textSection("Command", reproducingCommand(finding)),
                 textSection("Assembly", finding.listing)),
      section("Pass", element("p", passName(blame) + ". " + blame.evidence)),
      section("Affected", element("div", {matrix(configurationTable(blame)), matrix(releaseTable(blame))},
                                  {{"class", "scroll"}})),
      section("Draft for LLVM's tracker", element("pre", issueDraft(finding), {{"class", "draft"}})),
      element("p", "First met in @" + finding.original.function + ". Key: " + finding.key,
              {{"class", "quiet"}})};
  const std::vector<std::string> processors = failingProcessors(finding);
  return {finding.id,
          {finding.id,
           verdictLabel(finding.result.verdict),
           {finding.title, element("div", finding.cause, {{"class", "quiet"}})},
           finding.reduced.flags.globalISel() ? "GlobalISel" : "SelectionDAG",
           passName(blame),
           processors[0] + (processors.size() > 1 ? " +" + std::to_string(processors.size() - 1) : ""),
           std::to_string(finding.count),
           statusOf(finding),
           formatTime(finding.firstSeen)},
          details,
          {{"Fails on", processors}}};
}

Markup tiles(std::initializer_list<std::pair<size_t, std::string>> numbers) {
  Markup items;
  for (const auto& [number, noun] : numbers) {
    const char* ending = number == 1 ? "" : noun.ends_with("sh") ? "es" : "s";
    items += element("li", {element("b", std::to_string(number)), " ", noun, ending});
  }
  return element("ul", items, {{"id", "counts"}});
}

Markup legend(const std::map<Verdict, size_t>& counts) {
  static const std::map<Verdict, const char*> meanings = {
      {Verdict::Proved, "The code is right on every input."},
      {Verdict::Bounded, "It is right on every input that keeps its loops within a bound."},
      {Verdict::Tested, "It was right on the inputs that were tried, but there is no proof."},
      {Verdict::Inconclusive, "Too little could be compared, or a difference could not be judged."},
      {Verdict::Undefined, "No input was found on which the source is defined."},
      {Verdict::Unsupported, "It holds something that wavecheck does not model."},
      {Verdict::Rejected, "The compiler declined it with a message."},
      {Verdict::Miscompile, "The code is wrong on the input shown, or breaks a rule of the hardware."},
      {Verdict::Crash, "The compiler crashed or hung."}};
  Markup rows;
  for (const auto& [verdict, count] : llvm::reverse(counts))
    rows += element("tr", {element("td", std::to_string(count)), element("td", verdictLabel(verdict)),
                           element("td", meanings.at(verdict))});
  return element("table", rows, {{"id", "legend"}});
}

Markup testCase(const Row& row, bool fails) {
  const Result& result = row.result;
  std::string verdict(nameOf(result.verdict));
  std::string message = verdict + ": " + describeResult(result);
  std::string details = (result.counterexample ? describeCounterexample(*result.counterexample) : "") +
                        row.assembly + row.replay;
  Markup outcome = checkerFailed(result) ? element("error", "", {{"message", result.reason}})
                   : fails ? element("failure", details, {{"type", verdict}, {"message", message}})
                   : result.verdict > Verdict::Tested ? element("skipped", "", {{"message", message}})
                                                      : element("system-out", message);
  return {element("testcase", outcome,
                  {{"classname", row.file},
                   {"name", row.function + " " + row.flags},
                   {"time", std::to_string(row.seconds)}}),
          "\n"};
}

} // namespace

std::string findingsPage(const std::vector<Finding>& findings, const std::vector<RunProgress>& progress) {
  std::map<std::string, int64_t> causes; // When each was first seen.
  for (const Finding& finding : findings) {
    int64_t& first = causes.try_emplace(finding.cause, finding.firstSeen).first->second;
    first = std::min(first, finding.firstSeen);
  }
  auto ordered = llvm::to_vector(llvm::make_pointer_range(findings));
  std::ranges::sort(ordered, {}, [&](const Finding* finding) {
    return std::tuple(-causes[finding->cause], finding->cause, finding->firstSeen, finding);
  });

  Page page{.title = "wavecheck findings",
            .columns = {{"Finding"},
                        {"Verdict", true},
                        {"Title and cause"},
                        {"Selector", true},
                        {"Pass", true},
                        {"Fails on", true},
                        {"Count"},
                        {"Status", true},
                        {"First seen"}}};
  uint64_t failures = 0;
  size_t crashes = 0;
  std::set<std::string> listed, settled;
  for (const Finding* finding : ordered) {
    page.entries.push_back(entryOf(*finding));
    page.entries.back().repeatsGroup = !listed.insert(finding->cause).second;
    failures += finding->count;
    crashes += finding->result.verdict == Verdict::Crash;
    if (const std::string status = statusOf(*finding); status != "new" && status != "seen again")
      settled.insert(finding->cause);
  }
  page.figures = {tiles({{findings.size() - crashes, "miscompile"},
                         {crashes, "crash"},
                         {causes.size(), "cause"},
                         {causes.size() - settled.size(), "new cause"}}),
                  campaignPlots(llvm::to_vector(llvm::make_second_range(causes)), progress)};
  page.summary = counted(findings.size(), "finding") + " from " + counted(failures, "failure") +
                 ", the latest causes first. Times are in UTC. Click a row to unfold it.";
  return page.html();
}

std::string verdictsPage(const std::vector<Row>& rows) {
  Page page{
      .title = "wavecheck verdicts",
      .columns = {
          {"Function"}, {"Verdict", true}, {"Details"}, {"File", true}, {"Processor", true}, {"Flags"}}};
  std::map<Verdict, size_t> counts;
  auto worstFirst = llvm::to_vector(llvm::make_pointer_range(rows));
  std::ranges::sort(worstFirst, {},
                    [](const Row* row) { return std::pair(-static_cast<int>(row->result.verdict), row); });
  for (const Row& row : llvm::make_pointee_range(worstFirst)) {
    ++counts[row.result.verdict];
    Markup details = {resultSections(row.result),
                      sideBySide(textSection("IR", row.source), textSection("Assembly", row.assembly)),
                      textSection("Replay", row.replay)};
    page.entries.push_back({"",
                            {"@" + row.function, verdictLabel(row.result.verdict), describeResult(row.result),
                             row.file, row.mcpu, row.flags},
                            details});
  }
  page.figures = legend(counts);
  page.summary = summarise(counts) + ". Click a row to unfold it.";
  return page.html();
}

std::string junitXml(const std::vector<Row>& rows, std::optional<Verdict> required,
                     const std::vector<InputProblem>& problems, unsigned share) {
  Markup suites = "\n";
  for (llvm::ArrayRef<Row> rest = rows; !rest.empty();) {
    auto suite = rest.take_while(
        [&](const Row& row) { return row.file == rest[0].file && row.flags == rest[0].flags; });
    Markup cases = "\n";
    size_t failures = 0;
    size_t errors = 0;
    size_t skipped = 0;
    for (const Row& row : suite) {
      bool fails = failsRequirement(row.result.verdict, required) || ranTooLittle(row.result, share);
      if (checkerFailed(row.result))
        ++errors;
      else if (fails)
        ++failures;
      else
        skipped += row.result.verdict > Verdict::Tested;
      cases += testCase(row, fails);
    }
    suites += {element("testsuite", cases,
                       {{"name", suite[0].file + " " + suite[0].flags},
                        {"tests", std::to_string(suite.size())},
                        {"failures", std::to_string(failures)},
                        {"errors", std::to_string(errors)},
                        {"skipped", std::to_string(skipped)}}),
               "\n"};
    rest = rest.drop_front(suite.size());
  }
  for (const auto& [file, cause] : problems) {
    Markup entry = element("testcase", element("error", "", {{"message", cause}}),
                           {{"classname", file}, {"name", "input"}});
    suites += {element("testsuite", entry, {{"name", file}, {"tests", "1"}, {"errors", "1"}}), "\n"};
  }
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + element("testsuites", suites).source() + "\n";
}

} // namespace wavecheck
