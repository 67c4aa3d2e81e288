#include "superopt/report/example.h"

#include "codegen/spelling/for_release.h"
#include "superopt/report/generalise.h"
#include "superopt/report/pieces.h"
#include "superopt/report/tablegen.h"
#include "verify/driver/compiled_program.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace wavecheck::superopt {
namespace {

/// The pieces of each range of sizes are compiled together, and only if no smaller one will do.
constexpr std::pair<size_t, size_t> sizes[] = {{1, 3}, {4, 7}, {8, 16}};
constexpr size_t mostPiecesSearched = 8;
constexpr double secondsForOnePiece = 1;

/// Whether code has the instructions that a change takes out, moves and the readers that it keeps aside.
bool hasMnemonicsOf(const MachineFunction& code, const Rewrite& rewrite) {
  std::multiset<std::string> present;
  for (const Instruction& instruction : code.instructions)
    for (const Instruction& half :
         llvm::concat<const Instruction>(llvm::ArrayRef(instruction), instruction.dual))
      present.insert(unpaired(half.mnemonic));
  const llvm::StringRef gone = llvm::StringRef(rewrite.title).split(" => ").first;
  return llvm::all_of(rewrite.before, [&](const std::string& text) {
    const Instruction instruction = readInstruction(text);
    return !gone.contains(instruction.mnemonic) || !present.extract(instruction.mnemonic).empty();
  });
}

/// Labels would come between the lines that a lit test expects.
bool hasBranches(const MachineFunction& code) {
  return llvm::count_if(code.instructions,
                        [](const Instruction& each) { return branchingOf(each) != Branching::None; }) > 1;
}

bool shows(const Improvement& improvement, const Rewrite& rewrite) {
  return llvm::any_of(improvement.rewrites,
                      [&](const Rewrite& each) { return each.pattern == rewrite.pattern; });
}

/// With any other change in it, a lit test would still fail once LLVM made this fold.
bool showsOnly(const Improvement& improvement, const Rewrite& rewrite) {
  return !improvement.rewrites.empty() && llvm::all_of(improvement.rewrites, [&](const Rewrite& each) {
    return each.pattern == rewrite.pattern;
  });
}

bool namesScalars(const Rewrite& rewrite) {
  return llvm::any_of(rewrite.before, [](const std::string& text) {
    const Instruction instruction = readInstruction(text);
    return opcodeOf(instruction.mnemonic).unit == ExecutionUnit::Salu ||
           (hasTrait(instruction, {Trait::Move}) && !movesConstant(instruction) &&
            !isVector(instruction.operands[1].reg));
  });
}

} // namespace

struct ExampleFinder::Batch {
  Batch(const std::string& module, const LlcFlags& flags, const Compiler& compiler)
      : program({"pieces", spellForRelease(module, compiler.release())}, flags, compiler), compiled(program) {
  }

  Program program;
  CompiledProgram compiled;
};

ExampleFinder::ExampleFinder(const ImproveOptions& options)
    : options_(options), optimizer_({.metric = options.search.metric,
                                     .length = options.search.length,
                                     .seconds = secondsForOnePiece,
                                     .cacheFolder = options.search.cacheFolder}) {}

ExampleFinder::~ExampleFinder() = default;

void ExampleFinder::compile(llvm::ArrayRef<std::string> pieces, const LlcFlags& flags) {
  std::string module;
  std::vector<Piece*> fresh;
  for (const std::string& text : pieces) {
    if (auto [piece, isNew] = pieces_.try_emplace({flags.text(), text}); isNew) {
      module += std::string(text).insert(text.find("@f(") + 2, std::to_string(fresh.size()));
      fresh.push_back(&piece->second);
    }
  }
  if (fresh.empty())
    return;
  const auto batch = std::make_shared<Batch>(module, flags, options_.compiler);
  for (auto [piece, function] : llvm::zip(fresh, batch->program.functions()))
    if (batch->compiled.compilation().succeeded())
      *piece = {batch, function};
}

const std::string* ExampleFinder::search(llvm::ArrayRef<std::string> pieces, const LlcFlags& flags,
                                         const Rewrite& rewrite) {
  compile(pieces, flags);
  size_t searched = 0;
  for (const std::string& text : pieces) {
    auto& [key, piece] = *pieces_.find({flags.text(), text});
    if (!piece.batch)
      continue;
    const Subject subject = piece.batch->compiled.subject(*piece.function);
    const MachineFunction& code = *subject.assembly.find(piece.function->getName());
    if (hasBranches(code) || !hasMnemonicsOf(code, rewrite) ||
        (!piece.improvement && searched++ >= mostPiecesSearched))
      continue;
    if (!piece.improvement)
      piece.improvement = optimizer_.improve(taskFromSource(subject));
    if (showsOnly(*piece.improvement, rewrite) && piece.improvement->whole.verdict <= Verdict::Tested)
      return &key.second;
  }
  return nullptr;
}

Example ExampleFinder::exampleOf(const std::string& text, const LlcFlags& flags, const Rewrite& rewrite) {
  const Piece& piece = pieces_.at({flags.text(), text});
  // Of a large function only some sizes were tried, so a part of this piece may do.
  const size_t size = piece.function->getInstructionCount() - 1;
  const bool isUniform = llvm::any_of(piece.function->args(), std::mem_fn(&llvm::Argument::hasInRegAttr));
  if (const std::string* part = search(piecesOf(*piece.function, 1, size - 1, isUniform), flags, rewrite))
    return exampleOf(*part, flags, rewrite);

  const Task task = taskFromSource(piece.batch->compiled.subject(*piece.function));
  Example example{spellForRelease(text, options_.compiler.release()),
                  flags.text(),
                  piece.improvement->before,
                  *piece.improvement->after,
                  piece.improvement->rewrites[0].title,
                  task.target.generation >= gfx11};
  example.newer = askNewer(text, flags, example, rewrite);
  Machine& machine = optimizer_.machineFor(task);
  example.generalisations = generaliseConstants(machine, instructionsIn(example.before),
                                                instructionsIn(example.after), task.boundary.liveOut);
  example.tableGen = draftTableGen(*piece.function, instructionsIn(example.after), machine);
  return example;
}

NewerCode ExampleFinder::askNewer(const std::string& piece, const LlcFlags& flags, const Example& example,
                                  const Rewrite& rewrite) {
  if (!options_.newer)
    return NewerCode::Unknown;
  try {
    const Batch batch(piece, flags, *options_.newer);
    if (!batch.compiled.compilation().succeeded())
      return NewerCode::Unknown;
    const Improvement found =
        optimizer_.improve(taskFromSource(batch.compiled.subject(*batch.program.functions().at(0))));
    return shows(found, rewrite)                                                      ? NewerCode::Misses
           : rank(found.before.cost - example.after.cost, options_.search.metric) > 0 ? NewerCode::Differs
                                                                                      : NewerCode::Matches;
  } catch (const std::runtime_error&) {
    return NewerCode::Unknown;
  }
}

std::optional<Example> ExampleFinder::find(const Unit& unit, const std::string& function,
                                           const Rewrite& rewrite) {
  if (isAssembly(unit) || options_.code)
    return std::nullopt;
  try {
    if (!programs_.contains(&unit))
      programs_.emplace(&unit, unit.program(options_.compiler, {}));
    const Program& program = programs_.at(&unit);
    const llvm::Function& source = *program.find(function);
    LlcFlags flags = unit.clang ? LlcFlags() : unit.flags;
    flags.erase("filetype");
    flags.set("mtriple", program.module().getTargetTriple().str());
    if (source.hasFnAttribute("target-cpu"))
      flags.set("mcpu", source.getFnAttribute("target-cpu").getValueAsString().str());
    for (auto [least, most] : sizes) {
      for (bool areUniform : {false, true}) {
        if (areUniform && !namesScalars(rewrite))
          continue;
        if (const std::string* piece = search(piecesOf(source, least, most, areUniform), flags, rewrite))
          return exampleOf(*piece, flags, rewrite);
      }
    }
    return std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt; // The report then shows the sequences where they were found.
  }
}

std::vector<std::string> instructionsIn(const Measured& measured) {
  std::vector<std::string> instructions;
  for (llvm::StringRef line : llvm::split(measured.assembly, '\n'))
    if (!line.empty() && !line.ends_with(":"))
      instructions.push_back(line.trim().str());
  return instructions;
}

} // namespace wavecheck::superopt
