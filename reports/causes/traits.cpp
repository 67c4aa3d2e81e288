#include "reports/causes/traits.h"

#include "codegen/target/target.h"
#include "reports/causes/operations.h"
#include "reports/causes/symptom.h"
#include "reports/pass_names.h"
#include "semantics/isa/opcode.h"
#include "verify/static/fault.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

/// A star stands for any text.
bool matchesGlob(llvm::StringRef text, llvm::StringRef glob) {
  const auto [start, rest] = glob.split('*');
  if (start.size() == glob.size())
    return text == glob;
  if (!text.consume_front(start))
    return false;
  return llvm::any_of(llvm::seq(text.size() + 1),
                      [&, rest = rest](size_t skipped) { return matchesGlob(text.substr(skipped), rest); });
}

void addType(FaultTraits& traits, const llvm::Type& type, bool isPassed) {
  if (type.isVoidTy() || type.isLabelTy() || type.isMetadataTy())
    return;
  if (type.isAggregateType())
    for (const llvm::Type* part : type.subtypes())
      addType(traits, *part, isPassed);
  else
    traits.add("type", typeClass(type));
  if (type.isVectorTy())
    traits.add("vector", typeClass(type));
  if (isPassed)
    traits.add("passes", (type.isVectorTy() ? "v" : "") + typeClass(type));
}

bool isAssembly(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call && call->isInlineAsm();
}

void addInstruction(FaultTraits& traits, const llvm::Instruction& instruction) {
  traits.add("ir", plainOperator(instruction));
  if (const char* bits = highBitsOf(instruction))
    traits.add("fill", llvm::StringRef(bits).split(' ').first);
  if (doesWork(instruction))
    traits.add("op", isAssembly(instruction) ? "asm" : operatorName(instruction));
  addType(traits, *instruction.getType(), false);
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    addType(traits, *store->getValueOperand()->getType(), false);
  if (const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&instruction))
    traits.add("predicate", llvm::CmpInst::getPredicateName(compare->getPredicate()));
  if (llvm::isa<llvm::FPMathOperator>(instruction) && instruction.hasNoNaNs())
    traits.add("has", "nnan");
  if (const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      alloca && !alloca->isStaticAlloca())
    traits.add("has", "dynamic-alloca");
  if (instruction.isAtomic())
    traits.add("has", "atomic");
  if (llvm::any_of(instruction.operand_values(), llvm::IsaPred<llvm::UndefValue>) && doesWork(instruction))
    traits.add("has", "undef");
}

void addFunction(FaultTraits& traits, const llvm::Function& function) {
  addType(traits, *function.getReturnType(), true);
  for (const llvm::Argument& argument : function.args()) {
    addType(traits, *argument.getType(), true);
    if (argument.hasInRegAttr())
      traits.add("has", "inreg");
    if (argument.hasPointeeInMemoryValueAttr())
      traits.add("has", "memory-argument");
  }
  if (function.getCallingConv() != llvm::CallingConv::C)
    traits.add("has",
               function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL ? "kernel" : "convention");
  if (function.isDeclaration())
    return;
  for (const llvm::Attribute& attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() && !attribute.getKindAsString().starts_with("target-"))
      traits.add("attribute", attribute.getKindAsString());
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  if (function.size() > 1)
    traits.add("has", backEdges.empty() ? "branch" : "loop");
  const llvm::DominatorTree dominators(const_cast<llvm::Function&>(function));
  for (const auto& [from, to] : backEdges)
    if (!dominators.dominates(to, from))
      traits.add("has", "irreducible");
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    addInstruction(traits, instruction);
}

void addFlags(FaultTraits& traits, const LlcFlags& flags) {
  traits.add("selector", flags.globalISel() ? "gisel" : "dag");
  for (const LlcFlags::Flag& flag : flags.all())
    if (!llvm::is_contained({"mtriple", "mcpu", "global-isel"}, flag.name))
      traits.add("flag", flag.name == "O" ? flag.word().substr(1) : flag.name);
  try {
    const Target target = describeTarget("amdgcn", flags.value("mcpu"));
    traits.add("cpu", target.processor);
    traits.add("gfx", std::to_string(static_cast<int>(target.generation)));
  } catch (const std::runtime_error&) {
    traits.add("cpu", flags.value("mcpu")); // Only another release knows it.
  }
}

void addResult(FaultTraits& traits, const Result& result) {
  traits.add("shows", symptomKind(result));
  if (traits.match("shows:crash|undefined|access"))
    traits.add("says", gistOf(result.reason));
  traits.add("rule", result.method == "waits" ? "missing-wait" : brokenRule(result));
  if (const std::vector<std::string> cited = citedMnemonics(result); !cited.empty())
    traits.add("cites", cited[0]);
  for (const std::string& mnemonic : mnemonicsOnTheWay(result))
    traits.add("via", mnemonic);
  if (!result.counterexample)
    return;
  if (std::popcount(result.counterexample->exec) > 1)
    traits.add("has", "other-lanes");
  if (llvm::any_of(result.counterexample->expected.elements, std::mem_fn(&ShownElement::poison)))
    traits.add("has", "poison-result");
  if (valueSymptom(*result.counterexample) == "wrong rounding")
    traits.add("has", "off-by-one-ulp");
  if (const std::optional<WrongElement> wrong = firstWrongElement(*result.counterexample);
      wrong && !wrong->expected.format && wrong->expected.bits.getBitWidth() > 1 &&
      (wrong->expected.bits - wrong->actual.bits.zextOrTrunc(wrong->expected.bits.getBitWidth()))
          .abs()
          .isOne())
    traits.add("has", "off-by-one");
  if (result.reason.ends_with(" is not preserved"))
    traits.add("changes", llvm::StringRef(result.reason).take_while(llvm::isAlpha));
  for (const ShownValue& argument : result.counterexample->arguments)
    if (llvm::any_of(argument.elements, isNaN))
      traits.add("has", "nan-input");
}

bool insertsOutOfRange(const llvm::Instruction& instruction,
                       llvm::function_ref<bool(const std::string& name, unsigned limit)> reaches) {
  const auto* insert = llvm::dyn_cast<llvm::InsertElementInst>(&instruction);
  return insert && reaches(("%" + insert->getOperand(2)->getName()).str(),
                           insert->getType()->getElementCount().getKnownMinValue());
}

void addCode(FaultTraits& traits, llvm::StringRef listing) {
  llvm::StringRef previous;
  for (const llvm::StringRef line : llvm::split(listing, '\n'))
    for (const llvm::StringRef instruction : llvm::split(line, "::")) {
      llvm::SmallVector<llvm::StringRef> words;
      llvm::SplitString(instruction, words, " \t,");
      if (words.empty() || words[0].ends_with(":"))
        continue;
      traits.add("asm", words[0]);
      traits.add("code", words[0].str() + "(" + llvm::join(llvm::drop_begin(words), ",") + ")");
      if (const Opcode* opcode = findOpcode(words[0]);
          opcode && opcode->hasAny({Trait::Nop, Trait::CounterWait, Trait::DelayHint, Trait::Clause}))
        continue;
      if (!previous.empty())
        traits.add("pair", llvm::join_items(">", previous, words[0]));
      previous = words[0];
    }
}

} // namespace

FaultTraits::FaultTraits(const Fault& fault, const llvm::Function& function, std::string_view listing) {
  for (const llvm::Function& each : *function.getParent())
    if (!each.isIntrinsic())
      addFunction(*this, each);
  for (const llvm::GlobalVariable& variable : function.getParent()->globals())
    add("has", variable.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS ? "lds" : "global");
  const auto isInputThatReaches = [&](const std::string& name, unsigned limit) {
    const auto& inputs = fault.result.counterexample->witness.inputs;
    return inputs.contains(name) &&
           llvm::any_of(inputs.at(name), [&](const llvm::APInt& lane) { return lane.uge(limit); });
  };
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    if (fault.result.counterexample && insertsOutOfRange(instruction, isInputThatReaches))
      add("has", "index-out-of-range");
  if (has("op", "call"))
    add("has", "call");
  addCode(*this, listing);
  addFlags(*this, fault.input.flags);
  addResult(*this, fault.result);
}

void FaultTraits::add(llvm::StringRef kind, llvm::StringRef value) {
  std::string word = value.str();
  std::ranges::replace_if(word, [](char c) { return c == ' ' || c == '|' || c == '*'; }, '-');
  if (!word.empty())
    values_[kind.str()].insert(std::move(word));
}

void FaultTraits::addPass(const Blame& blame) {
  // A stack dump names the very pass in every release.
  add("pass", isInstructionSelection(blame.pass) && !has("shows", "crash") ? "isel" : passFlag(blame.pass));
  if (!blame.verifierMessage.empty())
    add("invalid", gistOf(blame.verifierMessage));
}

void FaultTraits::addTrace(const llvm::Function& function, std::span<const TraceLine> sourceTrace) {
  const auto reaches = [&](const std::string& name, unsigned limit) {
    return llvm::any_of(sourceTrace,
                        [&](const TraceLine& line) { return line.name == name && line.value.uge(limit); });
  };
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    if (insertsOutOfRange(instruction, reaches))
      add("has", "index-out-of-range");
}

std::vector<std::string> FaultTraits::valuesOf(llvm::StringRef kind) const {
  const auto found = values_.find(std::string_view(kind));
  return found == values_.end() ? std::vector<std::string>()
                                : std::vector(found->second.begin(), found->second.end());
}

bool FaultTraits::has(llvm::StringRef kind, llvm::StringRef value) const {
  return llvm::is_contained(valuesOf(kind), value);
}

std::optional<unsigned> FaultTraits::bystanders(llvm::StringRef pattern) const {
  unsigned leftOut = 0;
  for (llvm::StringRef condition : llvm::split(pattern, ' ')) {
    const bool isNegated = condition.consume_front("!");
    const bool isOfAll = condition.consume_front("only-");
    const bool isOfMost = condition.consume_front("mostly-");
    const llvm::StringRef globs = condition.split(':').second;
    const std::vector<std::string> values = valuesOf(condition.split(':').first);
    const size_t fitting = llvm::count_if(values, [&](llvm::StringRef value) {
      return llvm::any_of(llvm::split(globs, '|'),
                          [&](llvm::StringRef glob) { return matchesGlob(value, glob); });
    });
    if (isOfMost)
      leftOut += values.size() - fitting;
    else if (isNegated == (isOfAll ? fitting == values.size() : fitting > 0))
      return std::nullopt;
  }
  return leftOut;
}

bool pointsAtFault(llvm::StringRef pattern) {
  return (pattern.contains("pass:") && !pattern.contains("pass:isel")) || pattern.contains("code:") ||
         pattern.contains("pair:");
}

bool coversWholeFunction(llvm::StringRef pattern) {
  return llvm::any_of(std::array{"only-op:", "mostly-op:", "only-ir:", "!op:*", "cites:", "changes:"},
                      [&](const char* condition) { return pattern.contains(condition); });
}

} // namespace wavecheck
