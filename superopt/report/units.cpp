#include "superopt/report/units.h"

#include "codegen/compile/given_code.h"
#include "process/pool.h"
#include "support/files.h"
#include "support/json.h"
#include "verify/driver/compiled_program.h"
#include "verify/driver/result_json.h"

#include <llvm/IR/Function.h>

namespace wavecheck::superopt {
namespace {

using llvm::json::Object;
using llvm::json::ObjectMapper;
using llvm::json::Path;
using llvm::json::Value;

constexpr char progressMark = '#';

Object fieldsOf(Cost cost) {
  return Object{{"instructions", cost.instructions}, {"bytes", cost.bytes}, {"cycles", cost.cycles}};
}

Object fieldsOf(const Measured& measured) {
  Object object = fieldsOf(measured.cost);
  object["vgprs"] = measured.vgprs;
  object["sgprs"] = measured.sgprs;
  object["assembly"] = jsonText(measured.assembly);
  return object;
}

/// One function of a unit, whose task is made in the worker.
struct Job {
  std::string name;
  std::function<Improvement(Optimizer&)> run;
};

Entry runJob(const Job& job, Optimizer& optimizer) {
  Entry entry;
  double start = processorSeconds();
  try {
    entry.improvement = job.run(optimizer);
  } catch (const Unsupported& unsupported) {
    entry.reason = std::string("unsupported: ") + unsupported.what();
  } catch (const InputError& error) {
    entry.reason = error.what();
  }
  entry.seconds = processorSeconds() - start;
  return entry;
}

void runJobs(std::vector<Job> jobs, const Entry& common, const ImproveOptions& options,
             const std::function<void(Entry)>& done) {
  llvm::erase_if(jobs, [&](const Job& job) {
    return !options.functions.empty() && !llvm::is_contained(options.functions, job.name);
  });
  Options search = options.search;
  search.threads = std::max<size_t>(1, options.search.threads / std::max<size_t>(jobs.size(), 1));
  Optimizer optimizer(search);
  auto finish = [&](size_t item, Entry entry) {
    entry.file = common.file;
    entry.function = jobs[item].name;
    entry.mcpu = common.mcpu;
    entry.flags = common.flags;
    done(std::move(entry));
  };
  PoolWork work{.count = jobs.size(),
                .limits = {.seconds = 3 * search.seconds + 10 + Compiler::defaultSeconds}};
  work.run = [&](size_t item, const Send& send) {
    optimizer.setProgress([&](const std::string& text) { send(progressMark + text); });
    send(printJson(toJSON(runJob(jobs[item], optimizer))));
  };
  work.received = [&](size_t item, const std::string& message) {
    if (message[0] != progressMark)
      finish(item, parseJson<Entry>(message, "a worker"));
    else if (options.search.progress)
      options.search.progress("[" + std::to_string(item + 1) + "/" + std::to_string(jobs.size()) + "] " +
                              jobs[item].name + ": " + message.substr(1));
  };
  work.failed = [&](size_t item, const ChildResult& ending) {
    finish(item, {.reason = "the search stopped: " + describeEnding(ending)});
  };
  runPool(work, JobSlots(options.search.threads));
}

Improvement improveCompiled(Optimizer& optimizer, const CompiledProgram& compiled,
                            const llvm::Function& function) {
  if (!compiled.compilation().succeeded())
    throw InputError("the compiler failed: " + compiled.compilation().message);
  return optimizer.improve(taskFromSource(compiled.subject(function)));
}

void improveSource(const Unit& unit, const Entry& common, const ImproveOptions& options,
                   const std::function<void(Entry)>& done) {
  Program program(inputOf(unit), unit.flags, options.compiler);
  CompiledProgram whole = options.code ? CompiledProgram(program, *options.code) : CompiledProgram(program);
  std::vector<Job> jobs;
  for (const llvm::Function* function : program.functions()) {
    jobs.push_back({displayName(*function), [&, function](Optimizer& optimizer) {
                      if (whole.compilation().succeeded())
                        return improveCompiled(optimizer, whole, *function);
                      const llvm::Function* copy = nullptr;
                      Program alone = program.only(*function, copy);
                      return improveCompiled(optimizer, CompiledProgram(alone), *copy);
                    }});
  }
  runJobs(std::move(jobs), common, options, done);
}

void improveAssembly(const Unit& unit, Entry common, const ImproveOptions& options,
                     const std::function<void(Entry)>& done) {
  Assembly assembly = readCode(inputOf(unit).bytes, unit.path);
  llvm::StringRef stated = llvm::StringRef(assembly.targetId).split(':').first;
  checkSameProcessor(unit.path, stated.substr(stated.find("gfx")).split('+').first.str(),
                     unit.flags.value("mcpu"));
  common.mcpu = unit.flags.value("mcpu", stated.substr(stated.find("gfx")));
  if (common.mcpu.empty())
    throw InputError(unit.path + ": name its processor with -mcpu");
  Target target = describeTarget(tripleOf(unit.flags, ""), common.mcpu, unit.flags.features());
  std::vector<Job> jobs;
  jobs.reserve(assembly.functions.size());
  for (const MachineFunction& code : assembly.functions)
    jobs.push_back({code.name, [&](Optimizer& optimizer) {
                      return optimizer.improve(taskFromAssembly(assembly, code, target, options.results));
                    }});
  runJobs(std::move(jobs), common, options, done);
}

} // namespace

static bool fromJSON(const Value& json, Cost& cost, Path path) {
  ObjectMapper fields(json, path);
  return fields && fields.map("instructions", cost.instructions) && fields.map("bytes", cost.bytes) &&
         fields.map("cycles", cost.cycles);
}

static bool fromJSON(const Value& json, Measured& measured, Path path) {
  ObjectMapper fields(json, path);
  return fields && fromJSON(json, measured.cost, path) && fields.map("vgprs", measured.vgprs) &&
         fields.map("sgprs", measured.sgprs) && fields.map("assembly", measured.assembly);
}

static Value toJSON(const Rewrite& rewrite) {
  return Object{{"before", rewrite.before}, {"after", rewrite.after}, {"saving", fieldsOf(rewrite.saving)}};
}

static bool fromJSON(const Value& json, Rewrite& rewrite, Path path) {
  ObjectMapper fields(json, path);
  return fields && fields.map("before", rewrite.before) && fields.map("after", rewrite.after) &&
         fields.map("saving", rewrite.saving);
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
    after["verdict"] = std::string(nameOf(improvement.proof.verdict));
    after["assumes"] = improvement.proof.assumes;
    after["changes"] = improvement.rewrites;
    object["after"] = std::move(after);
  }
  return object;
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
  ObjectMapper after(*json.getAsObject()->get("after"), path);
  return after.map("verdict", improvement.proof.verdict) && after.map("assumes", improvement.proof.assumes) &&
         after.map("changes", improvement.rewrites);
}

bool isAssembly(const Unit& unit) { return unit.path.ends_with(".s") || unit.path.ends_with(".S"); }

InputFile inputOf(const Unit& unit) { return {unit.path, unit.bytes ? *unit.bytes : readFile(unit.path)}; }

void improveUnit(const Unit& unit, const ImproveOptions& options, const std::function<void(Entry)>& done) {
  Entry common{.file = unit.path, .mcpu = unit.flags.value("mcpu", "generic"), .flags = unit.flags.text()};
  if (isAssembly(unit))
    improveAssembly(unit, common, options, done);
  else
    improveSource(unit, common, options, done);
}

} // namespace wavecheck::superopt
