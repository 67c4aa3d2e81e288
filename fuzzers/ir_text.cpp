#include "fuzzers/ir_text.h"

#include "codegen/compile/source_module.h"
#include "codegen/spelling/newer_ir.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <functional>
#include <set>

using namespace llvm;

namespace wavecheck {
namespace {

constexpr unsigned largestSeed = 800; ///< Instructions, with those of its callees.

constexpr std::string_view corpusFiles[] = {
#include "built_in_seeds.inc"
};

void addGlobalsIn(Value* value, SetVector<GlobalValue*>& found) {
  if (auto* global = dyn_cast<GlobalValue>(value)) {
    if (const auto* function = dyn_cast<Function>(global); !function || !function->isIntrinsic())
      found.insert(global);
  } else if (auto* label = dyn_cast<BlockAddress>(value)) {
    found.insert(label->getFunction());
  } else if (auto* constant = dyn_cast<Constant>(value)) {
    for (Value* operand : constant->operand_values())
      addGlobalsIn(operand, found);
  }
}

void addGlobalsUsedBy(const GlobalValue& global, SetVector<GlobalValue*>& found) {
  for (const Use& operand : global.operands())
    addGlobalsIn(operand, found);
  if (const auto* function = dyn_cast<Function>(&global))
    for (const Instruction& instruction : instructions(*function))
      for (const Use& operand : instruction.operands())
        addGlobalsIn(operand, found);
}

/// A copy that still refers to the globals of the old module.
GlobalObject* copyOne(GlobalValue& global, Module& into) {
  if (auto* variable = dyn_cast<GlobalVariable>(&global)) {
    auto* copy =
        new GlobalVariable(into, variable->getValueType(), variable->isConstant(), variable->getLinkage(),
                           nullptr, "", nullptr, variable->getThreadLocalMode(), variable->getAddressSpace());
    copy->copyAttributesFrom(variable);
    return copy;
  }
  auto& function = cast<Function>(global);
  ValueToValueMapTy copies;
  Function* copy = CloneFunction(&function, copies);
  copy->removeFromParent();
  copy->setName("");
  into.getFunctionList().push_back(copy);
  for (Instruction& instruction : instructions(*copy))
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction))
      call->setCalledFunction(
          into.getOrInsertFunction(call->getCalledFunction()->getName(), call->getFunctionType()));
  return copy;
}

/// What a front end has found out about a function need not hold of its mutants.
void forgetPromises(Function& function) {
  for (const Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() && attribute.getKindAsString().starts_with("amdgpu-no-"))
      function.removeFnAttr(attribute.getKindAsString());
  for (const Attribute::AttrKind kind : {Attribute::Memory, Attribute::NoSync, Attribute::Speculatable})
    function.removeFnAttr(kind);
  for (Argument& argument : function.args())
    for (const Attribute::AttrKind kind : {Attribute::ReadOnly, Attribute::WriteOnly, Attribute::ReadNone,
                                           Attribute::Captures, Attribute::Initializes, Attribute::Returned})
      argument.removeAttr(kind);
  MDNode* groupSize = function.getMetadata("reqd_work_group_size");
  function.clearMetadata();
  function.setMetadata("reqd_work_group_size", groupSize);
  for (Instruction& instruction : instructions(function))
    for (const char* kind : {"amdgpu.noclobber", "amdgpu.uniform"})
      instruction.setMetadata(kind, nullptr);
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

bool isEntry(const Function& function) { return !function.isDeclaration() && function.use_empty(); }

std::vector<GlobalValue*> dependentsOf(const Function& function) {
  SetVector<GlobalValue*> found;
  addGlobalsUsedBy(function, found);
  for (size_t next = 0; next < found.size(); ++next)
    addGlobalsUsedBy(*found[next], found);
  return {found.begin(), found.end()};
}

std::vector<const Function*> functionsOf(const Function& function) {
  std::vector<const Function*> functions{&function};
  for (const GlobalValue* global : dependentsOf(function))
    if (isa<Function>(global) && !global->isDeclaration() && global != &function)
      functions.push_back(cast<Function>(global));
  return functions;
}

bool isMovable(const Function& function) {
  const auto isPlain = [](const GlobalValue* global) {
    const auto* code = dyn_cast<Function>(global);
    return code ? code->getNumOperands() == 0 && none_of(*code, std::mem_fn(&BasicBlock::hasAddressTaken))
                : isa<GlobalVariable>(global);
  };
  // A mutation may change the signature, so the function must not refer to itself.
  return !function.isDeclaration() && !function.isVarArg() && isPlain(&function) &&
         all_of(dependentsOf(function),
                [&](const GlobalValue* each) { return each != &function && isPlain(each); });
}

Function& copyFunction(Function& function, Module& into) {
  std::vector<GlobalValue*> originals = dependentsOf(function);
  if (originals.empty())
    return *cast<Function>(copyOne(function, into));
  originals.push_back(&function);
  ValueToValueMapTy copies;
  for (GlobalValue* original : originals)
    copies[original] = copyOne(*original, into);
  constexpr auto flags = static_cast<RemapFlags>(+RF_NoModuleLevelChanges | +RF_IgnoreMissingLocals);
  for (GlobalValue* original : originals) {
    if (auto* code = dyn_cast<Function>(copies[original]))
      RemapFunction(*code, copies, flags);
    else if (auto* variable = cast<GlobalVariable>(original); variable->hasInitializer())
      cast<GlobalVariable>(copies[original])
          ->setInitializer(MapValue(variable->getInitializer(), copies, flags));
  }
  return *cast<Function>(copies[&function]);
}

void nameWithDependents(Function& function, const Twine& name) {
  function.setName(name);
  for (const auto& [index, global] : enumerate(dependentsOf(function)))
    global->setName(name + "." + Twine(index));
}

void keepOnly(Module& module, ArrayRef<Function*> functions) {
  DenseSet<const GlobalValue*> needed(from_range, functions);
  for (const Function* function : functions)
    needed.insert_range(dependentsOf(*function));
  std::vector<GlobalObject*> others;
  for (GlobalObject& global : module.global_objects())
    if (!needed.contains(&global) && !global.getName().starts_with("llvm."))
      others.push_back(&global);
  for (GlobalObject* global : others) {
    global->replaceAllUsesWith(PoisonValue::get(global->getType()));
    global->eraseFromParent();
  }
}

std::string printAlone(Function& function) {
  Module module("", function.getContext());
  nameWithDependents(copyFunction(function, module), "f");
  return printPortable(module);
}

std::vector<std::string> seedsFrom(Module& module) {
  StripDebugInfo(module);
  for (GlobalObject& global : module.global_objects())
    global.setComdat(nullptr);
  std::vector<Function*> suitable;
  for (Function& function : module) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    unsigned size = 0;
    for (const Function* each : functionsOf(function))
      size += isUnreadable(*each) ? largestSeed + 1 : each->getInstructionCount();
    if (size <= largestSeed && isMovable(function) && !isUncalledTwin(function))
      suitable.push_back(&function);
  }
  std::vector<std::string> seeds;
  for (Function* function : suitable) {
    Module alone("", module.getContext());
    Function& copy = copyFunction(*function, alone);
    copy.setLinkage(GlobalValue::ExternalLinkage);
    copy.setVisibility(GlobalValue::DefaultVisibility);
    copy.setDSOLocal(false);
    forgetPromises(copy);
    nameWithDependents(copy, "f");
    seeds.push_back(printPortable(alone));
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
  for (const Function* each : functionsOf(function))
    for (const Instruction& instruction : instructions(*each))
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
