#include "verify/driver/result_json.h"

#include "verify/driver/witness_text.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

namespace json = llvm::json;

constexpr uint64_t widestValue = 1 << 16;
/// In the order of Format.
constexpr const char* formatNames[] = {"half", "bfloat", "float", "double"};

/// JSON's numbers do not hold 64 bits, so bit patterns are text.
struct Bits {
  uint64_t width = 0;
  std::vector<std::string> lanes;
};

bool fromJSON(const json::Value& json, Bits& bits, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("bits", bits.width) && fields.map("lanes", bits.lanes);
}

bool refuse(json::Path path, llvm::StringLiteral expectation) {
  path.report(expectation);
  return false;
}

bool readHex(llvm::StringRef text, uint64_t width, llvm::APInt& value, json::Path path) {
  if (width == 0 || width > widestValue || !text.consume_front("0x") || text.getAsInteger(16, value) ||
      value.getActiveBits() > width)
    return refuse(path, "expected a hexadecimal number that fits its width");
  value = value.zextOrTrunc(width);
  return true;
}

} // namespace

json::Value toJSON(const Witness& witness) {
  json::Object inputs;
  for (const auto& [name, lanes] : witness.inputs)
    if (!lanes.empty())
      inputs[json::ObjectKey(jsonText(name).getAsString()->str())] = json::Object{
          {"bits", lanes[0].getBitWidth()}, {"lanes", json::Array(llvm::map_range(lanes, hexOf))}};
  json::Object memory;
  for (const auto& [address, bytes] : memoryRuns(witness))
    memory[address] = bytes;
  return json::Object{{"inputs", std::move(inputs)}, {"memory", std::move(memory)}};
}

bool fromJSON(const json::Value& json, Witness& witness, json::Path path) {
  std::map<std::string, Bits> inputs;
  std::map<std::string, std::string> memory;
  json::ObjectMapper fields(json, path);
  if (!fields || !fields.map("inputs", inputs) || !fields.mapOptional("memory", memory))
    return false;
  for (const auto& [name, bits] : inputs) {
    if (!llvm::is_contained({size_t{1}, size_t{32}, size_t{64}}, bits.lanes.size()))
      return refuse(path.field("inputs"), "expected 1, 32 or 64 lanes");
    for (const std::string& lane : bits.lanes)
      if (!readHex(lane, bits.width, witness.inputs[name].emplace_back(), path.field("inputs")))
        return false;
  }
  for (const auto& [address, bytes] : memory)
    if (!addMemory(witness, address, bytes))
      return refuse(path.field("memory"), "expected an address and hexadecimal bytes");
  return true;
}

json::Value toJSON(const ShownElement& element) {
  json::Object object{{"bits", element.bits.getBitWidth()}, {"value", hexOf(element.bits)}};
  if (element.format)
    object["format"] = formatNames[size_t(*element.format)];
  if (element.poison)
    object["poison"] = true;
  return object;
}

bool fromJSON(const json::Value& json, ShownElement& element, json::Path path) {
  uint64_t width = 0;
  std::string value, format;
  json::ObjectMapper fields(json, path);
  if (!fields || !fields.map("bits", width) || !fields.map("value", value) ||
      !fields.mapOptional("format", format) || !fields.mapOptional("poison", element.poison))
    return false;
  if (const auto* named = llvm::find(formatNames, format); named != std::end(formatNames))
    element.format = Format(named - std::begin(formatNames));
  return readHex(value, width, element.bits, path.field("value"));
}

json::Value toJSON(const ShownValue& value) {
  return json::Object{{"name", jsonText(value.name)},
                      {"type", jsonText(value.type)},
                      {"hex", jsonText(value.hex)},
                      {"number", jsonText(value.number)},
                      {"elements", value.elements}};
}

bool fromJSON(const json::Value& json, ShownValue& value, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("name", value.name) && fields.map("type", value.type) &&
         fields.map("hex", value.hex) && fields.map("number", value.number) &&
         fields.mapOptional("elements", value.elements);
}

json::Value toJSON(const ExcerptLine& line) {
  json::Object object{{"line", line.line}, {"instruction", jsonText(line.instruction)}};
  addText(object, "written", line.written);
  return object;
}

bool fromJSON(const json::Value& json, ExcerptLine& line, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("line", line.line) && fields.map("instruction", line.instruction) &&
         fields.mapOptional("written", line.written);
}

json::Value toJSON(const GroupPlace& place) {
  return json::Object{{"size", json::Array(place.size)},
                      {"id", json::Array(place.group)},
                      {"work_item", json::Array(place.item)},
                      {"wave", place.wave},
                      {"wrong_lanes", hexOf(llvm::APInt(64, place.wrongLanes))}};
}

bool fromJSON(const json::Value& json, GroupPlace& place, json::Path path) {
  json::ObjectMapper fields(json, path);
  const auto readAxes = [&](llvm::StringLiteral name, std::array<uint32_t, 3>& axes) {
    std::vector<unsigned> numbers;
    if (!fields.map(name, numbers) || numbers.size() != axes.size())
      return refuse(path.field(name), "expected three numbers");
    std::ranges::copy(numbers, axes.begin());
    return true;
  };
  std::string lanesText;
  llvm::APInt lanes;
  if (!fields || !fields.map("wrong_lanes", lanesText) ||
      !readHex(lanesText, 64, lanes, path.field("wrong_lanes")))
    return false;
  place.wrongLanes = lanes.getZExtValue();
  return readAxes("size", place.size) && readAxes("id", place.group) && readAxes("work_item", place.item) &&
         fields.map("wave", place.wave);
}

json::Value toJSON(const Coverage& coverage) {
  json::Object object{{"blocks", coverage.blocks},
                      {"blocks_run", coverage.blocksRun},
                      {"stores", coverage.stores},
                      {"stores_run", coverage.storesRun}};
  if (!coverage.neverRan.empty())
    object["never_ran"] = coverage.neverRan;
  return object;
}

bool fromJSON(const json::Value& json, Coverage& coverage, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("blocks", coverage.blocks) && fields.map("blocks_run", coverage.blocksRun) &&
         fields.map("stores", coverage.stores) && fields.map("stores_run", coverage.storesRun) &&
         fields.mapOptional("never_ran", coverage.neverRan);
}

json::Value toJSON(const Counterexample& counterexample) {
  json::Object object{
      {"lane", counterexample.lane},           {"exec", hexOf(llvm::APInt(64, counterexample.exec))},
      {"arguments", counterexample.arguments}, {"expected", counterexample.expected},
      {"actual", counterexample.actual},       {"witness", counterexample.witness}};
  if (counterexample.place)
    object["work_group"] = *counterexample.place;
  if (counterexample.line != 0)
    object["line"] = counterexample.line;
  addText(object, "source_line", counterexample.sourceLine);
  if (!counterexample.excerpt.empty())
    object["excerpt"] = counterexample.excerpt;
  return object;
}

bool fromJSON(const json::Value& json, Counterexample& counterexample, json::Path path) {
  json::ObjectMapper fields(json, path);
  std::string execText;
  llvm::APInt exec;
  if (!fields || !fields.map("exec", execText) || !readHex(execText, 64, exec, path.field("exec")))
    return false;
  counterexample.exec = exec.getZExtValue();
  return fields.map("lane", counterexample.lane) && fields.map("arguments", counterexample.arguments) &&
         fields.map("expected", counterexample.expected) && fields.map("actual", counterexample.actual) &&
         fields.map("witness", counterexample.witness) && fields.map("work_group", counterexample.place) &&
         fields.mapOptional("line", counterexample.line) &&
         fields.mapOptional("source_line", counterexample.sourceLine) &&
         fields.mapOptional("excerpt", counterexample.excerpt);
}

bool fromJSON(const json::Value& json, Verdict& verdict, json::Path path) {
  std::optional<Verdict> named = verdictNamed(json.getAsString().value_or(""));
  if (!named)
    return refuse(path, "expected a verdict");
  verdict = *named;
  return true;
}

json::Value toJSON(const Result& result) {
  json::Object object{{"verdict", std::string(nameOf(result.verdict))}};
  addText(object, "method", result.method);
  addText(object, "reason", result.reason);
  if (result.inputs > 0)
    object["inputs"] = result.inputs;
  if (result.verdict == Verdict::Bounded)
    object["iterations"] = result.iterations;
  if (!result.assumes.empty())
    object["assumes"] = result.assumes;
  if (result.groups > 0)
    object["groups"] = result.groups;
  if (result.coverage)
    object["coverage"] = *result.coverage;
  if (result.counterexample)
    object["counterexample"] = *result.counterexample;
  return object;
}

bool fromJSON(const json::Value& json, Result& result, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("verdict", result.verdict) && fields.mapOptional("method", result.method) &&
         fields.mapOptional("reason", result.reason) && fields.mapOptional("inputs", result.inputs) &&
         fields.mapOptional("iterations", result.iterations) &&
         fields.mapOptional("assumes", result.assumes) &&
         fields.map("counterexample", result.counterexample) && fields.mapOptional("groups", result.groups) &&
         fields.map("coverage", result.coverage);
}

json::Value toJSON(const Row& row) {
  json::Value json = toJSON(row.result);
  json::Object& object = *json.getAsObject();
  object["file"] = jsonText(row.file);
  object["function"] = jsonText(row.function);
  object["mcpu"] = jsonText(row.mcpu);
  object["flags"] = jsonText(row.flags);
  object["seconds"] = row.seconds;
  addText(object, "llc", row.llc);
  addText(object, "source", row.source);
  addText(object, "assembly", row.assembly);
  addText(object, "replay", row.replay);
  addText(object, "pass", row.culprit.pass);
  addText(object, "evidence", row.culprit.evidence);
  return json;
}

bool fromJSON(const json::Value& json, Row& row, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fromJSON(json, row.result, path) && fields.map("file", row.file) &&
         fields.map("function", row.function) && fields.map("flags", row.flags) &&
         fields.mapOptional("mcpu", row.mcpu) && fields.mapOptional("seconds", row.seconds) &&
         fields.mapOptional("llc", row.llc) && fields.mapOptional("source", row.source) &&
         fields.mapOptional("assembly", row.assembly) && fields.mapOptional("replay", row.replay) &&
         fields.mapOptional("pass", row.culprit.pass) && fields.mapOptional("evidence", row.culprit.evidence);
}

json::Value toJSON(const TraceLine& line) {
  return json::Object{{"instruction", jsonText(line.instruction)},
                      {"line", line.line},
                      {"name", jsonText(line.name)},
                      {"bits", line.value.getBitWidth()},
                      {"value", hexOf(line.value)}};
}

bool fromJSON(const json::Value& json, TraceLine& line, json::Path path) {
  json::ObjectMapper fields(json, path);
  uint64_t width = 0;
  std::string value;
  return fields && fields.map("instruction", line.instruction) && fields.map("line", line.line) &&
         fields.map("name", line.name) && fields.map("bits", width) && fields.map("value", value) &&
         readHex(value, width, line.value, path.field("value"));
}

json::Value toJSON(const Replay& replay) {
  json::Value json = toJSON(replay.result);
  json::Object& object = *json.getAsObject();
  object["arguments"] = replay.arguments;
  object["expected"] = replay.expected;
  object["actual"] = replay.actual;
  if (!replay.sourceTrace.empty() || !replay.targetTrace.empty()) {
    object["source_trace"] = replay.sourceTrace;
    object["machine_trace"] = replay.targetTrace;
  }
  return json;
}

} // namespace wavecheck
