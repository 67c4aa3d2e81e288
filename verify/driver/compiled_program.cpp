#include "verify/driver/compiled_program.h"

#include "codegen/compile/given_code.h"
#include "codegen/spelling/newer_ir.h"
#include "verify/driver/witness_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

namespace wavecheck {

namespace {

WaveSizeOf waveSizesIn(const Program& program) {
  return [&program](std::string_view name) {
    const llvm::Function* function = program.find(name);
    return function && !isUnreadable(*function) ? program.targetOf(*function).waveSize : 0;
  };
}

/// How many instructions a function has once each call is replaced by its callee, as the checker does.
double expandedSize(const llvm::Function& function, llvm::DenseMap<const llvm::Function*, double>& known,
                    unsigned depth) {
  constexpr unsigned deepest = 100; // The checker gives up sooner.
  if (auto [entry, isNew] = known.try_emplace(&function, 0); !isNew || depth > deepest)
    return entry->second;
  double size = function.getInstructionCount();
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && call->getCalledFunction())
      size += expandedSize(*call->getCalledFunction(), known, depth + 1);
  return known[&function] = size;
}

/// A small file can hold a tree of calls that no time is enough for.
void refuseLargeCallTree(const llvm::Function& function, double seconds) {
  constexpr double instructionsPerSecond = 100'000;
  llvm::DenseMap<const llvm::Function*, double> known;
  if (expandedSize(function, known, 0) - function.getInstructionCount() >
      instructionsPerSecond * std::max(seconds, 1.0))
    throw Unsupported("tree of calls too large to check within --timeout");
}

} // namespace

Result failureOf(const Compilation& compilation) {
  bool crashed = compilation.status == Compilation::Status::Crashed;
  return {.verdict = crashed ? Verdict::Crash : Verdict::Rejected, .reason = compilation.message};
}

Row rowFor(const llvm::Function& function, const std::string& path, const LlcFlags& flags,
           const Compiler& compiler) {
  llvm::StringRef processor = function.getFnAttribute("target-cpu").getValueAsString();
  return {.file = path,
          .function = displayName(function),
          .mcpu = processor.empty() ? "generic" : processor.str(),
          .flags = flags.text(),
          .llc = compiler.name()};
}

CompiledProgram::CompiledProgram(const Program& program)
    : program_(program), compilation_(program.compile()) {
  try {
    if (compilation_.succeeded())
      assembly_ = readCode(compilation_.output, "the compiler's output", waveSizesIn(program));
  } catch (const std::runtime_error& error) {
    // The user is not to blame for what the compiler wrote.
    unreadable_ = error.what();
  }
}

CompiledProgram::CompiledProgram(const Program& program, const InputFile& code)
    : program_(program), compilation_{.output = codeFor(program, code)} {
  try {
    assembly_ = readCode(compilation_.output, code.path, waveSizesIn(program));
  } catch (const Unsupported& error) {
    unreadable_ = error.what();
    return;
  }
  const auto isHeld = [&](const llvm::Function* function) {
    return assembly_.find(function->getName()) != nullptr;
  };
  if (program.functions().empty() || llvm::any_of(program.functions(), isHeld))
    return;
  unreadable_ = code.path + " holds none of the functions of " + program.input().path;
  // Scripts rely on the exit status for plain assembly and code objects.
  if (compilation_.output != code.bytes && llvm::StringRef(code.bytes).contains('\0'))
    throw InputError(unreadable_);
}

Subject CompiledProgram::subject(const llvm::Function& function) const {
  Target target = program_.targetOf(function, compilation_);
  if (!unreadable_.empty())
    throw Unsupported(unreadable_);
  return {function, assembly_, std::move(target)};
}

Result CompiledProgram::check(const llvm::Function& function, const CheckOptions& options) const {
  if (!compilation_.succeeded())
    return failureOf(compilation_);
  try {
    refuseLargeCallTree(function, options.seconds);
    return checkFunction(subject(function), options);
  } catch (const Unsupported& error) {
    return {.verdict = Verdict::Unsupported, .reason = error.what()};
  }
}

Replay CompiledProgram::replay(const llvm::Function& function, const Witness& witness) const {
  if (!compilation_.succeeded())
    return {failureOf(compilation_)};
  try {
    refuseLargeCallTree(function, CheckOptions().seconds);
    return replayFunction(subject(function), witness);
  } catch (const Unsupported& error) {
    return {{.verdict = Verdict::Unsupported, .reason = error.what()}};
  }
}

void CompiledProgram::simplifyWitness(const llvm::Function& function, Result& result) const {
  if (!result.counterexample)
    return;
  constexpr double mostSeconds = 0.5;
  double deadline = processorSeconds() + mostSeconds;
  Counterexample original = *result.counterexample;
  wavecheck::simplifyWitness(original, [&](const Witness& witness) {
    if (processorSeconds() > deadline)
      return false;
    Result again = replay(function, witness).result;
    if (again.verdict != result.verdict || !again.counterexample ||
        again.counterexample->expected.name != original.expected.name)
      return false;
    result.counterexample = std::move(again.counterexample);
    result.counterexample->witness = witness;
    return true;
  });
}

bool CompiledProgram::wasRemoved(const llvm::Function& function) const {
  // The text is searched too, so that a name which the reader fails to find still gets its verdict.
  llvm::StringRef name = function.getName();
  return unreadable_.empty() && function.hasName() && llvm::all_of(name, llvm::isPrint) &&
         !assembly_.find(name) && !llvm::StringRef(compilation_.output).contains(("\n" + name + ":").str());
}

std::string CompiledProgram::listing(const llvm::Function& function) const {
  const MachineFunction* code = assembly_.find(function.getName());
  return code ? code->text : "";
}

} // namespace wavecheck
