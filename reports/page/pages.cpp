#include "reports/page/pages.h"

#include "reports/draft.h"
#include "reports/page/html.h"
#include "semantics/state/assumptions.h"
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
  return {result.counterexample ? textSection("Witness", describeCounterexample(*result.counterexample))
                                : textSection("Cause", result.reason),
          assumptions.empty() ? assumptions : section("Assumes", element("ul", assumptions))};
}

Markup markSection(const Mark& mark) {
  // Any other scheme might run a script.
  bool isWebLink = mark.link.starts_with("https://") || mark.link.starts_with("http://");
  Markup link = isWebLink ? element("a", mark.link, {{"href", mark.link}}) : Markup(mark.link);
  return mark.link.empty() && mark.note.empty() ? Markup() : element("p", {link, " ", mark.note});
}

Page::Entry entryOf(const Finding& finding) {
  const Blame& blame = finding.blame;
  Markup details = {
      markSection(finding.mark),
      resultSections(finding.result),
      sideBySide(traceSection("IR on the witness", finding.sourceTrace, blame.sourceInstruction),
                 traceSection("Machine code on the witness", finding.machineTrace, blame.machineInstruction)),
      sideBySide(textSection("Command", reproducingCommand(finding)),
                 textSection("Assembly", finding.listing)),
      section("Pass", element("p", passName(blame) + ". " + blame.evidence)),
      section("Affected", element("div", {matrix(configurationTable(blame)), matrix(releaseTable(blame))},
                                  {{"class", "scroll"}})),
      element("p",
              "First met in @" + finding.original.function + " on " + formatTime(finding.firstSeen) +
                  ". Key: " + finding.key,
              {{"class", "quiet"}})};
  return {finding.id,
          {finding.id, verdictLabel(finding.result.verdict), finding.title, passName(blame),
           finding.reduced.flags.value("mcpu", "generic"), std::to_string(finding.count),
           describeStatus(finding)},
          details};
}

Markup plots(const std::vector<Finding>& findings, const std::vector<Progress>& progress) {
  std::map<std::string, Series> coverage;
  for (const Progress& point : progress)
    coverage[point.run].emplace_back(point.time, point.features);

  Series found;
  for (const Finding& finding : findings)
    found.emplace_back(finding.firstSeen, 0);
  llvm::sort(found);
  for (auto [index, point] : llvm::enumerate(found))
    point.second = index + 1;
  // A flat stretch at the end shows that a campaign has run dry.
  for (const auto& [run, points] : coverage)
    if (!found.empty() && points.back().first > found.back().first)
      found.emplace_back(points.back().first, findings.size());

  auto runs = llvm::make_second_range(coverage);
  return sideBySide(plot("Root causes found", {found}), plot("Features covered", {runs.begin(), runs.end()}));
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

std::string findingsPage(const std::vector<Finding>& findings, const std::vector<Progress>& progress) {
  uint64_t failures = 0;
  Page page{.title = "wavecheck findings",
            .figures = plots(findings, progress),
            .columns = {{"Finding"},
                        {"Verdict", true},
                        {"Title"},
                        {"Pass", true},
                        {"Processor", true},
                        {"Count"},
                        {"Status", true}}};
  for (const Finding& finding : findings) {
    page.entries.push_back(entryOf(finding));
    failures += finding.count;
  }
  page.summary = counted(findings.size(), "likely root cause") + " behind " + counted(failures, "failure") +
                 ". Click a row to unfold it.";
  return page.html();
}

std::string verdictsPage(const std::vector<Row>& rows) {
  Page page{
      .title = "wavecheck verdicts",
      .columns = {
          {"Function"}, {"Verdict", true}, {"Details"}, {"File", true}, {"Processor", true}, {"Flags"}}};
  std::map<Verdict, size_t> counts;
  for (const Row& row : rows) {
    ++counts[row.result.verdict];
    Markup details = {resultSections(row.result),
                      sideBySide(textSection("IR", row.source), textSection("Assembly", row.assembly)),
                      textSection("Replay", row.replay)};
    page.entries.push_back({"",
                            {"@" + row.function, verdictLabel(row.result.verdict), describeResult(row.result),
                             row.file, row.mcpu, row.flags},
                            details});
  }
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
