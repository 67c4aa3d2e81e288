#include "verify/driver/wait_text.h"

#include "semantics/isa/opcode.h"
#include "verify/driver/result_json.h"
#include "verify/driver/result_text.h"
#include "verify/static/missing_waits.h"

namespace wavecheck {
namespace {

namespace json = llvm::json;

json::Value placeAsJson(const MachineFunction& code, std::optional<size_t> index) {
  if (!index || *index == code.instructions.size())
    return nullptr;
  const Instruction& instruction = code.instructions[*index];
  return json::Object{{"line", instruction.line}, {"instruction", jsonText(instruction.text)}};
}

json::Value hazardAsJson(const WaitHazard& hazard, const MachineFunction& code) {
  json::Array path;
  for (size_t index : hazard.path)
    path.push_back(code.instructions[index].line);
  return json::Object{{"operation", placeAsJson(code, hazard.operation)},
                      {"use", placeAsJson(code, hazard.use)},
                      {"cause", hazard.cause},
                      {"wait", hazard.wait},
                      {"path", std::move(path)}};
}

std::vector<std::string> cells(const MachineFunction& code, size_t index, const std::string& remark = "") {
  if (index == code.instructions.size())
    return {"", "(the end of the code)", remark};
  return {std::to_string(code.instructions[index].line), code.instructions[index].text, remark};
}

/// Of a long path, only the waits and branches are shown.
std::string hazardAsText(const WaitHazard& hazard, const MachineFunction& code) {
  constexpr size_t longPath = 12;
  std::vector<std::vector<std::string>> table;
  table.push_back(hazard.operation
                      ? cells(code, *hazard.operation, "is issued")
                      : std::vector<std::string>{"", "(an operation of the caller)", "is issued"});
  for (size_t index : hazard.path) {
    const Instruction& passed = code.instructions[index];
    if (hazard.path.size() <= longPath || hasTrait(passed, {Trait::CounterWait, Trait::DependencyWait}) ||
        branchingOf(passed) != Branching::None)
      table.push_back(cells(code, index));
    else if (table.back()[1] != "...")
      table.push_back({"", "..."});
  }
  table.push_back(cells(code, hazard.use, hazard.cause + ", and needs " + hazard.wait));
  return tabulate(table);
}

} // namespace

json::Value waitsAsJson(const Row& row, const WaitReport& report, const MachineFunction* code) {
  json::Array hazards;
  for (const WaitHazard& hazard : report.hazards)
    hazards.push_back(hazardAsJson(hazard, *code));
  json::Array advice;
  for (const WaitAdvice& piece : report.advice) {
    json::Value entry = placeAsJson(*code, piece.instruction);
    (*entry.getAsObject())["kind"] = nameOf(piece.kind);
    (*entry.getAsObject())["message"] = piece.message;
    advice.push_back(std::move(entry));
  }
  json::Value value = row;
  (*value.getAsObject())["hazards"] = std::move(hazards);
  (*value.getAsObject())["advice"] = std::move(advice);
  return value;
}

std::string waitsAsText(const WaitReport& report, const MachineFunction& code) {
  std::string text;
  for (const WaitHazard& hazard : report.hazards)
    text += hazardAsText(hazard, code) + "\n";
  std::vector<std::vector<std::string>> table;
  table.reserve(report.advice.size());
  for (const WaitAdvice& piece : report.advice)
    table.push_back(cells(code, piece.instruction, "advice: " + piece.message));
  return text + tabulate(table);
}

} // namespace wavecheck
