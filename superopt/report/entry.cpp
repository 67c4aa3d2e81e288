#include "superopt/report/entry.h"

#include "support/json.h"
#include "verify/driver/result_json.h"

namespace wavecheck::superopt {
namespace {

using llvm::json::Object;
using llvm::json::ObjectMapper;
using llvm::json::Path;
using llvm::json::Value;

Object fieldsOf(Cost cost) {
  return Object{{"instructions", cost.instructions},
                {"bytes", cost.bytes},
                {"cycles", cost.cycles},
                {"stalls", cost.stalls}};
}

Object fieldsOf(const Measured& measured) {
  Object object = fieldsOf(measured.cost);
  object["weighted_cycles"] = measured.weightedCycles;
  object["inner_loop_cycles"] = measured.innerLoopCycles;
  object["occupancy"] = measured.occupancy;
  object["vgprs"] = measured.vgprs;
  object["sgprs"] = measured.sgprs;
  object["assembly"] = jsonText(measured.assembly);
  return object;
}

} // namespace

static bool fromJSON(const Value& json, Cost& cost, Path path) {
  ObjectMapper fields(json, path);
  return fields && fields.map("instructions", cost.instructions) && fields.map("bytes", cost.bytes) &&
         fields.map("cycles", cost.cycles) && fields.map("stalls", cost.stalls);
}

static bool fromJSON(const Value& json, Measured& measured, Path path) {
  ObjectMapper fields(json, path);
  return fields && fromJSON(json, measured.cost, path) &&
         fields.map("weighted_cycles", measured.weightedCycles) &&
         fields.map("inner_loop_cycles", measured.innerLoopCycles) &&
         fields.map("occupancy", measured.occupancy) && fields.map("vgprs", measured.vgprs) &&
         fields.map("sgprs", measured.sgprs) && fields.map("assembly", measured.assembly);
}

static Value toJSON(const Rewrite& rewrite) {
  return Object{{"before", rewrite.before},
                {"after", rewrite.after},
                {"saving", fieldsOf(rewrite.saving)},
                {"loop_depth", rewrite.loopDepth},
                {"needs_source", rewrite.needsSource},
                {"pattern", rewrite.pattern},
                {"title", rewrite.title}};
}

static bool fromJSON(const Value& json, Rewrite& rewrite, Path path) {
  ObjectMapper fields(json, path);
  return fields && fields.map("before", rewrite.before) && fields.map("after", rewrite.after) &&
         fields.map("saving", rewrite.saving) && fields.map("loop_depth", rewrite.loopDepth) &&
         fields.map("needs_source", rewrite.needsSource) && fields.map("pattern", rewrite.pattern) &&
         fields.map("title", rewrite.title);
}

Value toJSON(const Entry& entry) {
  Object object{{"file", jsonText(entry.file)},
                {"function", jsonText(entry.function)},
                {"mcpu", jsonText(entry.mcpu)},
                {"flags", jsonText(entry.flags)},
                {"seconds", entry.seconds},
                {"before", nullptr},
                {"after", nullptr}};
  addText(object, "reason", entry.improvement ? entry.improvement->reason : entry.reason);
  if (!entry.improvement)
    return object;
  const Improvement& improvement = *entry.improvement;
  const Statistics& statistics = improvement.statistics;
  object["before"] = fieldsOf(improvement.before);
  object["search"] = Object{{"finished", improvement.finished},
                            {"slices", statistics.searches},
                            {"cached", statistics.cacheHits},
                            {"candidates", statistics.candidates},
                            {"refuted", statistics.refuted}};
  if (improvement.after) {
    Object after = fieldsOf(*improvement.after);
    after["verdict"] = std::string(nameOf(Verdict::Proved));
    after["proved"] = improvement.whole.verdict == Verdict::Proved ? "function" : "changes";
    after["function_verdict"] = std::string(nameOf(improvement.whole.verdict));
    after["assumes"] = improvement.whole.assumes;
    after["changes"] = improvement.rewrites;
    object["after"] = std::move(after);
  }
  return object;
}

Value toMessage(const Entry& entry) {
  Value message = toJSON(entry);
  Object patch;
  for (const auto& [line, instructions] : entry.improvement ? entry.improvement->patch : Patch())
    patch[std::to_string(line)] = instructions;
  (*message.getAsObject())["patch"] = std::move(patch);
  return message;
}

bool fromJSON(const Value& json, Entry& entry, Path path) {
  ObjectMapper fields(json, path);
  std::optional<Measured> before;
  if (!fields || !fields.map("seconds", entry.seconds) || !fields.mapOptional("reason", entry.reason) ||
      !fields.map("before", before))
    return false;
  const Value* search = json.getAsObject()->get("search");
  if (!before || !search)
    return !before;
  Improvement& improvement =
      entry.improvement.emplace(Improvement{.before = *before, .reason = std::exchange(entry.reason, {})});
  Statistics& statistics = improvement.statistics;
  ObjectMapper counts(*search, path);
  if (!counts || !counts.map("finished", improvement.finished) ||
      !counts.map("slices", statistics.searches) || !counts.map("cached", statistics.cacheHits) ||
      !counts.map("candidates", statistics.candidates) || !counts.map("refuted", statistics.refuted) ||
      !fields.map("after", improvement.after))
    return false;
  if (!improvement.after)
    return true;
  std::map<std::string, std::vector<std::string>> patch;
  if (!fields.mapOptional("patch", patch))
    return false;
  for (auto& [line, instructions] : patch)
    improvement.patch[std::stoul(line)] = std::move(instructions);
  ObjectMapper after(*json.getAsObject()->get("after"), path);
  return after.map("function_verdict", improvement.whole.verdict) &&
         after.map("assumes", improvement.whole.assumes) && after.map("changes", improvement.rewrites);
}

} // namespace wavecheck::superopt
