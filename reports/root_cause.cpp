#include "reports/root_cause.h"

#include "reports/trial.h"
#include "verify/static/fault.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/xxhash.h>

#include <set>

namespace wavecheck {
namespace {

/// One processor for each family of lowerings. The commonest come first, so that few are tried.
constexpr const char* referenceProcessors[] = {"gfx900", "gfx1100", "gfx700",  "gfx906",
                                               "gfx803", "gfx1030", "gfx1200", "gfx950"};

/// Vectors go by their elements, and odd widths by the registers that they need.
std::string typeName(const llvm::Type& whole) {
  const llvm::Type& type = *whole.getScalarType();
  unsigned width = type.getScalarSizeInBits();
  if (type.isPointerTy())
    return "p" + std::to_string(type.getPointerAddressSpace());
  if (type.isFloatingPointTy())
    return (type.isBFloatTy() ? "bf" : "f") + std::to_string(width);
  if (!type.isIntegerTy())
    return type.isVoidTy() ? "" : "aggregate";
  if (llvm::is_contained({1U, 8U, 16U, 32U, 64U}, width))
    return "i" + std::to_string(width);
  return width < 32 ? "i<32" : width < 64 ? "i<64" : "i>64";
}

std::string operatorName(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return llvm::Intrinsic::getBaseName(call->getIntrinsicID()).split('.').second.str();
  if (const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&instruction); compare && compare->isEquality())
    return std::string(instruction.getOpcodeName()) + "-equality";
  // A remainder is expanded by the code that expands the division.
  return llvm::StringSwitch<const char*>(instruction.getOpcodeName())
      .Case("urem", "udiv")
      .Case("srem", "sdiv")
      .Default(instruction.getOpcodeName());
}

std::string operationName(const llvm::Instruction& instruction) {
  std::string name = operatorName(instruction);
  std::string result = typeName(*instruction.getType());
  bool readsFirst = instruction.getNumOperands() > 0 && !llvm::isa<llvm::SelectInst>(instruction) &&
                    !instruction.isTerminator();
  std::string operand = readsFirst ? typeName(*instruction.getOperand(0)->getType()) : "";
  if (!operand.empty() && operand != result)
    name += " " + operand;
  return result.empty() || llvm::isa<llvm::CmpInst>(instruction) ? name : name + " " + result;
}

bool onlyMovesBits(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(instruction))
    return llvm::isa<llvm::Constant>(instruction.getOperand(instruction.getNumOperands() - 1));
  return llvm::isa<llvm::BitCastInst, llvm::TruncInst, llvm::FreezeInst, llvm::ShuffleVectorInst,
                   llvm::ExtractValueInst, llvm::InsertValueInst, llvm::ReturnInst>(instruction);
}

/// What an instruction that only fills a value's high bits leaves there, or null.
const char* highBitsOf(const llvm::Instruction& instruction) {
  bool byConstant = instruction.isBinaryOp() && llvm::isa<llvm::Constant>(instruction.getOperand(1));
  switch (instruction.getOpcode()) {
  case llvm::Instruction::And:
  case llvm::Instruction::LShr: return byConstant ? "zero bits" : nullptr;
  case llvm::Instruction::AShr: return byConstant ? "sign bits" : nullptr;
  case llvm::Instruction::ZExt: return "zero bits";
  case llvm::Instruction::SExt: return "sign bits";
  default: return nullptr;
  }
}

void describeOperations(const llvm::Function& function, RootCause& cause) {
  auto works = [](const llvm::Instruction& each) { return !onlyMovesBits(each) && !highBitsOf(each); };
  bool anyWorks = llvm::any_of(llvm::instructions(function), works);
  std::set<std::string> names;
  cause.subject = "return";
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (anyWorks ? works(instruction) : !instruction.isTerminator()) {
      names.insert(operationName(instruction));
      cause.subject = operatorName(instruction);
    } else if (const char* bits = highBitsOf(instruction)) {
      names.insert(bits);
    }
  }
  cause.operations = {names.begin(), names.end()};
}

bool isNaN(const ShownElement& element) {
  return element.format &&
         (element.bits.getLimitedValue() & ~signMask(*element.format)) > infinityBits(*element.format);
}

/// The first element that differs says how a result with floats in it is wrong.
std::string floatSymptom(const ShownValue& expected, const ShownValue& actual) {
  for (const auto& [wanted, got] : llvm::zip(expected.elements, actual.elements)) {
    const uint64_t wantedBits = wanted.bits.getLimitedValue();
    const uint64_t gotBits = got.bits.getLimitedValue();
    if (wanted.poison || got.poison || wantedBits == gotBits || (isNaN(wanted) && isNaN(got)))
      continue;
    if (isNaN(wanted) || isNaN(got))
      return isNaN(wanted) ? "lost NaN" : "wrong NaN";
    if (wanted.format && (wantedBits | gotBits) == signMask(*wanted.format))
      return "wrong sign of zero";
    return std::max(wantedBits, gotBits) - std::min(wantedBits, gotBits) == 1 ? "wrong rounding"
                                                                              : "wrong result";
  }
  return "wrong result";
}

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
  bool isFloat =
      llvm::any_of(expected.elements, [](const ShownElement& each) { return each.format.has_value(); });
  return isFloat ? floatSymptom(expected, result.counterexample->actual) : "wrong result";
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

std::string RootCause::key() const {
  return llvm::join_items("; ", std::string(nameOf(verdict)), globalISel ? "GlobalISel" : "SelectionDAG",
                          processor, pass, symptom, llvm::join(operations, ", "));
}

std::string RootCause::id() const {
  std::string word = subject;
  std::replace_if(word.begin(), word.end(), [](char c) { return !llvm::isAlnum(c); }, '-');
  std::string hash = llvm::utohexstr(llvm::xxh3_64bits(key()) >> 32, /*LowerCase=*/true, /*Width=*/8);
  return (verdict == Verdict::Crash ? "crash-" : "") + word + "-" + hash;
}

std::string RootCause::title() const {
  std::string what = verdict == Verdict::Crash ? "crash" : symptom;
  what[0] = llvm::toUpper(what[0]);
  std::vector<std::string> named;
  llvm::copy_if(operations, std::back_inserter(named),
                [](llvm::StringRef name) { return !name.ends_with(" bits"); });
  constexpr size_t mostNamed = 4;
  if (named.size() > mostNamed) {
    named.resize(mostNamed);
    named.emplace_back("...");
  }
  return what + (named.empty() ? "" : " for " + llvm::join(named, ", ")) +
         (globalISel ? " with GlobalISel" : "");
}

RootCause rootCauseOf(const Fault& reduced, const std::string& pass, const Compiler& compiler) {
  Trial trial(reduced.input, compiler);
  // One bug can show in several ways. A fresh search finds the same one for the same function.
  Result typical = trial.search();
  Fault fault{reduced.input, failsAlike(typical, reduced.result) ? typical : reduced.result};
  RootCause cause{.verdict = reduced.result.verdict,
                  .globalISel = reduced.input.flags.globalISel(),
                  .pass = pass,
                  .processor = referenceProcessor(fault, compiler),
                  .symptom = symptomOf(fault.result)};
  cause.subject = ruleThatNamesBug(fault.result);
  if (cause.subject.empty())
    describeOperations(trial.function(), cause);
  return cause;
}

} // namespace wavecheck
