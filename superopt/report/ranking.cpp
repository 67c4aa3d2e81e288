#include "superopt/report/ranking.h"

#include "process/pool.h"
#include "superopt/code/text.h"
#include "verify/driver/result_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/ScopedPrinter.h>

namespace wavecheck::superopt {
namespace {

constexpr size_t patternsInSummary = 10;
constexpr size_t functionsNamed = 3;
constexpr size_t functionsCut = 2;

/// A worker's section starts with one of these, or with the digit of a NewerCode.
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
  return fence + language + "\n" + llvm::StringRef(text).trim().str() + "\n" + fence + "\n\n";
}

std::string code(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '`' || c == '\n' || c == '\r'; }, '?');
  return "`" + text + "`";
}

std::vector<std::string> mnemonicsOf(const std::vector<std::string>& instructions) {
  std::vector<std::string> mnemonics;
  mnemonics.reserve(instructions.size());
  for (const std::string& text : instructions) {
    const Instruction instruction = readInstruction(text);
    const bool isPlain = instruction.encoding != Encoding::Sdwa && instruction.encoding != Encoding::Dpp;
    mnemonics.push_back(isPlain ? instruction.mnemonic : InstructionText(text).mnemonic);
  }
  return mnemonics;
}

/// A test that fails now, and passes on the improved code. It names operands only where it must.
std::string litTestOf(const Example& example) {
  const std::vector<std::string> code = instructionsIn(example.after), mnemonics = mnemonicsOf(code);
  const bool needsOperands = std::ranges::equal(
      mnemonicsOf(instructionsIn(example.before)), mnemonics,
      [](const std::string& old, const std::string& fresh) { return old.starts_with(fresh); });
  std::string text = "; RUN: llc " + example.flags +
                     " -amdgpu-enable-delay-alu=0 < %s | FileCheck %s\n; CHECK-LABEL: {{^}}f:\n";
  for (auto [index, mnemonic] : llvm::enumerate(mnemonics)) {
    InstructionText line(code[index]);
    line.mnemonic = mnemonic + "{{.*}}";
    text.append(index == 0 ? "; CHECK: " : "; CHECK-NEXT: ")
        .append(needsOperands ? line.joined() : mnemonic)
        .append("\n");
  }
  return text + example.source;
}

/// Without the wait on entry and the return.
std::string bodyOf(const Measured& measured) {
  const std::vector<std::string> code = instructionsIn(measured);
  llvm::ArrayRef<std::string> body = llvm::ArrayRef(code).drop_while(
      [](const std::string& text) { return hasTrait(readInstruction(text), {Trait::CounterWait}); });
  return body.size() < 2 ? "; nothing" : llvm::join(body.drop_back(), "\n");
}

const char* describeNewer(char mark) {
  switch (mark) {
  case markOf(NewerCode::Misses): return "misses it too";
  case markOf(NewerCode::Differs): return "emits other code, which is still dearer";
  case markOf(NewerCode::Matches): return "emits code as cheap";
  case noExample: return "no small function";
  default: return "gives no answer";
  }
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

std::string Ranking::draft(const Pattern& pattern, size_t place,
                           const std::optional<Example>& example) const {
  const Occurrence& first = pattern.occurrences[0];
  std::set<std::string> processors;
  std::vector<std::string> functions;
  for (const Occurrence& each : pattern.occurrences) {
    processors.insert(code(each.mcpu));
    std::string name =
        code(each.function) + " (" + code(llvm::sys::path::filename(each.unit->path).str()) + ")";
    if (!llvm::is_contained(functions, name))
      functions.push_back(name);
  }
  std::string text =
      "## " + std::to_string(place) + ". [AMDGPU] Missed fold: " + first.rewrite.title + "\n\n";
  text += "Seen " + counted(pattern.occurrences.size(), "time") + " on " + llvm::join(processors, ", ") +
          ", in " + llvm::join(llvm::ArrayRef(functions).take_front(functionsNamed), ", ") +
          (functions.size() > functionsNamed
               ? " and " + counted(functions.size() - functionsNamed, "other function")
               : "") +
          ".\n\n";
  if (!example) {
    const Rewrite& shown = first.rewrite;
    return text + "No small IR function was found that shows it. The code of " + code(first.function) +
           " has:\n\n" + fenced("asm", llvm::join(shown.before, "\n")) +
           (shown.needsSource ? "The function is proved with this in its place, which saves "
                              : "There, this is proved to do the same, and saves ") +
           describeSaving(shown.saving) + ":\n\n" +
           fenced("asm", shown.after.empty() ? "; nothing" : llvm::join(shown.after, "\n"));
  }
  text += fenced("llvm", litTestOf(*example)) + "llc emits:\n\n" + fenced("asm", bodyOf(example->before)) +
          "This is proved too, and saves " + describeSaving(example->before.cost - example->after.cost) +
          ":\n\n" + fenced("asm", bodyOf(example->after));
  if (!example->generalisations.empty())
    text += llvm::join(example->generalisations, "\n") + "\n\n";
  if (!example->tableGen.empty())
    text += fenced("tablegen", example->tableGen);
  if (options_.newer)
    text += "LLVM " + options_.newer->version() + " " + describeNewer(markOf(example->newer)) + ".\n\n";
  return text;
}

std::string Ranking::preamble(llvm::ArrayRef<char> marks) const {
  const std::string newer =
      options_.newer ? " LLVM " + options_.newer->version() + " still misses " +
                           std::to_string(llvm::count(marks, markOf(NewerCode::Misses))) + " of those."
                     : "";
  return llvm::formatv(R"(# Missed optimizations

Written by `wavecheck superopt --report`, on the code of LLVM {0}, with `--length={1} --timeout={2}`.
{3}.
Functions skipped: {4}. Searches that ran out of time: {5}.

Patterns with a small IR function: {6}.{7}

A pattern is the kinds of instruction that go and that come, whatever the registers, constants and generation. Patterns are
ranked by their weight: what they save over all their occurrences, with cycles counted eight times for each loop around
them. Cycles come from LLVM's scheduling model; nothing was timed on a GPU. Each section is a draft of a report to LLVM. Its
lit test fails until the fold is made. What it says of constants is proved for one constant at a time, and takes no account
of whether the new constant can be encoded. A TableGen pattern is a sketch for that one function, and was not compiled.

)",
                       options_.compiler.version(), options_.search.length,
                       llvm::to_string(llvm::format("%g", options_.search.seconds)), totals(), skipped_,
                       unfinished_, marks.size() - llvm::count(marks, noExample), newer);
}

std::string Ranking::report() const {
  const std::vector<const Pattern*> order = ranked();
  std::string drafts;
  std::vector<char> marks;
  ExampleFinder finder(options_);
  PoolWork work{.count = order.size()};
  work.run = [&](size_t item, const Send& send) {
    std::optional<Example> example;
    std::set<std::pair<const Unit*, std::string>> cut;
    for (const Occurrence& each : order[item]->occurrences)
      if (!example && cut.size() < functionsCut && cut.emplace(each.unit, each.function).second)
        example = finder.find(*each.unit, each.function, each.rewrite);
    send((example ? markOf(example->newer) : noExample) + draft(*order[item], item + 1, example));
  };
  work.received = [&](size_t item, const std::string& section) {
    marks.push_back(section[0]);
    drafts += section.substr(1);
    if (options_.search.progress)
      options_.search.progress("[" + std::to_string(item + 1) + "/" + std::to_string(order.size()) +
                               "] writing reports");
  };
  work.failed = [&](size_t item, const ChildResult&) {
    marks.push_back(noExample);
    drafts += draft(*order[item], item + 1, std::nullopt);
  };
  runPool(work, JobSlots(options_.search.threads));

  std::string text =
      preamble(marks) + "| Rank | Times | Cycles | Bytes | Pattern | Weight |" +
      (options_.newer ? " LLVM " + std::to_string(options_.newer->release()) + " |\n|---" : "\n") +
      "|---|---|---|---|---|---|\n";
  llvm::raw_string_ostream out(text);
  for (auto [index, pattern, mark] : llvm::enumerate(order, marks)) {
    out << "| " << index + 1 << " | " << pattern->occurrences.size() << " | " << pattern->saving.cycles
        << " | " << pattern->saving.bytes << " | " << pattern->occurrences[0].rewrite.title << " | "
        << pattern->weighted << " |";
    if (options_.newer)
      out << ' ' << describeNewer(mark) << " |";
    out << '\n';
  }
  return llvm::StringRef(text + "\n" + drafts).rtrim().str() + "\n";
}

} // namespace wavecheck::superopt
