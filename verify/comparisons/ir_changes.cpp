#include "verify/comparisons/ir_changes.h"

#include "support/errors.h"
#include "verify/comparisons/survey.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/MemoryModelRelaxationAnnotations.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include <map>
#include <set>

namespace wavecheck {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

/// A struct's name is taken when the second module is read, so its type there is another of the same form.
bool sameType(const llvm::Type* a, const llvm::Type* b) {
  if (a == b || a->getTypeID() != b->getTypeID())
    return a == b;
  const bool sameShape =
      a->isStructTy()  ? cast<llvm::StructType>(a)->isPacked() == cast<llvm::StructType>(b)->isPacked()
      : a->isArrayTy() ? a->getArrayNumElements() == b->getArrayNumElements()
                       : a->isFunctionTy() && a->isFunctionVarArg() == b->isFunctionVarArg();
  return sameShape && llvm::equal(a->subtypes(), b->subtypes(), sameType);
}

/// Globals are the same if their names are.
bool sameConstant(const llvm::Constant* a, const llvm::Constant* b) {
  if (a == b)
    return true;
  if (a->getValueID() != b->getValueID() || !sameType(a->getType(), b->getType()))
    return false;
  if (isa<llvm::GlobalValue>(a))
    return a->hasName() && a->getName() == b->getName();
  if (const auto* expression = dyn_cast<llvm::ConstantExpr>(a)) {
    const auto* gep = dyn_cast<llvm::GEPOperator>(a);
    if (expression->getOpcode() != cast<llvm::ConstantExpr>(b)->getOpcode() ||
        !a->hasSameSubclassOptionalData(b) || expression->getOpcode() == llvm::Instruction::ShuffleVector ||
        (gep && !sameType(gep->getSourceElementType(), cast<llvm::GEPOperator>(b)->getSourceElementType())))
      return false;
  } else if (!isa<llvm::ConstantAggregate>(a)) {
    return isa<llvm::UndefValue, llvm::ConstantAggregateZero>(a);
  }
  return llvm::equal(a->operand_values(), b->operand_values(),
                     [](const llvm::Value* x, const llvm::Value* y) {
                       return sameConstant(cast<llvm::Constant>(x), cast<llvm::Constant>(y));
                     });
}

bool sameContents(const llvm::GlobalVariable& a, const llvm::GlobalVariable& b) {
  return a.getType() == b.getType() && a.isConstant() == b.isConstant() &&
         a.hasInitializer() == b.hasInitializer() &&
         (!a.hasInitializer() || sameConstant(a.getInitializer(), b.getInitializer()));
}

template <class Holder>
auto metadataOf(const Holder& holder) {
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> all;
  holder.getAllMetadata(all);
  llvm::erase_if(all, [](const auto& entry) { return entry.first == llvm::LLVMContext::MD_dbg; });
  return all;
}

bool sameBody(const llvm::Function& a, const llvm::Function& b) {
  llvm::DenseMap<const llvm::Value*, const llvm::Value*> twins;
  if (a.size() != b.size())
    return false;
  for (const auto& [first, second] : llvm::zip(a.args(), b.args()))
    twins[&first] = &second;
  for (const auto& [first, second] : llvm::zip(a, b)) {
    if (first.size() != second.size())
      return false;
    twins[&first] = &second;
    for (const auto& [x, y] : llvm::zip(first, second))
      twins[&x] = &y;
  }
  const auto same = [&](const llvm::Value* x, const llvm::Value* y) {
    return isa<llvm::Constant>(x) && isa<llvm::Constant>(y)
               ? sameConstant(cast<llvm::Constant>(x), cast<llvm::Constant>(y))
               : x == y || twins.lookup(x) == y;
  };
  return llvm::all_of(llvm::instructions(a), [&](const llvm::Instruction& x) {
    const auto& y = *cast<llvm::Instruction>(twins.lookup(&x));
    const auto* phi = dyn_cast<llvm::PHINode>(&x);
    return x.isSameOperationAs(&y) && x.hasSameSubclassOptionalData(&y) && metadataOf(x) == metadataOf(y) &&
           llvm::equal(x.operand_values(), y.operand_values(), same) &&
           (!phi || llvm::equal(phi->blocks(), cast<llvm::PHINode>(y).blocks(), same));
  });
}

bool sameGlobal(const llvm::GlobalValue& a, const llvm::GlobalValue* b) {
  if (!b || a.getValueID() != b->getValueID() || a.getLinkage() != b->getLinkage() ||
      !sameType(a.getValueType(), b->getValueType()) || !isa<llvm::Function, llvm::GlobalVariable>(a) ||
      metadataOf(cast<llvm::GlobalObject>(a)) != metadataOf(*cast<llvm::GlobalObject>(b)))
    return false;
  if (const auto* variable = dyn_cast<llvm::GlobalVariable>(&a))
    return sameContents(*variable, *cast<llvm::GlobalVariable>(b)) &&
           variable->getAlign() == cast<llvm::GlobalVariable>(b)->getAlign();
  const auto &first = cast<llvm::Function>(a), &second = *cast<llvm::Function>(b);
  return first.getAttributes() == second.getAttributes() &&
         first.getCallingConv() == second.getCallingConv() && sameBody(first, second);
}

template <class Visit>
void forEachInstruction(const llvm::Function& root, Visit visit) {
  for (const llvm::Function* function : withCallees(root))
    llvm::for_each(llvm::instructions(*function), visit);
}

bool isOwnObject(const llvm::Value& pointer) {
  return pointer.getType()->getPointerAddressSpace() == llvm::AMDGPUAS::PRIVATE_ADDRESS ||
         isa<llvm::AllocaInst>(llvm::getUnderlyingObject(&pointer));
}

/// The flags under which later passes may change a value, as a bit each.
unsigned licenceOf(const llvm::Instruction& instruction) {
  const auto* math = dyn_cast<llvm::FPMathOperator>(&instruction);
  if (!math)
    return 0;
  if (instruction.getFunction()->getFnAttribute("unsafe-fp-math").getValueAsString() == "true")
    return 7;
  return math->hasAllowReassoc() | math->hasAllowReciprocal() << 1 | math->hasApproxFunc() << 2;
}

/// Whether an instruction that is still there, by its name, has gained one of them.
bool gainsFastMath(const llvm::Function& before, const llvm::Function& after) {
  return llvm::any_of(llvm::instructions(after), [&](const llvm::Instruction& each) {
    const auto* twin =
        llvm::dyn_cast_if_present<llvm::Instruction>(before.getValueSymbolTable()->lookup(each.getName()));
    return twin && twin->isSameOperationAs(&each) && (licenceOf(each) & ~licenceOf(*twin)) != 0;
  });
}

/// Null for what is no load, store or atomic.
const llvm::Value* pointerOf(const llvm::Instruction& instruction) {
  return isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)
             ? instruction.getOperand(0)
             : llvm::getLoadStorePointerOperand(&instruction);
}

llvm::AtomicOrdering orderingOf(const llvm::Instruction& atomic) {
  return llvm::TypeSwitch<const llvm::Instruction*, llvm::AtomicOrdering>(&atomic)
      .Case([](const llvm::AtomicCmpXchgInst* exchange) { return exchange->getSuccessOrdering(); })
      .Case<llvm::AtomicRMWInst, llvm::LoadInst, llvm::StoreInst, llvm::FenceInst>(
          [](const auto* other) { return other->getOrdering(); });
}

/// An atomic instruction's ordering and scope.
std::string kindOf(const llvm::Instruction& atomic) {
  const llvm::StringRef scope = *atomic.getContext().getSyncScopeName(*llvm::getAtomicSyncScopeID(&atomic));
  return std::string(pointerOf(atomic) ? "an access" : "a fence") + " that is " +
         llvm::toIRString(orderingOf(atomic)) + " in " + (scope.empty() ? "system" : scope.str()) + " scope";
}

/// The tags of !mmra, which narrow what an instruction orders.
std::string tagsOf(const llvm::Instruction& instruction) {
  std::set<std::string> tags;
  for (const auto& [prefix, suffix] : llvm::MMRAMetadata(instruction))
    tags.insert((prefix + ":" + suffix).str());
  return tags.empty() ? "" : " with !mmra " + llvm::join(tags, ", ");
}

/// How many fences, and volatile or atomic accesses that others can see, give each guarantee.
std::map<std::string, unsigned> countGuarantees(const llvm::Function& root) {
  std::map<std::string, unsigned> counts;
  forEachInstruction(root, [&](const llvm::Instruction& each) {
    if (const llvm::Value* pointer = pointerOf(each); pointer && isOwnObject(*pointer))
      return;
    if (each.isVolatile())
      ++counts["a volatile access"];
    if (each.isAtomic())
      ++counts[kindOf(each) + tagsOf(each)];
    const auto* exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&each);
    if (exchange && !exchange->isWeak())
      ++counts["a cmpxchg that is not weak"];
    if (exchange && llvm::isStrongerThanMonotonic(exchange->getFailureOrdering()))
      ++counts[std::string("a cmpxchg that is ") + llvm::toIRString(exchange->getFailureOrdering()) +
               " when it fails"];
  });
  return counts;
}

bool callsIntrinsic(const llvm::Function& root, llvm::Intrinsic::ID id) {
  bool found = false;
  forEachInstruction(root, [&](const llvm::Instruction& each) {
    found |= isa<llvm::IntrinsicInst>(each) && cast<llvm::IntrinsicInst>(each).getIntrinsicID() == id;
  });
  return found;
}

/// The size and alignment of the copy or the place in which an argument is passed.
std::pair<uint64_t, uint64_t> roomOf(const llvm::Argument& argument) {
  llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getParamByRefType();
  const llvm::DataLayout& layout = argument.getParent()->getDataLayout();
  if (!type)
    return {};
  return {layout.getTypeAllocSize(type),
          layout.getValueOrABITypeAlignment(argument.getParamAlign(), type).value()};
}

/// For each load from what the runtime says of the launch, the range that it states, if any.
std::multiset<const llvm::MDNode*> loadsOfLaunch(const llvm::Function& root) {
  std::multiset<const llvm::MDNode*> ranges;
  forEachInstruction(root, [&](const llvm::Instruction& each) {
    const auto* load = dyn_cast<llvm::LoadInst>(&each);
    const auto* base =
        load ? dyn_cast<llvm::IntrinsicInst>(llvm::getUnderlyingObject(load->getPointerOperand())) : nullptr;
    if (base && (base->getIntrinsicID() == llvm::Intrinsic::amdgcn_implicitarg_ptr ||
                 base->getIntrinsicID() == llvm::Intrinsic::amdgcn_dispatch_ptr))
      ranges.insert(load->getMetadata(llvm::LLVMContext::MD_range));
  });
  return ranges;
}

bool storesToConstant(const llvm::Function& root) {
  const auto isConstant = [](const llvm::Value* pointer) {
    const auto* variable = dyn_cast<llvm::GlobalVariable>(pointer);
    const auto* argument = dyn_cast<llvm::Argument>(pointer);
    return llvm::AMDGPU::isConstantAddressSpace(pointer->getType()->getPointerAddressSpace()) ||
           (variable && variable->isConstant()) || (argument && argument->onlyReadsMemory());
  };
  bool found = false;
  forEachInstruction(root, [&](const llvm::Instruction& each) {
    if (const auto* store = dyn_cast<llvm::StoreInst>(&each))
      found |= isConstant(store->getPointerOperand()) ||
               isConstant(llvm::getUnderlyingObject(store->getPointerOperand()));
  });
  return found;
}

} // namespace

std::vector<const llvm::Function*> withCallees(const llvm::Function& root) {
  std::vector<const llvm::Function*> functions{&root};
  for (const llvm::GlobalValue* global : surveyFunction(root).globals)
    if (const auto* function = dyn_cast<llvm::Function>(global); function && !function->isDeclaration())
      functions.push_back(function);
  return functions;
}

bool isUnchanged(const llvm::Function& before, const llvm::Function& after) {
  return sameGlobal(before, &after) &&
         llvm::all_of(surveyFunction(before).globals, [&](const llvm::GlobalValue* global) {
           return sameGlobal(*global, after.getParent()->getNamedValue(global->getName()));
         });
}

void requireSameInterface(const llvm::Function& before, const llvm::Function& after) {
  using llvm::Attribute;
  if (!sameType(before.getFunctionType(), after.getFunctionType()))
    throw Unsupported("signature that the passes changed");
  if (!before.hasLocalLinkage()) {
    bool same = before.getCallingConv() == after.getCallingConv();
    // A kernel's `inreg` arguments are only loaded sooner.
    for (const Attribute::AttrKind kind :
         {Attribute::ByVal, Attribute::ByRef, Attribute::ZExt, Attribute::SExt, Attribute::InReg})
      for (const unsigned index : before.getAttributes().indexes())
        same &= (kind == Attribute::InReg && before.hasKernelCallingConv()) ||
                before.getAttributes().hasAttributeAtIndex(index, kind) ==
                    after.getAttributes().hasAttributeAtIndex(index, kind);
    if (!same || !std::ranges::equal(before.args(), after.args(), {}, roomOf, roomOf))
      throw Unsupported("calling convention that the passes changed");
  }
  for (const llvm::Function* function : {&before, &after})
    for (const llvm::GlobalValue* global : surveyFunction(*function).globals) {
      if (!isa<llvm::GlobalVariable>(global) || global->getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS)
        continue;
      const llvm::GlobalVariable* first = before.getParent()->getNamedGlobal(global->getName());
      const llvm::GlobalVariable* second = after.getParent()->getNamedGlobal(global->getName());
      if (first && second ? !sameContents(*first, *second)
                          : !cast<llvm::GlobalVariable>(global)->isConstant())
        throw Unsupported("variable that the passes added, removed or changed");
    }
}

std::string unseenChange(const llvm::Function& before, const llvm::Function& after) {
  if (gainsFastMath(before, after))
    return "the passes added reassoc, arcp or afn";
  std::map<std::string, unsigned> later = countGuarantees(after);
  for (const auto& [kind, count] : countGuarantees(before))
    if (later[kind] < count)
      return "the passes removed or changed " + kind;
  return {};
}

std::string orderingIn(const llvm::Instruction& instruction) {
  const llvm::Value* pointer = pointerOf(instruction);
  if (!instruction.isAtomic() || (pointer && isOwnObject(*pointer)))
    return {};
  std::string kind = kindOf(instruction) + tagsOf(instruction);
  if (const auto* exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    return llvm::isStrongerThanMonotonic(exchange->getMergedOrdering()) ? kind : "";
  return llvm::isStrongerThanMonotonic(orderingOf(instruction)) ? kind : "";
}

bool ordersAccesses(const llvm::Function& root) {
  bool found = false;
  forEachInstruction(root, [&](const llvm::Instruction& each) { found |= !orderingIn(each).empty(); });
  return found;
}

bool mayCombineLanes(const llvm::Function& before, const llvm::Function& after) {
  return callsIntrinsic(after, llvm::Intrinsic::amdgcn_mbcnt_lo) &&
         !callsIntrinsic(before, llvm::Intrinsic::amdgcn_mbcnt_lo);
}

bool bringsFastMath(const llvm::Function& before, const llvm::Function& after) {
  unsigned earlier = 0, later = 0;
  forEachInstruction(before, [&](const llvm::Instruction& each) { earlier |= licenceOf(each); });
  forEachInstruction(after, [&](const llvm::Instruction& each) { later |= licenceOf(each); });
  return (later & ~earlier) != 0;
}

std::string knowledgeOfPasses(const llvm::Function& before, const llvm::Function& after) {
  if (loadsOfLaunch(before) != loadsOfLaunch(after))
    return "what the runtime puts in the dispatch packet and the implicit arguments";
  if (storesToConstant(before))
    return "a store to constant memory";
  if (before.hasLocalLinkage() && llvm::isCallableCC(before.getCallingConv()))
    return "how the module calls this internal function";
  for (const llvm::GlobalValue* global : surveyFunction(before).globals)
    if (const auto* variable = dyn_cast<llvm::GlobalVariable>(global);
        variable && variable->hasLocalLinkage() && !variable->isConstant() &&
        variable->getAddressSpace() != llvm::AMDGPUAS::LOCAL_ADDRESS)
      return "how the module uses the internal variable @" + variable->getName().str();
  return {};
}

bool mayNameUnwrittenMemory(const llvm::Function& before, const llvm::Function& after) {
  const Survey survey = surveyFunction(before);
  const bool hasOwnMemory = survey.hasAllocas || llvm::any_of(survey.globals, [](const auto* global) {
                              return global->getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS;
                            });
  bool hasUndef = false;
  forEachInstruction(after, [&](const llvm::Instruction& each) {
    for (const llvm::Value* operand : each.operand_values())
      if (const auto* constant = dyn_cast<llvm::Constant>(operand))
        hasUndef |= (isa<llvm::UndefValue>(constant) && !isa<llvm::PoisonValue>(constant)) ||
                    constant->containsUndefElement();
  });
  return hasOwnMemory && hasUndef;
}

} // namespace wavecheck
