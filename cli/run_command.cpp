#include "cli/arguments.h"
#include "cli/knowledge.h"
#include "cli/terminal.h"
#include "cli/units.h"
#include "support/files.h"
#include "support/shell.h"
#include "verify/comparisons/given_inputs.h"
#include "verify/core/comparison.h"
#include "verify/driver/compiled_program.h"
#include "verify/driver/ir_check.h"
#include "verify/driver/ir_units.h"
#include "verify/driver/result_json.h"
#include "verify/driver/result_text.h"
#include "verify/driver/witness_text.h"
#include "verify/groups/group_input.h"
#include "verify/testing/recording.h"

namespace wavecheck {
namespace {

const llvm::Function& chooseFunction(const Unit& unit, const Program& program, const Arguments& arguments) {
  std::string name = arguments.value("function");
  std::vector<const llvm::Function*> functions =
      name.empty() ? unit.mainFunctions(program) : program.findAll(name);
  if (functions.size() == 1)
    return *functions[0];
  if (functions.empty() && !name.empty())
    throw InputError(unit.path + ": no function @" + name + " is defined");
  throw InputError(
      unit.path + " defines " + counted(functions.size(), "function") +
      (name.empty() ? "; choose with --function" : " called " + name + "; give the symbol's name"));
}

/// Reads a witness, or a row of `verify --json` or a finding that holds one.
Witness loadWitness(const std::string& path) {
  llvm::Expected<llvm::json::Value> json = llvm::json::parse(readFile(path));
  if (!json)
    throw InputError(path + ": " + llvm::toString(json.takeError()));
  const llvm::json::Value* inner = &*json;
  for (const char* key : {"result", "counterexample", "witness"})
    if (const llvm::json::Object* object = inner->getAsObject(); object && object->get(key))
      inner = object->get(key);
  return parseJson<Witness>(printJson(*inner), path);
}

bool needsWholeWave(Comparison& comparison) {
  try {
    return record(comparison, Side::Source).assumptions.contains("whole-waves");
  } catch (const Unsupported&) {
    return false; // The run itself says why.
  }
}

/// Lays the command line's input over `witness`.
void addGivenInput(Comparison& comparison, const Knowledge* knowledge, const Arguments& arguments,
                   Witness& witness) {
  bool namesFile = arguments.compilerCommand().empty();
  WitnessWords words{{arguments.operands().begin() + (namesFile ? 1 : 0), arguments.operands().end()},
                     arguments.values("set"),
                     arguments.values("memory")};
  readWitness(words, comparison, witness);
  // An input that says which lanes are on is that of one wave.
  if (knowledge && (knowledge->groupSize || knowledge->groups) && !witness.inputs.contains("exec"))
    markAsOfGroup(witness);
  // One lane runs unless the input says otherwise, but matrices need them all.
  if (!isOfGroup(witness) && !witness.inputs.contains("exec") && needsWholeWave(comparison))
    witness.inputs["exec"] = {llvm::APInt::getAllOnes(comparison.launch().exec.width())};
}

Replay replayOn(const Subject& subject, const Arguments& arguments, Witness witness) {
  Graph graph(subject.target.waveSize);
  addGivenInput(*compareWithMachine(graph, subject), subject.knowledge, arguments, witness);
  return replayFunction(subject, witness);
}

Replay replayOn(const IrSubject& subject, const Arguments& arguments, Witness witness) {
  Graph graph(subject.target.waveSize);
  const std::unique_ptr<Comparison> comparison = compareIr(graph, subject);
  record(*comparison, Side::Target); // This makes the inputs for its choices, so that --set knows them.
  addGivenInput(*comparison, subject.knowledge, arguments, witness);
  return replayIrFunction(subject, witness);
}

/// `output` is a CompiledProgram or an OptimizedProgram.
Replay replayGivenInput(const auto& output, const llvm::Function& function, const Arguments& arguments) {
  Witness witness = arguments.has("witness") ? loadWitness(arguments.value("witness")) : Witness();
  if (!output.compilation().succeeded())
    return {failureOf(output.compilation())};
  const std::shared_ptr<const Knowledge> knowledge = readKnowledge(arguments);
  if (knowledge)
    checkArgumentNames(*knowledge, &function);
  try {
    auto subject = output.subject(function);
    subject.knowledge = knowledge.get();
    return replayOn(subject, arguments, std::move(witness));
  } catch (const Unsupported& error) {
    return {{.verdict = Verdict::Unsupported, .reason = error.what()}};
  }
}

void printReplay(const Replay& replay) {
  llvm::raw_ostream& out = llvm::outs();
  if (!replay.sourceTrace.empty())
    out << "source:\n" << indent(tabulate(traceSteps(replay.sourceTrace)), "  ") << '\n';
  if (!replay.targetTrace.empty())
    out << "machine:\n" << indent(tabulate(traceSteps(replay.targetTrace)), "  ") << '\n';
  out << describeReplay(replay);
  if (replay.result.verdict == Verdict::Tested) {
    out << "The code is right on this input.\n";
    return;
  }
  printVerdict(replay.result.verdict);
  out << describeResult(replay.result) << '\n';
  if (const std::optional<Counterexample>& found = replay.result.counterexample; found && found->place)
    out << indent(describeCounterexample({.lane = found->lane,
                                          .expected = found->expected,
                                          .actual = found->actual,
                                          .place = found->place,
                                          .sourceLine = found->sourceLine}) +
                      describeLines(found->excerpt),
                  "  ");
}

int finish(const auto& output, const llvm::Function& function, const Arguments& arguments) {
  Replay replay = replayGivenInput(output, function, arguments);
  if (!arguments.has("trace"))
    replay.sourceTrace = replay.targetTrace = {};
  if (arguments.json()) {
    llvm::json::Value json = replay;
    (*json.getAsObject())["function"] = jsonText(displayName(function));
    llvm::outs() << json << '\n';
  } else {
    printReplay(replay);
  }
  return isFault(replay.result.verdict) ? exitFaultFound : exitNothingWrong;
}

int run(const Arguments& arguments) {
  Compiler compiler = arguments.compiler();
  Unit unit = soleUnit(arguments, compiler);
  std::optional<InputFile> code = arguments.givenCode();
  const bool givesIr = endsInIr(unit, code);
  Program program = unit.program(compiler, givesIr ? std::nullopt : code);
  const llvm::Function& function = chooseFunction(unit, program, arguments);
  if (givesIr)
    return finish(code ? OptimizedProgram(program, *code) : OptimizedProgram(program, unit.opt->program),
                  function, arguments);
  if (code)
    return finish(CompiledProgram(program, *code), function, arguments);
  if (CompiledProgram whole(program); whole.compilation().succeeded())
    return finish(whole, function, arguments);
  const llvm::Function* copy = nullptr;
  Program alone = program.only(function, copy);
  return finish(CompiledProgram(alone), *copy, arguments);
}

} // namespace

Command runCommand() {
  return {.name = "run",
          .usage = "[llc flags] [OPTION...] FILE [--function=NAME] ARGUMENT...",
          .summary = "Run one input through a function's IR and its machine code, and show both results",
          .details = R"(
Each ARGUMENT is a number (42, -1, 1.5, -0.0, inf, nan) or its bits (0x3c00). Commas separate a
vector's elements, and one element fills a vector. Slashes separate lanes, and the list repeats to
fill the wave: 1,2/3,4 gives even lanes <1, 2> and odd lanes <3, 4>. Without such a list only lane 0
runs. Memory and other inputs are 0 unless they are set.

With --group-size or --groups, a kernel runs as a whole work-group; --set=work-group.x=N picks it.
The ARGUMENTs may then be left out: each pointer gets a buffer, and the rest come from --arg or are 0.

FILE is IR, HIP or OpenCL. A clang or hipcc command line may stand in its place, and ends at the first
of wavecheck's options. With -passes or --opt, the IR that opt gives stands in place of the code.
)",
          .options = withKnowledgeOptions(
              {{"function", "NAME", "The function, if the file defines several"},
               {"trace", "", "Show each instruction and what it wrote"},
               {"witness", "FILE", "Start from the input in a finding.json or a line of verify --json"},
               {"set", "NAME=VALUE", "Set another input, such as exec; may be repeated"},
               {"memory", "ADDRESS=BYTES", "Set memory, as in 0x1000=0000803f; may be repeated"},
               llcOption,
               optOption,
               clangOption,
               asmOption,
               releaseOption,
               compileTimeoutOption}),
          .run = run};
}

} // namespace wavecheck
