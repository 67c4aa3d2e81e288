#include "fuzzers/ir_text.h"

#include "codegen/compile/source_module.h"
#include "codegen/spelling/newer_ir.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <set>

using namespace llvm;

namespace wavecheck {
namespace {

constexpr unsigned largestSeed = 64;

constexpr std::string_view corpusFiles[] = {
#include "built_in_seeds.inc"
};

bool needsModule(const Value* value) {
  if (const auto* function = dyn_cast<Function>(value))
    return !function->isIntrinsic();
  if (isa<GlobalValue, BlockAddress>(value))
    return true;
  const auto* constant = dyn_cast<Constant>(value);
  return constant && any_of(constant->operand_values(), needsModule);
}

/// Odd widths that are legalised alike share a name.
std::string typeName(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    return (vector->getNumElements() == 2 ? "v2" : "vN") + typeName(vector->getElementType());
  if (type->isPointerTy())
    return "p" + std::to_string(type->getPointerAddressSpace());
  const unsigned width = type->getScalarSizeInBits();
  if (type->isFloatingPointTy())
    return (type->isBFloatTy() ? "bf" : "f") + std::to_string(width);
  if (!type->isIntegerTy())
    return "";
  if (width > 64)
    return "i>64";
  if (width == 1 || (width >= 8 && isPowerOf2_32(width)))
    return "i" + std::to_string(width);
  return width < 32 ? "i<32" : "i<64";
}

} // namespace

std::unique_ptr<Module> parseIfValid(std::string_view text, LLVMContext& context) {
  SMDiagnostic error;
  // The lexer reads up to a null character, which a view need not have.
  std::unique_ptr<Module> module = parseAssemblyString(std::string(text), error, context);
  if (!module)
    module = parseAssemblyString(translateIr(text, linkedRelease).text, error, context);
  return module && !verifyModule(*module) ? std::move(module) : nullptr;
}

bool standsAlone(const Function& function) {
  return !function.isDeclaration() && !function.isVarArg() && function.getNumOperands() == 0 &&
         none_of(instructions(function),
                 [](const Instruction& each) { return any_of(each.operand_values(), needsModule); });
}

Function& copyFunction(Function& function, Module& into) {
  ValueToValueMapTy copies;
  Function* copy = CloneFunction(&function, copies);
  copy->removeFromParent();
  copy->setName("");
  into.getFunctionList().push_back(copy);
  for (Instruction& instruction : instructions(*copy))
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction))
      call->setCalledFunction(
          into.getOrInsertFunction(call->getCalledFunction()->getName(), call->getFunctionType()));
  return *copy;
}

std::string printAlone(Function& function) {
  Module module("", function.getContext());
  copyFunction(function, module).setName("f");
  return printPortable(module);
}

std::vector<std::string> seedsFrom(Module& module) {
  StripDebugInfo(module);
  std::vector<Function*> suitable;
  for (Function& function : module)
    if (standsAlone(function) && !isUnreadable(function) && function.getInstructionCount() <= largestSeed)
      suitable.push_back(&function);
  std::vector<std::string> seeds;
  for (Function* function : suitable) {
    function->setLinkage(GlobalValue::ExternalLinkage);
    function->setComdat(nullptr);
    function->setVisibility(GlobalValue::DefaultVisibility);
    function->setDSOLocal(false);
    function->removeFnAttr("target-cpu");
    function->removeFnAttr("target-features");
    seeds.push_back(printAlone(*function));
  }
  return seeds;
}

std::vector<std::string> builtInSeeds() {
  std::vector<std::string> seeds;
  for (const std::string_view text : corpusFiles) {
    LLVMContext context;
    const std::unique_ptr<Module> module = parseIfValid(text, context);
    assert(module && "a file of corpus/ is not valid IR");
    append_range(seeds, seedsFrom(*module));
  }
  return seeds;
}

std::string operationName(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  std::string name = call ? Intrinsic::getBaseName(call->getIntrinsicID()).drop_front(strlen("llvm.")).str()
                          : instruction.getOpcodeName();
  const std::string result = typeName(instruction.getType());
  const bool readsFirst = instruction.getNumOperands() > 0 && !isa<SelectInst>(instruction);
  const std::string operand = readsFirst ? typeName(instruction.getOperand(0)->getType()) : "";
  if (!result.empty())
    name += "." + result;
  if (!operand.empty() && (operand != result || instruction.isCast()))
    name += "." + operand;
  return name;
}

std::vector<std::string> operationsOf(const Function& function) {
  std::vector<std::string> names;
  for (const Instruction& instruction : instructions(function))
    if (!isa<ReturnInst>(instruction) || function.getInstructionCount() == 1)
      names.push_back(operationName(instruction));
  sort(names);
  names.erase(unique(names), names.end());
  return names;
}

std::vector<std::string> emulatedTypesOf(const Function& function, const Target& target) {
  std::set<std::string> names;
  // The scalar unit has no packed instructions.
  for (const Argument& argument : function.args())
    if (argument.hasInRegAttr() && argument.getType()->isVectorTy() &&
        argument.getType()->getScalarSizeInBits() <= 16)
      names.insert("uniform-packed");
  for (const Instruction& instruction : instructions(function))
    for (const Value* operand : instruction.operand_values()) {
      const Type* type = operand->getType()->getScalarType();
      const std::string name = typeName(type);
      if (type->isBFloatTy() || (type->isHalfTy() && !target.has("16-bit-insts")) ||
          name.find_first_of("<>") != std::string::npos)
        names.insert(name);
    }
  return {names.begin(), names.end()};
}

} // namespace wavecheck
