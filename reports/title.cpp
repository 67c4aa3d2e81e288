#include "reports/title.h"

#include "codegen/compile/source_module.h"
#include "reports/causes/operations.h"
#include "reports/causes/symptom.h"
#include "reports/pass_names.h"
#include "reports/trial.h"
#include "support/hex.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

#include <bit>

namespace wavecheck {
namespace {

constexpr size_t mostOperations = 4;
constexpr size_t longestMessage = 100;

/// As in an intrinsic's name: `v2i48`.
std::string shortName(const llvm::Type& type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type))
    return "v" + std::to_string(vector->getNumElements()) + shortName(*vector->getElementType());
  if (type.isStructTy() && type.getNumContainedTypes() > 0)
    return shortName(*type.getContainedType(0));
  return type.isIntegerTy() ? "i" + std::to_string(type.getIntegerBitWidth()) : typeClass(type);
}

/// The type that an instruction works on.
std::string typeWorkedOn(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::CastInst>(instruction))
    return shortName(*instruction.getOperand(0)->getType()) + " to " + shortName(*instruction.getType());
  const bool isOfOperand = llvm::isa<llvm::CmpInst, llvm::StoreInst, llvm::ExtractElementInst>(instruction);
  return shortName(*(isOfOperand ? instruction.getOperand(0) : &instruction)->getType());
}

/// From 0, for what only holds a function together, to 3 for what is most likely to matter.
unsigned interestOf(const llvm::Instruction& instruction) {
  if (instruction.isTerminator() || llvm::isa<llvm::PHINode, llvm::GetElementPtrInst>(instruction))
    return 0;
  if (!doesWork(instruction))
    return 1;
  const bool isRare = llvm::isa<llvm::CallInst, llvm::AllocaInst>(instruction) || instruction.isAtomic() ||
                      instruction.isIntDivRem();
  return isRare && !plainOperator(instruction).starts_with("amdgcn.work") ? 3 : 2;
}

/// As in `ashr i16 + zext i16 to i32 + add i32`.
std::string operationsOf(const llvm::Function& function) {
  std::vector<std::string> named;
  for (unsigned least = 1; least <= 3 && (named.empty() || named.size() > mostOperations); ++least) {
    std::vector<std::string> seen, words;
    std::string lastType;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      std::string word = plainOperator(instruction);
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && call->isInlineAsm())
        word = "asm";
      if (interestOf(instruction) < least || llvm::is_contained(seen, word))
        continue;
      seen.push_back(word);
      if (const std::string type = typeWorkedOn(instruction);
          !type.empty() && type != std::exchange(lastType, type))
        word.append(" ").append(type);
      words.push_back(std::move(word));
    }
    if (!words.empty())
      named = std::move(words);
  }
  if (named.size() > mostOperations)
    named.erase(named.begin(), named.end() - mostOperations);
  if (!named.empty())
    return llvm::join(named, " + ");
  const std::string result = shortName(*function.getReturnType());
  return result.empty() ? "a function" : (function.size() > 1 ? "choosing " : "returning ") + result;
}

std::string subjectOf(const Finding& finding) {
  unsigned release = linkedRelease;
  llvm::StringRef(finding.llvm).consumeInteger(10, release);
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module =
      parseModule({"reduced.ll", finding.reduced.ir}, finding.reduced.flags, context, release);
  const auto function = llvm::find_if(
      *module, [&](const llvm::Function& each) { return displayName(each) == finding.reduced.function; });
  if (function == module->end() || function->isDeclaration())
    return "a function";
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  llvm::FindFunctionBackedges(*function, backEdges);
  return operationsOf(*function) + (!backEdges.empty()     ? " in a loop"
                                    : function->size() > 1 ? " with a branch"
                                                           : "");
}

std::string floatEffect(const WrongElement& wrong, const std::string& verb) {
  const auto& [index, expected, actual] = wrong;
  if (isNaN(expected))
    return isNaN(actual) ? "changes a NaN's bits" : "loses a NaN";
  if (isNaN(actual))
    return verb + " a NaN instead of a number";
  const uint64_t wanted = expected.bits.getLimitedValue(), got = actual.bits.getLimitedValue();
  const uint64_t sign = signMask(*expected.format);
  if ((wanted | got) == sign)
    return verb + (got == 0 ? " +0.0 instead of -0.0" : " -0.0 instead of +0.0");
  if ((wanted ^ got) == sign)
    return verb + " the wrong sign";
  return std::max(wanted, got) - std::min(wanted, got) == 1 ? "is off by one ulp" : "";
}

std::string integerEffect(const WrongElement& wrong, const std::string& verb) {
  const llvm::APInt& wanted = wrong.expected.bits;
  const llvm::APInt got = wrong.actual.bits.zextOrTrunc(wanted.getBitWidth());
  if (wanted.getBitWidth() == 1)
    return verb + (got.isOne() ? " true instead of false" : " false instead of true");
  if (got == -wanted)
    return verb + " the wrong sign";
  const unsigned rightBits = (wanted ^ got).countr_zero() / 8 * 8;
  if (rightBits < 16 || got.isZero())
    return "";
  return got.getActiveBits() <= rightBits ? "loses the high bits" : verb + " wrong high bits";
}

std::string valueEffect(const Counterexample& counterexample) {
  const std::string verb = counterexample.expected.name.starts_with("result") ? "gives" : "stores";
  const std::optional<WrongElement> wrong = firstWrongElement(counterexample);
  if (!wrong)
    return verb +
           (llvm::StringRef(counterexample.actual.hex).contains("poison") ? " poison" : " a wrong value");
  const bool isScalar = counterexample.expected.elements.size() == 1;
  const std::string where = isScalar ? "" : " in element " + std::to_string(wrong->index);
  if (std::string effect = (wrong->expected.format ? floatEffect : integerEffect)(*wrong, verb);
      !effect.empty())
    return effect + where;
  const auto show = [&](const ShownValue& whole, const ShownElement& element) {
    std::string hex = hexOf(element.bits.trunc(std::max(element.bits.getActiveBits(), 1U)));
    return isScalar && (element.format || whole.number.size() < hex.size() + 2) ? whole.number : hex;
  };
  const std::string values = show(counterexample.actual, wrong->actual) + " instead of " +
                             show(counterexample.expected, wrong->expected);
  constexpr size_t longestValues = 50;
  return verb + " " + (values.size() <= longestValues ? values : "a wrong value") + where;
}

std::string effectOf(const Result& result) {
  const Counterexample& counterexample = *result.counterexample;
  const std::string kind = symptomKind(result);
  const llvm::StringRef name = counterexample.expected.name;
  const llvm::StringRef reason = result.reason;
  if (kind == "call")
    return "makes a call with the wrong " +
           llvm::Regex("^the ").sub("", name.split(" of unknown call").first.split(',').first);
  if (reason.starts_with("return to the caller"))
    return "does not return to its caller";
  if (kind == "preserved")
    return "does not preserve " + reason.split(" is not").first.str();
  if (kind == "hang")
    return reason.ends_with("not preserved") ? "compiles to code that traps or never ends"
                                             : "compiles to code that never ends";
  if (kind == "undefined")
    return "compiles to code with " +
           (reason.contains("undefined") ? "undefined behaviour" : "undefined behaviour: " + result.reason);
  if (kind == "store")
    return reason.ends_with("missing") ? "loses a store" : "makes a store that the IR does not";
  if (kind == "barrier" || kind == "access")
    return "is miscompiled: " + result.reason;
  return valueEffect(counterexample) + (!counterexample.place && std::popcount(counterexample.exec) > 1
                                            ? " with several lanes active"
                                            : "");
}

/// A rule's message, with only the mnemonics of its instructions, and without its source and its fix.
std::string ruleEffect(const Result& result) {
  std::string message =
      llvm::StringRef(result.reason).split("; it needs ").first.split(", though ").first.str();
  for (const auto& [pattern, replacement] : {std::pair{"`([^ `]+)[^`]*` \\(line [0-9]+\\)", "\\1"},
                                             {"`(%[^ ]+ = )?([a-z]+)[^`]*`", "the \\2"},
                                             {" \\([^()]*\\)$", ""}})
    for (const llvm::Regex regex(pattern); regex.match(message);)
      message = regex.sub(replacement, message);
  const auto [rule, rest] = llvm::StringRef(message).split(": ");
  const llvm::StringRef clause = rest.split(", ").first.split("; ").first;
  return (result.method == "waits" ? "lacks a wait" : "breaks the rule " + rule.str()) +
         (clause.empty() || clause.size() > longestMessage ? "" : ": " + clause.str());
}

std::string crashTitle(const Finding& finding, const std::string& subject) {
  const std::string pass = finding.blame.pass.empty() ? "llc" : passFlag(finding.blame.pass);
  llvm::StringRef invalid = finding.blame.verifierMessage;
  if (const bool isOfMir = invalid.consume_front("Bad machine code: "); !invalid.empty())
    return pass + " makes invalid " + (isOfMir ? "MIR" : "IR") + " of " + subject + ": " + invalid.str();
  const std::string signature = crashSignature(finding.result.reason);
  llvm::StringRef message = signature;
  if (message.contains("did not finish in time"))
    return pass + " hangs on " + subject;
  if (!message.consume_front("LLVM ERROR: "))
    message = message.contains("Assertion `") ? message.substr(message.find("Assertion `"))
                                              : message.split(" in ").first;
  return pass + " crashes on " + subject + ": " + message.take_front(longestMessage).str();
}

} // namespace

std::string titleOf(const Finding& finding) {
  const Result& result = finding.result;
  const std::string subject = subjectOf(finding);
  const std::string selector = finding.reduced.flags.globalISel() ? "GlobalISel: " : "";
  if (result.verdict == Verdict::Crash)
    return selector + crashTitle(finding, subject);
  return selector + subject + " " + (result.counterexample ? effectOf(result) : ruleEffect(result));
}

} // namespace wavecheck
