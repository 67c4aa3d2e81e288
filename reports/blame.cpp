#include "reports/blame.h"

#include "codegen/compile/kept_child.h"
#include "codegen/compile/pass_dumps.h"
#include "process/isolate.h"
#include "reports/causes/symptom.h"
#include "reports/finding_json.h"
#include "reports/pass_names.h"
#include "reports/trial.h"
#include "verify/driver/each_pass.h"
#include "verify/driver/mir_blame.h"
#include "verify/driver/stages.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Program.h>

namespace wavecheck {
namespace {

constexpr const char* surveyedProcessors[] = {"gfx600", "gfx700", "gfx803",  "gfx900",  "gfx906",
                                              "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1200"};

/// Each search starts with the witness, which mostly settles it.
constexpr double secondsToObserve = 0.2;

Reproducer withFlag(Reproducer input, const char* name,
                    const std::optional<std::string>& value = std::nullopt) {
  input.flags.set(name, value);
  return input;
}

/// The code is wrong for the input IR. If it is right for the IR after some pass, on the same input, then
/// that IR allows what the input did not, and the first such pass is at fault.
bool blameIrPass(const Fault& fault, const Compiler& compiler, Blame& blame) {
  Trial printing(withFlag(withFlag(fault.input, "print-after-all"), "print-module-scope"), compiler);
  const InputFile input{"reduced.ll", fault.input.ir};
  const Stages stages(compiler, input, fault.input.flags, fault.input.function);
  for (const IrDump& dump : readIrDumps(printing.compilation().diagnostics)) {
    const std::optional<bool> isAllowed =
        stages.allows(dump.ir, printing.compilation().output, fault.result.counterexample->witness);
    if (!isAllowed)
      return false;
    if (!*isAllowed)
      continue;
    blame.pass = dump.title;
    blame.evidence = "On the input shown, the IR before this pass does not allow the wrong result, and the "
                     "IR after it does.";
    return true;
  }
  return false;
}

bool blameGlobalISelPass(const Fault& fault, const Compiler& compiler, Blame& blame) {
  if (!fault.input.flags.globalISel())
    return false;
  Trial trial(fault.input, compiler);
  std::optional<std::string> pass = firstWrongGlobalISelPass(
      compiler, {"reduced.ll", fault.input.ir}, fault.input.flags, trial.compiled().subject(trial.function()),
      fault.result.counterexample->witness);
  if (!pass || pass->starts_with("instruction-select"))
    return false;
  blame.pass = *pass;
  blame.evidence = "On the input shown, the generic MIR is right before this pass and wrong after it.";
  return true;
}

/// The optional passes in the order in which they run.
std::vector<std::string> optionalPasses(const Fault& fault, const Compiler& compiler) {
  Trial listing(withFlag(fault.input, "opt-bisect-limit", "-1"), compiler);
  std::vector<std::string> passes;
  for (llvm::StringRef line : llvm::split(listing.compilation().diagnostics, '\n'))
    if (line.consume_front("BISECT: running pass ("))
      passes.push_back(line.split(") ").second.rsplit(" on ").first.str());
  return passes;
}

void blameMachinePass(const Fault& fault, const Compiler& compiler, Blame& blame) {
  std::vector<std::string> passes = optionalPasses(fault, compiler);
  // Releases name passes by their titles or by their flags.
  auto isSelection = [](llvm::StringRef pass) {
    return llvm::any_of(std::array{"Instruction Selection", "amdgpu-isel", "legalizer", "regbank"},
                        [&](const char* name) { return pass.contains_insensitive(name); });
  };
  auto isRight = [&](size_t limit) {
    return !failsWith(fault, withFlag(fault.input, "opt-bisect-limit", std::to_string(limit)).flags,
                      compiler);
  };
  // An earlier pass may only have made the pattern that selection gets wrong, so the search starts after it.
  size_t right = passes.rend() - llvm::find_if(llvm::reverse(passes), isSelection);
  size_t wrong = passes.size();
  if (right == 0 || right == wrong || !isRight(right))
    return;
  while (wrong - right > 1) {
    size_t middle = (right + wrong) / 2;
    (isRight(middle) ? right : wrong) = middle;
  }
  blame.pass = passes[wrong - 1];
  blame.evidence = "The fault is absent with -opt-bisect-limit=" + std::to_string(right) +
                   " and present with " + std::to_string(wrong) + ", which adds this pass.";
}

/// Whether a register's bits are, or end in, the other value's.
bool holds(const llvm::APInt& machine, const llvm::APInt& value) {
  unsigned width = value.getBitWidth();
  for (unsigned low = 0; low + width <= machine.getBitWidth(); low += std::max(width, 16U))
    if (machine.extractBits(width, low) == value)
      return true;
  return false;
}

llvm::SmallVector<llvm::APInt> wordsOf(const llvm::APInt& value) {
  llvm::SmallVector<llvm::APInt> words;
  for (unsigned low = 0; low < value.getBitWidth(); low += 32)
    words.push_back(value.extractBits(std::min(32U, value.getBitWidth() - low), low));
  return words;
}

/// The stack dump names only the verifier, which may run long after the pass that broke the IR.
void blameInvalidIr(const Fault& fault, const Compiler& compiler, Blame& blame) {
  const Trial printing({fault.input.ir, fault.input.function, printingAfterEachPass(fault.input.flags, "")},
                       compiler);
  for (const IrDump& dump : readIrDumps(printing.compilation().diagnostics)) {
    try {
      llvm::LLVMContext context;
      parseModule({"IR", dump.ir}, fault.input.flags, context, compiler.release());
    } catch (const InputError&) {
      blame.pass = dump.title;
      blame.evidence = "The IR is valid before this pass, and invalid after it.";
      blame.verifierMessage =
          llvm::StringRef(Trial(fault.input, compiler).compilation().diagnostics).split('\n').first.str();
      return;
    }
  }
}

/// A pass often crashes on what an earlier one has broken, and then the machine verifier names that one.
void blameInvalidMir(const Fault& fault, const Compiler& compiler, Blame& blame) {
  const Trial verifying(withFlag(fault.input, "verify-machineinstrs"), compiler);
  const auto [before, message] =
      llvm::StringRef(verifying.compilation().diagnostics).split("*** Bad machine code: ");
  const llvm::StringRef title = before.rsplit("# After ").second.split('\n').first;
  if (message.empty() || title.empty())
    return;
  blame.pass = title == "Instruction Selection" ? "amdgpu-isel" : title;
  blame.evidence = "With -verify-machineinstrs, llc finds the MIR invalid after this pass.";
  blame.verifierMessage = ("Bad machine code: " + message.split(" ***").first).str();
}

/// A compiler that runs out of time leaves no stack dump.
void blameHang(const Fault& fault, const Compiler& compiler, Blame& blame) {
  const Trial logging(withFlag(fault.input, "debug-pass", "Executions"), compiler);
  const llvm::StringRef log = logging.compilation().diagnostics;
  blame.pass = log.rsplit("Executing Pass '").second.split("' on ").first;
  blame.evidence = blame.pass.empty() ? "" : "With -debug-pass=Executions, this is the last pass to start.";
}

void refineCrash(const Fault& fault, const Compiler& compiler, Blame& blame) {
  if (passFlag(blame.pass) == "verify")
    blameInvalidIr(fault, compiler, blame);
  else if (llvm::StringRef(fault.result.reason).contains("did not finish in time"))
    blameHang(fault, compiler, blame);
  else
    blameInvalidMir(fault, compiler, blame);
}

void blameMiscompile(const Fault& fault, const Compiler& compiler, bool inGlobalISel, Blame& blame) {
  try {
    if (fault.result.counterexample && (blameIrPass(fault, compiler, blame) ||
                                        (inGlobalISel && blameGlobalISelPass(fault, compiler, blame))))
      return;
  } catch (const InputError& error) {
    blame.evidence = std::string("The IR between passes could not be read: ") + error.what();
  }
  blameMachinePass(fault, compiler, blame);
}

Observation observe(const Fault& fault, const LlcFlags& flags, const Compiler& compiler) {
  Fault other{{fault.input.ir, fault.input.function, flags}, fault.result};
  other.result = recheck(other, compiler, secondsToObserve);
  return observationOf(other, compiler);
}

} // namespace

Observation observationOf(const Fault& fault, const Compiler& compiler) {
  const LlcFlags& flags = fault.input.flags;
  return {compiler.version(), flags.value("mcpu", "generic"), flags.globalISel(), flags.optLevel(),
          fault.result.verdict};
}

void blamePass(const Fault& fault, const Compiler& compiler, Blame& blame) {
  if (fault.result.verdict == Verdict::Crash) {
    blame.pass = Trial(fault.input, compiler).compilation().crashedPass();
    blame.evidence = blame.pass.empty() ? "" : "The compiler's stack dump names this pass.";
    return;
  }
  blameMiscompile(fault, compiler, /*inGlobalISel=*/true, blame);
}

void blameOutsideSelection(const Fault& fault, const Compiler& compiler, Blame& blame) {
  blameMiscompile(fault, compiler, /*inGlobalISel=*/false, blame);
}

void refineBlame(const Fault& fault, const Compiler& compiler, Blame& blame) {
  if (fault.result.verdict == Verdict::Crash)
    refineCrash(fault, compiler, blame);
  if (!blame.pass.empty() && !blame.pass.ends_with(" pass"))
    return;
  const Trial trial(fault.input, compiler);
  const Result again = trial.search(fault.result);
  const Culprit culprit = firstWrongPass(trial.compiled(), trial.function(),
                                         failsAlike(again, fault.result) ? again : fault.result);
  if (!culprit.pass.empty())
    blame.pass = culprit.pass;
  if (!culprit.pass.empty() || blame.pass.empty())
    blame.evidence = culprit.evidence;
}

void blameInstructions(const Replay& replay, Blame& blame) {
  if (!replay.result.counterexample)
    return;
  auto isComputed = [&](const llvm::APInt& word) {
    auto isArgument = [&](const auto& input) {
      return llvm::any_of(input.second,
                          [&](const llvm::APInt& lane) { return llvm::APInt::isSameValue(lane, word); });
    };
    return llvm::any_of(replay.targetTrace, [&](const TraceLine& line) { return holds(line.value, word); }) ||
           llvm::any_of(replay.result.counterexample->witness.inputs, isArgument);
  };
  // Code need not compute every value, so only the run of missing ones that reaches the end counts.
  for (const TraceLine& line : llvm::reverse(replay.sourceTrace)) {
    if (!line.name.starts_with('%') || line.value.getBitWidth() == 1)
      continue;
    if (!blame.sourceInstruction.empty() && llvm::all_of(wordsOf(line.value), isComputed))
      break;
    blame.sourceInstruction = line.instruction;
  }

  blame.machineInstruction = firstHolderOfWrongValue(*replay.result.counterexample);
}

std::string firstHolderOfWrongValue(const Counterexample& counterexample) {
  const std::optional<WrongElement> wrong = firstWrongElement(counterexample);
  if (!wrong || wrong->actual.bits.getBitWidth() < 16)
    return {};
  const auto wanted = wordsOf(wrong->expected.bits.zextOrTrunc(wrong->actual.bits.getBitWidth()));
  const auto got = wordsOf(wrong->actual.bits);
  const auto* word = std::ranges::mismatch(got, wanted).in1;
  // A constant that is loaded, or a zero that is handed on, is seldom where the code went wrong.
  if (word == got.end() || word->isZero() || word->isAllOnes())
    return {};
  std::string holder;
  for (const ExcerptLine& line : llvm::reverse(counterexample.excerpt)) {
    llvm::APInt written;
    if (llvm::StringRef(line.written).split(" = 0x").second.getAsInteger(16, written))
      continue;
    if (!holds(written.zext(llvm::alignTo(written.getBitWidth(), 32)), *word))
      break;
    holder = line.instruction;
  }
  return holder;
}

void addIfPossible(Blame& blame, llvm::function_ref<void()> step) {
  const ChildResult child = runIsolated(
      [&] {
        step();
        return printJson(toJSON(blame));
      },
      {.seconds = 120});
  if (child.ending == Ending::Returned)
    blame = parseJson<Blame>(child.output, "a worker");
}

void surveyConfigurations(const Fault& fault, const Compiler& compiler, Blame& blame) {
  const KeptChild child;
  const LlcFlags& own = fault.input.flags;
  std::vector<std::string> processors(std::begin(surveyedProcessors), std::end(surveyedProcessors));
  if (!llvm::is_contained(processors, own.value("mcpu")))
    processors.insert(processors.begin(), own.value("mcpu"));
  for (const std::string& processor : processors)
    for (bool globalISel : {false, true})
      for (unsigned level = 0; level <= 3; ++level) {
        if (processor != own.value("mcpu") && level != own.optLevel())
          continue;
        LlcFlags flags = own;
        processor.empty() ? flags.erase("mcpu") : flags.set("mcpu", processor);
        globalISel ? flags.set("global-isel") : flags.erase("global-isel");
        flags.set("O", std::to_string(level));
        blame.configurations.push_back(observe(fault, flags, compiler));
      }
}

void surveyReleases(const Fault& fault, const Compiler& compiler, const std::vector<Compiler>& others,
                    Blame& blame) {
  const LlcFlags& own = fault.input.flags;
  blame.releases = {observationOf(fault, compiler)};
  for (const Compiler& other : others)
    addIfPossible(blame, [&] { blame.releases.push_back(observe(fault, own, other)); });
  llvm::sort(blame.releases, [](const Observation& first, const Observation& second) {
    return llvm::StringRef(first.llvm).compare_numeric(second.llvm) < 0;
  });
}

std::vector<Compiler> installedCompilers(unsigned first) {
  constexpr unsigned releasesAhead = 10;
  std::vector<Compiler> compilers;
  for (unsigned release = first; release <= linkedRelease + releasesAhead; ++release) {
    std::string name = "llc-" + std::to_string(release);
    try {
      if (llvm::sys::findProgramByName(name))
        compilers.emplace_back(name);
    } catch (const InputError&) {
      continue; // It was built without the AMDGPU backend.
    }
  }
  return compilers;
}

} // namespace wavecheck
