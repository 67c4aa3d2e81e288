#include "verify/driver/lint_text.h"

#include "support/shell.h"
#include "verify/driver/result_json.h"
#include "verify/driver/result_text.h"

namespace wavecheck {
namespace {

namespace json = llvm::json;

json::Value placeAsJson(const std::optional<Place>& place) {
  if (!place || place->line == 0)
    return nullptr;
  return json::Object{{"line", place->line}, {"instruction", jsonText(place->instruction)}};
}

json::Value faultAsJson(const StaticFault& fault) {
  json::Array path;
  for (const Place& place : fault.path)
    path.push_back(place.line);
  json::Object object{{"check", fault.check},
                      {"rule", fault.rule},
                      {"source", fault.source},
                      {"verdict", std::string(nameOf(fault.verdict))},
                      {"message", jsonText(fault.message)},
                      {"fix", jsonText(fault.fix)},
                      {"first", placeAsJson(fault.first)},
                      {"second", placeAsJson(fault.second)},
                      {"path", std::move(path)}};
  addText(object, "callee", fault.callee);
  return object;
}

std::vector<std::string> cells(const Place& place) {
  return {place.line == 0 ? "" : std::to_string(place.line), place.instruction};
}

/// The message names the branches of a long path, so only its ends are shown.
std::string pathAsText(const StaticFault& fault) {
  constexpr size_t shownAtEachEnd = 5;
  std::vector<std::vector<std::string>> table;
  if (fault.first)
    table.push_back(cells(*fault.first));
  for (size_t step = 0; step < fault.path.size(); ++step)
    if (step < shownAtEachEnd || step + shownAtEachEnd >= fault.path.size())
      table.push_back(cells(fault.path[step]));
    else if (step == shownAtEachEnd)
      table.push_back({"", "..."});
  if (fault.second)
    table.push_back(cells(*fault.second));
  return table.size() < 2 ? "" : tabulate(table);
}

std::string faultAsText(const StaticFault& fault) {
  std::string body =
      printable(fault.message) + (fault.callee.empty() ? "" : ", in " + printable(fault.callee)) + "\n" +
      indent(pathAsText(fault), "  ") + (fault.fix.empty() ? "" : "It needs " + printable(fault.fix) + ".\n");
  return fault.rule + "  (" + std::string(nameOf(fault.verdict)) + (fault.source.empty() ? "" : "; ") +
         fault.source + ")\n" + indent(body, "  ") + "\n";
}

} // namespace

json::Value lintAsJson(const Row& row, const StaticReport& report) {
  json::Array faults;
  for (const StaticFault& fault : report.faults)
    faults.push_back(faultAsJson(fault));
  json::Array advice;
  for (const StaticAdvice& piece : report.advice)
    advice.push_back(json::Object{{"check", piece.check},
                                  {"kind", piece.kind},
                                  {"line", piece.place.line},
                                  {"instruction", jsonText(piece.place.instruction)},
                                  {"message", jsonText(piece.message)}});
  json::Value value = row;
  (*value.getAsObject())["faults"] = std::move(faults);
  (*value.getAsObject())["advice"] = std::move(advice);
  return value;
}

std::string lintAsText(const StaticReport& report) {
  std::string text;
  for (const StaticFault& fault : report.faults)
    text += faultAsText(fault);
  std::vector<std::vector<std::string>> table;
  table.reserve(report.advice.size());
  for (const StaticAdvice& piece : report.advice)
    table.emplace_back(cells(piece.place)).push_back("advice: " + piece.message);
  return text + tabulate(table);
}

} // namespace wavecheck
