#include "reports/trial.h"

#include "codegen/spelling/for_release.h"
#include "codegen/spelling/newer_ir.h"
#include "verify/static/fault.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

const llvm::Function& functionIn(const Program& program, const std::string& name) {
  const llvm::Function* function = program.find(name);
  if (!function)
    throw InputError(program.input().path + ": no function @" + name + " is defined");
  return *function;
}

} // namespace

Trial::Trial(const Reproducer& input, const Compiler& compiler, const std::string& path)
    : program_({path, input.ir}, input.flags, compiler), function_(functionIn(program_, input.function)),
      compiled_(program_) {}

Replay Trial::rerun(const Result& fault) const {
  if (!fault.counterexample)
    return {fault.verdict == Verdict::Crash && compilation().succeeded() ? Result() : search()};
  Replay replay = compiled_.replay(function_, fault.counterexample->witness);
  if (replay.result.counterexample)
    replay.result.counterexample->witness = fault.counterexample->witness;
  return replay;
}

Result Trial::search(const Result& fault, double seconds) const {
  CheckOptions options{.prove = false, .seconds = seconds};
  if (fault.counterexample)
    options.firstInputs = {fault.counterexample->witness};
  return compiled_.check(function_, options);
}

bool failsAlike(const Result& first, const Result& second) {
  if (first.verdict != second.verdict)
    return false;
  if (first.verdict == Verdict::Crash)
    return crashSignature(first.reason) == crashSignature(second.reason);
  return first.verdict == Verdict::Miscompile &&
         first.counterexample.has_value() == second.counterexample.has_value() &&
         brokenRule(first) == brokenRule(second);
}

std::string crashSignature(std::string_view message) {
  // `Cannot select: t5: f32 = fldexp t2, t4` keeps the type and the operator.
  auto [start, node] = llvm::StringRef(message).split("Cannot select: t");
  if (!node.contains(" = "))
    return llvm::StringRef(message).split(" in function").first.str();
  auto [type, operation] = node.split(": ").second.split(" = ");
  return (start + "Cannot select: " + type + " = " +
          operation.take_while([](char c) { return c != ' ' && c != '<'; }))
      .str();
}

bool failsWith(const Fault& fault, const LlcFlags& flags, const Compiler& compiler) {
  try {
    return failsAlike(
        fault.result,
        Trial({fault.input.ir, fault.input.function, flags}, compiler).rerun(fault.result).result);
  } catch (const InputError&) {
    return false;
  }
}

std::optional<Fault> sameFault(const Fault& fault, const Reproducer& input, const Compiler& compiler) try {
  Result result = Trial(input, compiler).rerun(fault.result).result;
  if (!failsAlike(fault.result, result) ||
      (result.counterexample && result.counterexample->actual.hex != fault.result.counterexample->actual.hex))
    return std::nullopt;
  return Fault{input, std::move(result)};
} catch (const InputError&) {
  return std::nullopt;
}

std::optional<Fault> inLinkedRelease(const Fault& fault, const Compiler& compiler) {
  if (compiler.isLinked())
    return std::nullopt;
  Reproducer input = fault.input;
  input.ir = translateIr(input.ir, compiler.release()).text;
  return sameFault(fault, input, Compiler());
}

Result recheck(const Fault& fault, const Compiler& compiler, double seconds) {
  Reproducer input = fault.input;
  try {
    if (compiler.release() < linkedRelease) {
      llvm::LLVMContext context;
      std::unique_ptr<llvm::Module> module = parseModule({"reduced.ll", input.ir}, input.flags, context);
      module->setDataLayout("");
      input.ir = printPortable(*module, compiler.release());
    } else if (compiler.release() > linkedRelease) {
      input.ir = spellForRelease(input.ir, compiler.release());
    }
    return Trial(input, compiler).search(fault.result, seconds);
  } catch (const InputError& error) {
    return {.verdict = Verdict::Rejected, .reason = error.what()};
  }
}

} // namespace wavecheck
