#include "reports/finding_json.h"

namespace wavecheck {

namespace json = llvm::json;

json::Value toJSON(const Observation& observation) {
  return json::Object{{"llvm", jsonText(observation.llvm)},
                      {"mcpu", jsonText(observation.mcpu)},
                      {"global_isel", observation.globalISel},
                      {"opt_level", observation.optLevel},
                      {"verdict", std::string(nameOf(observation.verdict))}};
}

bool fromJSON(const json::Value& json, Observation& observation, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("llvm", observation.llvm) && fields.map("mcpu", observation.mcpu) &&
         fields.map("global_isel", observation.globalISel) && fields.map("opt_level", observation.optLevel) &&
         fields.map("verdict", observation.verdict);
}

json::Value toJSON(const Blame& blame) {
  json::Object object{{"configurations", blame.configurations}, {"releases", blame.releases}};
  addText(object, "pass", blame.pass);
  addText(object, "evidence", blame.evidence);
  addText(object, "verifier_message", blame.verifierMessage);
  addText(object, "source_instruction", blame.sourceInstruction);
  addText(object, "machine_instruction", blame.machineInstruction);
  return object;
}

bool fromJSON(const json::Value& json, Blame& blame, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("configurations", blame.configurations) &&
         fields.map("releases", blame.releases) && fields.mapOptional("pass", blame.pass) &&
         fields.mapOptional("evidence", blame.evidence) &&
         fields.mapOptional("verifier_message", blame.verifierMessage) &&
         fields.mapOptional("source_instruction", blame.sourceInstruction) &&
         fields.mapOptional("machine_instruction", blame.machineInstruction);
}

json::Value toJSON(const Reproducer& reproducer) {
  return json::Object{{"function", jsonText(reproducer.function)},
                      {"flags", json::Array(llvm::map_range(reproducer.flags.words(), jsonText))}};
}

bool fromJSON(const json::Value& json, Reproducer& reproducer, json::Path path) {
  json::ObjectMapper fields(json, path);
  std::vector<std::string> words;
  if (!fields || !fields.map("function", reproducer.function) || !fields.map("flags", words))
    return false;
  reproducer.flags = LlcFlags(words);
  return true;
}

json::Value toJSON(const Finding& finding) {
  json::Object object{{"format", FindingStore::formatVersion},
                      {"id", finding.id},
                      {"key", jsonText(finding.key)},
                      {"title", jsonText(finding.title)},
                      {"by_fuzzer", finding.byFuzzer},
                      {"first_seen", finding.firstSeen},
                      {"llc", jsonText(finding.llc)},
                      {"llvm", jsonText(finding.llvm)},
                      {"original", finding.original},
                      {"reduced", finding.reduced},
                      {"result", finding.result},
                      {"listing", jsonText(finding.listing)},
                      {"source_trace", finding.sourceTrace},
                      {"machine_trace", finding.machineTrace},
                      {"blame", finding.blame}};
  addText(object, "cause", finding.cause);
  addText(object, "signature", finding.signature);
  addText(object, "unfinished", finding.unfinished);
  return object;
}

bool fromJSON(const json::Value& json, Finding& finding, json::Path path) {
  json::ObjectMapper fields(json, path);
  unsigned format = 0;
  if (!fields || !fields.map("format", format))
    return false;
  if (format != FindingStore::formatVersion) {
    path.field("format").report("written by another version of wavecheck");
    return false;
  }
  return fields.map("id", finding.id) && fields.map("key", finding.key) &&
         fields.map("title", finding.title) && fields.map("by_fuzzer", finding.byFuzzer) &&
         fields.map("first_seen", finding.firstSeen) && fields.map("llc", finding.llc) &&
         fields.map("llvm", finding.llvm) && fields.map("original", finding.original) &&
         fields.map("reduced", finding.reduced) && fields.map("result", finding.result) &&
         fields.map("listing", finding.listing) && fields.map("source_trace", finding.sourceTrace) &&
         fields.map("machine_trace", finding.machineTrace) && fields.map("blame", finding.blame) &&
         fields.mapOptional("cause", finding.cause) && fields.mapOptional("signature", finding.signature) &&
         fields.mapOptional("unfinished", finding.unfinished);
}

json::Value toJSON(const Mark& mark) {
  json::Object object{{"status", std::string(nameOf(mark.status))}, {"time", mark.time}};
  addText(object, "link", mark.link);
  addText(object, "note", mark.note);
  return object;
}

bool fromJSON(const json::Value& json, Mark& mark, json::Path path) {
  json::ObjectMapper fields(json, path);
  std::string status;
  if (!fields || !fields.map("status", status))
    return false;
  if (!statusNamed(status)) {
    path.field("status").report("expected new, known, reported, fixed or invalid");
    return false;
  }
  mark.status = *statusNamed(status);
  return fields.mapOptional("time", mark.time) && fields.mapOptional("link", mark.link) &&
         fields.mapOptional("note", mark.note);
}

json::Value toJSON(const RunProgress& progress) {
  return json::Object{{"run", jsonText(progress.run)},
                      {"time", progress.time},
                      {"functions", progress.functions},
                      {"features", progress.features}};
}

bool fromJSON(const json::Value& json, RunProgress& progress, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("run", progress.run) && fields.map("time", progress.time) &&
         fields.map("functions", progress.functions) && fields.map("features", progress.features);
}

} // namespace wavecheck
