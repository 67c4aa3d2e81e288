#include "superopt/report/ranking.h"

#include "process/pool.h"
#include "superopt/report/lit_test.h"
#include "verify/driver/result_text.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/ScopedPrinter.h>

namespace wavecheck::superopt {
namespace {

constexpr size_t patternsInSummary = 10;
constexpr size_t functionsNamed = 3;
constexpr size_t functionsCut = 4;

/// A section is marked with this, or with the digit of a NewerCode.
constexpr char noExample = '-';
constexpr char markOf(NewerCode code) { return char('0' + int(code)); }

std::string describeSaving(Cost saving) {
  auto figure = [](int count, const char* unit) {
    return (count < 0 ? "-" : "") + counted(std::abs(count), unit);
  };
  return figure(saving.cycles, "cycle") + ", " + figure(saving.bytes, "byte") + " and " +
         figure(saving.instructions, "instruction");
}

/// A fence is longer than any run of backticks in what it holds.
std::string fenced(const std::string& language, const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos)
    fence += '`';
  return fence + language + "\n" + llvm::StringRef(text).trim('\n').str() + "\n" + fence + "\n\n";
}

std::string code(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '`' || c == '\n' || c == '\r'; }, '?');
  return "`" + text + "`";
}

const char* describeNewer(char mark) {
  switch (mark) {
  case markOf(NewerCode::Misses): return "misses it";
  case markOf(NewerCode::Differs): return "other code, still dearer";
  case markOf(NewerCode::Matches): return "as cheap";
  default: return "no answer";
  }
}

/// What the newer compiler no longer has needs no report.
bool needsDraft(char mark) { return mark == markOf(NewerCode::Misses) || mark == markOf(NewerCode::Unknown); }

/// Code for one cell of a table, which a bar would end.
std::string cellOf(const std::vector<std::string>& instructions) {
  if (instructions.empty())
    return "nothing";
  return llvm::join(llvm::split(code(llvm::join(instructions, "; ")), '|'), "\\|");
}

} // namespace

void Ranking::add(const Unit& unit, const Entry& entry) {
  ++functions_;
  skipped_ += size_t(!entry.improvement);
  unfinished_ += size_t(entry.improvement && !entry.improvement->finished);
  if (!entry.improvement || !entry.improvement->after)
    return;
  ++improved_;
  const Metric metric = options_.search.metric;
  for (const Rewrite& rewrite : entry.improvement->rewrites) {
    Pattern& pattern = patterns_[rewrite.pattern];
    int size = entry.improvement->before.cost.instructions;
    pattern.occurrences.insert(std::ranges::upper_bound(pattern.occurrences, size, {}, &Occurrence::size),
                               {&unit, entry.function, entry.mcpu, size, rewrite});
    pattern.saving += rewrite.saving;
    pattern.weighted +=
        leadingFigure(rewrite.saving, metric) * (metric == Metric::Cycles ? weightAt(rewrite.loopDepth) : 1);
    saving_ += rewrite.saving;
  }
}

std::vector<const Ranking::Pattern*> Ranking::ranked() const {
  std::vector<const Pattern*> order;
  order.reserve(patterns_.size());
  for (const auto& [key, pattern] : patterns_)
    order.push_back(&pattern);
  std::ranges::sort(order, std::greater(), [&](const Pattern* pattern) {
    return std::tuple(pattern->weighted, rank(pattern->saving, options_.search.metric),
                      std::string_view(pattern->occurrences[0].rewrite.pattern));
  });
  return order;
}

std::string Ranking::totals() const {
  std::string text = counted(functions_, "function") + ": " + std::to_string(improved_) + " cheaper";
  return improved_ == 0 ? text
                        : text + ", by " + describeSaving(saving_) + " in all, through " +
                              counted(patterns_.size(), "pattern");
}

std::string Ranking::summary() const {
  if (improved_ < 2)
    return totals() + "\n";
  std::vector<std::vector<std::string>> rows{{"times", "cycles", "bytes", "pattern"}};
  for (const Pattern* pattern : ranked())
    if (rows.size() <= patternsInSummary)
      rows.push_back({std::to_string(pattern->occurrences.size()), std::to_string(pattern->saving.cycles),
                      std::to_string(pattern->saving.bytes), pattern->occurrences[0].rewrite.title});
  return totals() + "\n" + indent(tabulate(rows), "  ");
}

std::string Ranking::draft(const Pattern& pattern, const Example& example) {
  std::set<std::string> processors;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> functions;
  for (const Occurrence& each : pattern.occurrences) {
    processors.insert(code(each.mcpu));
    functions.insert(code(each.function));
  }
  std::string text = "Seen on " + llvm::join(processors, ", ") + ", in " +
                     llvm::join(functions.getArrayRef().take_front(functionsNamed), ", ") +
                     (functions.size() > functionsNamed
                          ? " and " + counted(functions.size() - functionsNamed, "other function")
                          : "") +
                     ". The change below saves " + describeSaving(example.before.cost - example.after.cost) +
                     ".";
  for (const std::string& sentence : example.generalisations)
    text += " " + sentence;
  return text + "\n\n" + fenced("diff", diffOf(example)) + fenced("llvm", litTestOf(example)) +
         (example.tableGen.empty() ? "" : fenced("tablegen", example.tableGen));
}

std::string Ranking::preamble(llvm::ArrayRef<Section> sections) const {
  auto count = [&](char mark) {
    return llvm::count_if(sections, [&](const Section& section) { return section.mark == mark; });
  };
  const std::string newer = options_.newer
                                ? " LLVM " + options_.newer->version() + " still misses " +
                                      std::to_string(count(markOf(NewerCode::Misses))) + " of those."
                                : "";
  return llvm::formatv(R"(# Missed optimizations

Written by `wavecheck superopt --report`, on the code of LLVM {0}, with `--length={1} --timeout={2}`.
{3}.
Functions skipped: {4}. Searches that ran out of time: {5}.

Patterns with a small IR function: {6}.{7}

A pattern is the kinds of instruction that go and that come, whatever the registers, constants and generation. Its weight
is what it saves over all its occurrences, with cycles counted eight times for each loop around them. Every change shown is
proved. Cycles come from LLVM's scheduling model; nothing was timed on a GPU.

Each numbered section is a draft of a report to LLVM. It has llc's code with the change, and a lit test that fails until
llc emits that code. What it says of constants is proved for one constant at a time, whether or not the new one can be
encoded. A TableGen pattern is a sketch for that one function, and was not compiled.

)",
                       options_.compiler.version(), options_.search.length,
                       llvm::to_string(llvm::format("%g", options_.search.seconds)), totals(), skipped_,
                       unfinished_, sections.size() - count(noExample), newer);
}

std::vector<Ranking::Section> Ranking::writeSections() const {
  const std::vector<const Pattern*> order = ranked();
  std::vector<Section> sections;
  ExampleFinder finder(options_);
  PoolWork work{.count = order.size()};
  work.run = [&](size_t item, const Send& send) {
    std::set<std::pair<const Unit*, std::string>> cut;
    for (const Occurrence& each : order[item]->occurrences)
      if (cut.size() < functionsCut && cut.emplace(each.unit, each.function).second)
        if (const std::optional<Example> example = finder.find(*each.unit, each.function, each.rewrite))
          return send(markOf(example->newer) + example->title + "\n" + draft(*order[item], *example));
    send(noExample + order[item]->occurrences[0].rewrite.title);
  };
  work.received = [&](size_t item, const std::string& message) {
    const auto [title, text] = llvm::StringRef(message).drop_front().split('\n');
    sections.push_back({order[item], message[0], title.str(), text.str()});
    if (options_.search.progress)
      options_.search.progress("[" + std::to_string(item + 1) + "/" + std::to_string(order.size()) +
                               "] writing reports");
  };
  work.failed = [&](size_t item, const ChildResult&) {
    sections.push_back({order[item], noExample, order[item]->occurrences[0].rewrite.title});
  };
  runPool(work, JobSlots(options_.search.threads));
  return sections;
}

std::string Ranking::report() const {
  const std::vector<Section> sections = writeSections();
  std::string rows, others, drafts;
  for (size_t rank = 0; const Section& section : sections) {
    const Pattern& pattern = *section.pattern;
    const Occurrence& first = pattern.occurrences[0];
    if (section.mark == noExample) {
      others += llvm::formatv("| {0} | {1} | {2} on {3} | {4} | {5} |\n", pattern.weighted,
                              pattern.occurrences.size(), cellOf({first.function}), cellOf({first.mcpu}),
                              cellOf(first.rewrite.before), cellOf(first.rewrite.after));
      continue;
    }
    const std::string number = std::to_string(++rank);
    rows += llvm::formatv("| {0} | {1} | {2} | {3} | {4} | {5} |", number, pattern.occurrences.size(),
                          pattern.saving.cycles, pattern.saving.bytes, section.title, pattern.weighted);
    rows += options_.newer ? std::string(" ") + describeNewer(section.mark) + " |\n" : "\n";
    if (needsDraft(section.mark))
      drafts += "## " + number + ". [AMDGPU] Missed fold: " + section.title + "\n\n" + section.draft;
  }
  std::string text = preamble(sections);
  if (!rows.empty())
    text += "| Rank | Times | Cycles | Bytes | Pattern | Weight |" +
            (options_.newer ? " LLVM " + std::to_string(options_.newer->release()) + " |\n|---" : "\n") +
            "|---|---|---|---|---|---|\n" + rows + "\n" + drafts;
  if (!others.empty())
    text +=
        "## Patterns with no small function\n\nEach row has one occurrence. The change may rest on what is "
        "known or dead in the code around it.\n\n| Weight | Times | Where | Code | Cheaper code |\n"
        "|---|---|---|---|---|\n" +
        others;
  return llvm::StringRef(text).rtrim().str() + "\n";
}

} // namespace wavecheck::superopt
