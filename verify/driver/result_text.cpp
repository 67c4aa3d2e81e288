#include "verify/driver/result_text.h"

#include "support/shell.h"
#include "verify/driver/witness_text.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace wavecheck {
namespace {

using Table = std::vector<std::vector<std::string>>;

void addValues(Table& table, const char* heading, llvm::ArrayRef<ShownValue> values) {
  for (const ShownValue& value : values)
    table.push_back({&value == values.begin() ? heading : "", value.name, value.type, value.hex,
                     value.number == value.hex ? "" : value.number});
}

std::string describeValues(llvm::ArrayRef<ShownValue> input, llvm::ArrayRef<ShownValue> expected,
                           llvm::ArrayRef<ShownValue> actual) {
  Table table;
  addValues(table, "input", input);
  addValues(table, "expected", expected);
  addValues(table, "actual", actual);
  return tabulate(table);
}

std::string describeAxes(const std::array<uint32_t, 3>& axes, const char* separator) {
  return llvm::join(llvm::map_range(axes, [](uint32_t number) { return std::to_string(number); }), separator);
}

std::string describePlace(const GroupPlace& place, unsigned lane) {
  std::string text = "in work-group (" + describeAxes(place.group, ", ") + ") of size " +
                     describeAxes(place.size, "x") + ", work-item (" + describeAxes(place.item, ", ") +
                     "): lane " + std::to_string(lane) + " of wave " + std::to_string(place.wave);
  if (std::popcount(place.wrongLanes) > 1)
    text += ", where lanes " + hexOf(llvm::APInt(64, place.wrongLanes)) + " are wrong";
  return text + "\n";
}

} // namespace

std::string describeResult(const Result& result) {
  std::vector<std::string> parts;
  if (result.verdict == Verdict::Bounded)
    parts.push_back("up to " + counted(result.iterations, "iteration"));
  if (result.verdict == Verdict::Proved)
    parts.push_back(result.method);
  if (result.verdict == Verdict::Bounded || result.verdict == Verdict::Tested)
    parts.push_back(counted(result.inputs, "input") +
                    (result.groups > 0 ? ", " + counted(result.groups, "work-group") : ""));
  if (const std::optional<Coverage>& ran = result.coverage)
    parts.push_back("ran " + std::to_string(ran->blocksRun) + " of " + counted(ran->blocks, "block") +
                    (ran->stores > 0
                         ? " and " + std::to_string(ran->storesRun) + " of " + counted(ran->stores, "store")
                         : ""));
  if (!result.reason.empty())
    parts.push_back(printable(result.reason));
  if (!result.assumes.empty())
    parts.push_back("assumes " + llvm::join(result.assumes, ", "));
  return llvm::join(parts, "; ");
}

std::string describeCounterexample(const Counterexample& counterexample) {
  std::string text = describeValues(counterexample.arguments, counterexample.expected, counterexample.actual);
  auto differsByLane = [](const auto& input) { return input.second.size() > 1; };
  if (counterexample.place)
    text += describePlace(*counterexample.place, counterexample.lane);
  else if (counterexample.lane != 0 || llvm::any_of(counterexample.witness.inputs, differsByLane))
    text += "in lane " + std::to_string(counterexample.lane) + ", with EXEC " +
            hexOf(llvm::APInt(64, counterexample.exec)) + "\n";
  if (!counterexample.sourceLine.empty())
    text += "at " + printable(counterexample.sourceLine) + "\n";
  return text;
}

std::string describeLines(llvm::ArrayRef<ExcerptLine> lines) {
  Table table;
  for (const ExcerptLine& line : lines)
    table.push_back(
        {std::to_string(line.line) + ":", line.instruction, line.written.empty() ? "" : "; " + line.written});
  return tabulate(table);
}

std::string describeReplay(const Replay& replay) {
  return describeValues(replay.arguments, replay.expected, replay.actual);
}

Table traceSteps(const std::vector<TraceLine>& trace) {
  Table table;
  const TraceLine* previous = nullptr;
  for (const TraceLine& line : trace) {
    std::string value = line.name.empty() ? "" : line.name + " = " + hexOf(line.value);
    if (previous && previous->instruction == line.instruction && previous->line == line.line &&
        previous->name != line.name)
      table.back().back() += ", " + value;
    else
      table.push_back({llvm::StringRef(line.instruction).trim().str(), value});
    previous = &line;
  }
  return table;
}

std::string tabulate(const Table& rows) {
  constexpr size_t widestColumn = 72;
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (auto [width, cell] : llvm::zip(widths, row))
      width = cell.size() > widestColumn ? width : std::max(width, cell.size());
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (auto [width, cell] : llvm::zip(widths, row))
      line += printable(cell) + std::string(width - std::min(width, cell.size()) + 2, ' ');
    text += llvm::StringRef(line).rtrim().str() + "\n";
  }
  return text;
}

std::string indent(std::string_view text, std::string_view margin) {
  std::string indented;
  if (!text.empty())
    for (llvm::StringRef line : llvm::split(llvm::StringRef(text).rtrim('\n'), '\n'))
      indented += (line.empty() ? "" : std::string(margin)) + line.str() + "\n";
  return indented;
}

std::string summarise(const std::map<Verdict, size_t>& counts) {
  std::vector<std::string> parts;
  size_t total = 0;
  for (auto [verdict, count] : counts) {
    parts.push_back(std::to_string(count) + " " + std::string(nameOf(verdict)));
    total += count;
  }
  return counted(total, "check") + (parts.empty() ? "" : ": ") + llvm::join(parts, ", ");
}

std::string counted(uint64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

} // namespace wavecheck
