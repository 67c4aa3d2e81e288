#include "reports/finding_key.h"

#include "reports/causes/operations.h"
#include "reports/causes/symptom.h"
#include "reports/trial.h"
#include "verify/static/fault.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/xxhash.h>

#include <set>

namespace wavecheck {
namespace {

/// Ids stay as they were when this pass got the structurizer's blame.
constexpr const char* nextAfterStructurizer = "AMDGPU Annotate Uniform Values (amdgpu-annotate-uniform)";

std::string operationName(const llvm::Instruction& instruction) {
  std::string name = operatorName(instruction);
  std::string result = typeClass(*instruction.getType());
  bool readsFirst = instruction.getNumOperands() > 0 && !llvm::isa<llvm::SelectInst>(instruction) &&
                    !instruction.isTerminator();
  std::string operand = readsFirst ? typeClass(*instruction.getOperand(0)->getType()) : "";
  if (!operand.empty() && operand != result)
    name += " " + operand;
  return result.empty() || llvm::isa<llvm::CmpInst>(instruction) ? name : name + " " + result;
}

void describeOperations(const llvm::Function& function, FindingKey& key) {
  bool anyWorks = llvm::any_of(llvm::instructions(function), doesWork);
  std::set<std::string> names;
  key.subject = "return";
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (anyWorks ? doesWork(instruction) : !instruction.isTerminator()) {
      names.insert(operationName(instruction));
      key.subject = operatorName(instruction);
    } else if (const char* bits = highBitsOf(instruction)) {
      names.insert(bits);
    }
  }
  key.operations = {names.begin(), names.end()};
}

/// Ids are made from these words, so they stay, though all that is no result or store is "clobbered".
std::string symptomOf(const Result& result) {
  if (result.verdict == Verdict::Crash)
    return crashSignature(result.reason);
  if (result.method == "waits")
    return "missing wait";
  if (std::string rule = brokenRule(result); !result.counterexample)
    return rule.empty() ? "broken rule" : "broken rule " + rule;
  const ShownValue& expected = result.counterexample->expected;
  if (expected.name.starts_with("memory"))
    return "wrong store";
  if (!expected.name.starts_with("result"))
    return "clobbered register";
  return valueSymptom(*result.counterexample);
}

std::string referenceProcessor(const Fault& fault, const Compiler& compiler) {
  LlcFlags flags = fault.input.flags;
  std::string own = flags.value("mcpu", "generic");
  for (const char* processor : referenceProcessors) {
    flags.set("mcpu", processor);
    if (processor == own || failsWith(fault, flags, compiler))
      return processor;
  }
  return own;
}

} // namespace

std::string FindingKey::text() const {
  return llvm::join_items("; ", std::string(nameOf(verdict)), globalISel ? "GlobalISel" : "SelectionDAG",
                          processor, pass, symptom, llvm::join(operations, ", ")) +
         (cause.empty() ? "" : "; " + cause);
}

std::string FindingKey::id() const {
  std::string word = subject;
  std::replace_if(word.begin(), word.end(), [](char c) { return !llvm::isAlnum(c); }, '-');
  std::string hash = llvm::utohexstr(llvm::xxh3_64bits(text()) >> 32, /*LowerCase=*/true, /*Width=*/8);
  return (verdict == Verdict::Crash ? "crash-" : "") + word + "-" + hash;
}

FindingKey keyOf(const Fault& reduced, const std::string& pass, const Compiler& compiler) {
  Trial trial(reduced.input, compiler);
  // One bug can show in several ways. A fresh search finds the same one for the same function.
  Result typical = trial.search();
  Fault fault{reduced.input, failsAlike(typical, reduced.result) ? typical : reduced.result};
  FindingKey key{.verdict = reduced.result.verdict,
                 .globalISel = reduced.input.flags.globalISel(),
                 .pass = pass.ends_with("(structurizecfg)") ? nextAfterStructurizer : pass,
                 .processor = referenceProcessor(fault, compiler),
                 .symptom = symptomOf(fault.result)};
  key.subject = ruleThatNamesBug(fault.result);
  if (key.subject.empty())
    describeOperations(trial.function(), key);
  return key;
}

} // namespace wavecheck
