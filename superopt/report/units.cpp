#include "superopt/report/units.h"

#include "codegen/compile/given_code.h"
#include "process/pool.h"
#include "support/json.h"
#include "verify/driver/compiled_program.h"
#include "verify/driver/static_inputs.h"

#include <llvm/IR/Function.h>

namespace wavecheck::superopt {
namespace {

constexpr char progressMark = '#';
/// Units are compiled and held in memory so many at a time.
constexpr size_t unitsAtOnce = 64;

/// One function of a unit, whose task is made in the worker.
struct Job {
  const Unit* unit;
  std::string name;
  std::string mcpu;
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

void runJobs(const std::vector<Job>& jobs, const ImproveOptions& options, const ImproveListener& listener) {
  Options search = options.search;
  search.threads = std::max<size_t>(1, options.search.threads / std::max<size_t>(jobs.size(), 1));
  Optimizer optimizer(search);
  auto finish = [&](size_t item, Entry entry) {
    const Job& job = jobs[item];
    entry.file = job.unit->path;
    entry.function = job.name;
    entry.mcpu = job.mcpu;
    entry.flags = job.unit->flags.text();
    listener.improved(*job.unit, entry);
  };
  PoolWork work{.count = jobs.size(),
                .limits = {.seconds = 3 * search.seconds + 10 + Compiler::defaultSeconds}};
  work.run = [&](size_t item, const Send& send) {
    optimizer.options().progress = [&](const std::string& text) { send(progressMark + text); };
    send(printJson(toMessage(runJob(jobs[item], optimizer))));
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

/// The processor that all its functions name, or nothing.
std::string commonProcessorOf(const Program& program) {
  std::set<llvm::StringRef> processors;
  for (const llvm::Function* function : program.functions())
    processors.insert(function->getFnAttribute("target-cpu").getValueAsString());
  return processors.size() == 1 ? processors.begin()->str() : "";
}

std::vector<Job> jobsOfSource(const Unit& unit, const ImproveOptions& options,
                              const ImproveListener& listener) {
  auto program = std::make_shared<Program>(unit.program(options.compiler, options.code));
  // llc heads its output with the processor of -mcpu, and the assembler goes by that.
  if (const std::string processor = commonProcessorOf(*program);
      listener.compiled && !unit.clang && unit.flags.value("mcpu").empty() && !processor.empty()) {
    Unit named = unit;
    named.flags.set("mcpu", processor);
    program = std::make_shared<Program>(named.program(options.compiler, options.code));
  }
  const auto whole = options.code ? std::make_shared<CompiledProgram>(*program, *options.code)
                                  : std::make_shared<CompiledProgram>(*program);
  const std::vector<const llvm::Function*> functions =
      options.functions.empty() ? unit.mainFunctions(*program) : program->functions();
  if (listener.compiled && !whole->compilation().succeeded())
    throw InputError(unit.path + ": the compiler failed: " + whole->compilation().message);
  if (listener.compiled)
    listener.compiled(whole->compilation().output,
                      functions.empty() ? Target() : program->targetOf(*functions[0]));
  std::vector<Job> jobs;
  jobs.reserve(functions.size());
  for (const llvm::Function* function : functions) {
    jobs.push_back({&unit, displayName(*function),
                    rowFor(*function, unit.path, unit.flags, options.compiler).mcpu,
                    [program, whole, function](Optimizer& optimizer) {
                      if (whole->compilation().succeeded())
                        return improveCompiled(optimizer, *whole, *function);
                      const llvm::Function* copy = nullptr;
                      Program alone = program->only(*function, copy);
                      return improveCompiled(optimizer, CompiledProgram(alone), *copy);
                    }});
  }
  return jobs;
}

Target withWaveSize(const LlcFlags& flags, const std::string& mcpu, unsigned waveSize) {
  const std::string features = flags.features() + ",+wavefrontsize" + std::to_string(waveSize);
  return describeTarget(tripleOf(flags, ""), mcpu, llvm::StringRef(features).ltrim(','));
}

std::vector<Job> jobsOfAssembly(const Unit& unit, const ImproveOptions& options,
                                const ImproveListener& listener) {
  const std::string text = unit.read();
  const auto assembly = std::make_shared<Assembly>(readCode(text, unit.path));
  std::vector<Job> jobs;
  Target target;
  auto addJob = [&](const wavecheck::Row& row, const StaticSubject* subject) {
    const MachineFunction* code = assembly->find(row.function);
    const std::string refusal = !subject ? row.result.reason
                                : !code  ? "a function that a macro defines"
                                         : subject->refusal;
    const bool isCalled = subject && subject->isEnteredByCode;
    if (subject)
      target = withWaveSize(unit.flags, row.mcpu, subject->target.waveSize);
    jobs.push_back({&unit, row.function, row.mcpu, [=, &options](Optimizer& optimizer) {
                      if (!refusal.empty())
                        throw Unsupported(refusal);
                      return optimizer.improve(
                          taskFromAssembly(*assembly, *code, target, options.results, isCalled));
                    }});
  };
  // The file is read as `lint` reads it, for each function's wave size and for the ways into it.
  if (!assembly->functions.empty())
    forEachStaticSubject({unit.path, text}, unit.flags, options.compiler, {}, addJob);
  if (listener.compiled)
    listener.compiled(text, target);
  return jobs;
}

} // namespace

bool isAssembly(const Unit& unit) { return unit.path.ends_with(".s") || unit.path.ends_with(".S"); }

void improveUnits(llvm::ArrayRef<Unit> units, const ImproveOptions& options,
                  const ImproveListener& listener) {
  for (size_t start = 0; start < units.size(); start += unitsAtOnce) {
    std::vector<Job> jobs;
    for (const Unit& unit : units.slice(start).take_front(unitsAtOnce)) {
      if (options.search.progress)
        options.search.progress("compiling " + unit.path);
      try {
        llvm::append_range(jobs, (isAssembly(unit) ? jobsOfAssembly : jobsOfSource)(unit, options, listener));
      } catch (const InputError& error) {
        listener.refused(unit, error.what());
      } catch (const Unsupported& unsupported) {
        listener.refused(unit, unit.path + ": unsupported: " + unsupported.what());
      }
    }
    llvm::erase_if(jobs, [&](const Job& job) {
      return !options.functions.empty() && !llvm::is_contained(options.functions, job.name);
    });
    runJobs(jobs, options, listener);
  }
}

} // namespace wavecheck::superopt
