#include "superopt/report/ranking.h"

#include "process/pool.h"
#include "semantics/isa/opcode.h"
#include "verify/driver/result_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace wavecheck::superopt {
namespace {

constexpr size_t patternsInSummary = 10;
constexpr size_t functionsNamed = 4;

bool movesConstant(const Instruction& instruction) {
  return hasTrait(instruction, {Trait::Move}) && instruction.operands.back().kind != Operand::Kind::Register;
}

std::string shapeOf(const Instruction& instruction) {
  std::string shape = instruction.mnemonic;
  if (instruction.encoding == Encoding::Sdwa)
    shape += "_sdwa";
  if (instruction.modifier("clamp"))
    shape += " clamp";
  if (instruction.modifier("mul") || instruction.modifier("div"))
    shape += " omod";
  return shape;
}

std::string describeSequence(const std::vector<std::string>& sequence, bool sorted) {
  std::vector<std::string> shapes;
  for (const std::string& text : sequence)
    if (Instruction instruction = readInstruction(text); !movesConstant(instruction) || sequence.size() == 1)
      shapes.push_back(shapeOf(instruction));
  if (sorted)
    std::ranges::sort(shapes);
  return shapes.empty() ? "nothing" : llvm::join(shapes, ", ");
}

std::string titleOf(const Rewrite& rewrite) {
  return describeSequence(rewrite.before, false) + " => " + describeSequence(rewrite.after, false);
}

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

/// Its instructions, without the label that names it.
std::string bodyOf(const Measured& measured) {
  std::string body;
  for (llvm::StringRef line : llvm::split(measured.assembly, '\n'))
    if (!body.empty() || !line.ends_with(":"))
      body += line.trim().str() + "\n";
  return body;
}

std::string code(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '`' || c == '\n' || c == '\r'; }, '?');
  return "`" + text + "`";
}

} // namespace

std::string patternOf(const Rewrite& rewrite) {
  return describeSequence(rewrite.before, true) + " => " + describeSequence(rewrite.after, true);
}

void Ranking::add(const Unit& unit, const Entry& entry) {
  ++functions_;
  if (!entry.improvement || !entry.improvement->after)
    return;
  ++improved_;
  for (const Rewrite& rewrite : entry.improvement->rewrites) {
    Pattern& pattern = patterns_[patternOf(rewrite)];
    int size = entry.improvement->before.cost.instructions;
    pattern.occurrences.insert(std::ranges::upper_bound(pattern.occurrences, size, {}, &Occurrence::size),
                               {&unit, entry.function, entry.mcpu, size, rewrite});
    pattern.saving += rewrite.saving;
    saving_ += rewrite.saving;
  }
}

std::vector<const Ranking::Pattern*> Ranking::ranked() const {
  std::vector<const Pattern*> order;
  order.reserve(patterns_.size());
  for (const auto& [key, pattern] : patterns_)
    order.push_back(&pattern);
  std::ranges::sort(order, std::greater(), [&](const Pattern* pattern) {
    return std::pair(rank(pattern->saving, options_.search.metric), pattern->occurrences[0].rewrite.before);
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
                      std::to_string(pattern->saving.bytes), titleOf(pattern->occurrences[0].rewrite)});
  return totals() + "\n" + indent(tabulate(rows), "  ");
}

std::string Ranking::draft(const Pattern& pattern, size_t place, const std::optional<Example>& example) {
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
      "## " + std::to_string(place) + ". [AMDGPU] Missed fold: " + titleOf(first.rewrite) + "\n\n";
  text += "Seen " + counted(pattern.occurrences.size(), "time") + " on " + llvm::join(processors, ", ") +
          ", in " + llvm::join(llvm::ArrayRef(functions).take_front(functionsNamed), ", ") +
          (functions.size() > functionsNamed
               ? " and " + counted(functions.size() - functionsNamed, "other function")
               : "") +
          ".\n\n";
  if (example)
    return text + fenced("llvm", example->source) + code("llc " + example->flags) + " emits:\n\n" +
           fenced("asm", bodyOf(example->before)) + "This is proved right too, and saves " +
           describeSaving(example->before.cost - example->after.cost) + ":\n\n" +
           fenced("asm", bodyOf(example->after));
  const Rewrite& shown = first.rewrite;
  return text + "No small IR function was found that shows it. The code of " + code(first.function) +
         " has:\n\n" + fenced("asm", llvm::join(shown.before, "\n")) +
         "The function is proved with this in its place, which saves " + describeSaving(shown.saving) +
         ":\n\n" + fenced("asm", shown.after.empty() ? "; nothing" : llvm::join(shown.after, "\n"));
}

std::string Ranking::report() const {
  std::string text =
      "# Missed optimizations\n\nWritten by `wavecheck superopt --report`. " + totals() +
      ".\n\nPatterns are ranked by what they save over all their occurrences. Cycles are latencies from "
      "LLVM's scheduling\n"
      "model, added up; nothing was timed on a GPU. Each section is a draft of a report to LLVM.\n\n"
      "| Rank | Times | Cycles | Bytes | Pattern |\n|---|---|---|---|---|\n";
  std::string drafts;
  std::vector<const Pattern*> order = ranked();
  for (auto [index, pattern] : llvm::enumerate(order)) {
    text += "| " + std::to_string(index + 1) + " | " + std::to_string(pattern->occurrences.size()) + " | " +
            std::to_string(pattern->saving.cycles) + " | " + std::to_string(pattern->saving.bytes) + " | " +
            titleOf(pattern->occurrences[0].rewrite) + " |\n";
  }
  PoolWork work{.count = order.size()};
  work.run = [&](size_t item, const Send& send) {
    const Occurrence& first = order[item]->occurrences[0];
    send(draft(*order[item], item + 1, findExample(*first.unit, first.function, first.rewrite, options_)));
  };
  work.received = [&](size_t item, const std::string& section) {
    drafts += section;
    if (options_.search.progress)
      options_.search.progress("[" + std::to_string(item + 1) + "/" + std::to_string(order.size()) +
                               "] writing reports");
  };
  work.failed = [&](size_t item, const ChildResult&) {
    drafts += draft(*order[item], item + 1, std::nullopt);
  };
  runPool(work, JobSlots(options_.search.threads));
  return llvm::StringRef(text + "\n" + drafts).rtrim().str() + "\n";
}

} // namespace wavecheck::superopt
