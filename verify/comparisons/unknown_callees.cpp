#include "verify/comparisons/unknown_callees.h"

#include "codegen/target/release.h"
#include "semantics/state/call_record.h"
#include "support/errors.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

namespace spaces = llvm::AMDGPUAS;
using llvm::Attribute;

constexpr uint64_t mostBytesLent = 1024;

const llvm::CallBase* asPlainCall(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  return call && !call->isInlineAsm() && !(callee && callee->isIntrinsic()) ? call : nullptr;
}

/// The symbol that the code calls. llc replaces an alias that is local to the module.
const llvm::GlobalValue* calleeOf(const llvm::CallBase& call) {
  const llvm::Value* callee = call.getCalledOperand()->stripPointerCasts();
  if (const auto* alias = llvm::dyn_cast<llvm::GlobalAlias>(callee); alias && alias->hasLocalLinkage())
    callee = alias->getAliasee()->stripPointerCasts();
  return llvm::isa<llvm::Function, llvm::GlobalAlias>(callee) ? llvm::cast<llvm::GlobalValue>(callee)
                                                              : nullptr;
}

bool callsItself(const llvm::Function& function) {
  llvm::SetVector<const llvm::Function*> reached;
  reached.insert(&function);
  for (size_t index = 0; index < reached.size(); ++index)
    for (const llvm::Instruction& instruction : llvm::instructions(*reached[index]))
      if (const llvm::CallBase* call = asPlainCall(instruction))
        if (const auto* callee = llvm::dyn_cast_if_present<llvm::Function>(calleeOf(*call))) {
          if (callee == &function)
            return true;
          reached.insert(callee);
        }
  return false;
}

/// The call's own attributes and those of its callee, as far as they say where values go.
llvm::AttributeList conventionAttributes(const llvm::CallBase& call) {
  llvm::LLVMContext& context = call.getContext();
  const llvm::Function* callee = call.getCalledFunction();
  llvm::AttrBuilder function(context), result(context);
  for (const llvm::AttributeList& list :
       {callee ? callee->getAttributes() : llvm::AttributeList(), call.getAttributes()})
    for (const Attribute& attribute : list.getFnAttrs())
      if (attribute.isStringAttribute() && attribute.getKindAsString().starts_with("amdgpu-"))
        function.addAttribute(attribute);
  for (const Attribute::AttrKind kind : {Attribute::ZExt, Attribute::SExt})
    if (call.hasRetAttr(kind))
      result.addAttribute(kind);
  std::vector<llvm::AttributeSet> parameters;
  for (unsigned index = 0; index < call.arg_size(); ++index) {
    llvm::AttrBuilder parameter(context);
    for (const Attribute::AttrKind kind : {Attribute::ZExt, Attribute::SExt, Attribute::InReg})
      if (call.paramHasAttr(index, kind))
        parameter.addAttribute(kind);
    if (call.paramHasAttr(index, Attribute::ByRef))
      throw Unsupported("call with a byref argument");
    if (llvm::Type* copied = call.getParamByValType(index))
      parameter.addByValAttr(copied).addAlignmentAttr(call.getParamAlign(index));
    parameters.push_back(llvm::AttributeSet::get(context, parameter));
  }
  return llvm::AttributeList::get(context, llvm::AttributeSet::get(context, function),
                                  llvm::AttributeSet::get(context, result), parameters);
}

Abi abiOf(const CallForm& form, const llvm::DataLayout& layout, const Target& target) {
  llvm::Module module("", form.type->getContext());
  module.setDataLayout(layout);
  llvm::Function* declaration =
      llvm::Function::Create(form.type, llvm::Function::ExternalLinkage, "", module);
  declaration->setCallingConv(form.convention);
  declaration->setAttributes(form.attributes);
  if (!llvm::isCallableCC(form.convention))
    throw Unsupported("call of an entry point");
  return describeAbi(*declaration, target, {});
}

std::optional<LentObject> objectLent(const llvm::CallBase& call, unsigned index) {
  const llvm::DataLayout& layout = call.getDataLayout();
  const llvm::Value* pointer = call.getArgOperand(index);
  std::optional<uint64_t> bytes;
  llvm::APInt offset(32, 0);
  llvm::Align alignment, stated;
  if (llvm::Type* copied = call.getParamByValType(index)) {
    bytes = layout.getTypeAllocSize(copied);
  } else if (pointer->getType()->isPointerTy()) {
    offset = llvm::APInt(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
    const llvm::Value* object = pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
    const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
    if (const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(object))
      bytes = alloca->getAllocationSize(layout);
    else if (argument && argument->hasByValAttr())
      bytes = layout.getTypeAllocSize(argument->getParamByValType());
    stated = llvm::commonAlignment(object->getPointerAlignment(layout), offset.getZExtValue());
    alignment = std::min(stated, llvm::Align(argument ? 4 : 16));
    stated = argument ? alignment : stated;
    alignment = std::max(alignment, call.getParamAlign(index).valueOrOne());
  }
  if (!bytes)
    return std::nullopt;
  if (*bytes > mostBytesLent || offset.ugt(*bytes))
    throw Unsupported("over 1 KiB of the stack handed to an unknown callee");
  return LentObject{unsigned(offset.getZExtValue()), unsigned(*bytes), unsigned(alignment.value()),
                    !call.onlyReadsMemory(index) &&
                        llvm::isModSet(call.getMemoryEffects().getModRef(llvm::IRMemLocation::ArgMem)),
                    unsigned(std::max(stated, alignment).value())};
}

bool isOutsideGlobalMemory(const llvm::Value& pointer) {
  const unsigned space = pointer.getType()->getPointerAddressSpace();
  return space == spaces::LOCAL_ADDRESS || space == spaces::PRIVATE_ADDRESS;
}

/// Whether it reaches memory that never changes, other than what the runtime provides.
bool isConstantMemory(const llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*, 2> objects;
  llvm::getUnderlyingObjects(&pointer, objects);
  const auto isConstant = [](const llvm::Value* value) {
    const unsigned space = value->getType()->getPointerAddressSpace();
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value);
    return space == spaces::CONSTANT_ADDRESS || space == spaces::CONSTANT_ADDRESS_32BIT ||
           (variable && variable->isConstant());
  };
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(objects.front());
  if (objects.size() == 1 && intrinsic && intrinsic->arg_empty())
    return false;
  return isConstant(&pointer) || llvm::any_of(objects, isConstant);
}

/// Whether it may let the compiler move an access to global memory across a call.
bool shieldsMemory(const llvm::Instruction& instruction) {
  using Kind = llvm::LLVMContext;
  for (const unsigned kind : {Kind::MD_invariant_load, Kind::MD_invariant_group, Kind::MD_noalias,
                              Kind::MD_dereferenceable, Kind::MD_dereferenceable_or_null})
    if (instruction.hasMetadata(kind))
      return true;
  const llvm::MDNode* tag = instruction.getMetadata(Kind::MD_tbaa);
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (tag && (call || tag->getNumOperands() > 3))
    return true;
  if (call && (call->returnDoesNotAlias() || call->getRetDereferenceableBytes() != 0 || call->isInlineAsm() ||
               call->getCalledOperand()->getName().contains(".s.buffer.")))
    return true;
  return !asPlainCall(instruction) && instruction.mayReadFromMemory() &&
         llvm::any_of(instruction.operand_values(), [](const llvm::Value* operand) {
           return operand->getType()->isPointerTy() && isConstantMemory(*operand);
         });
}

bool shieldsMemory(const llvm::Function& function) {
  const auto isShielded = [](const llvm::Argument& argument) {
    return argument.getType()->isPointerTy() && !isOutsideGlobalMemory(argument) &&
           (argument.hasNoAliasAttr() || argument.getDereferenceableBytes() != 0 ||
            argument.getDereferenceableOrNullBytes() != 0);
  };
  return llvm::any_of(function.args(), isShielded) ||
         llvm::any_of(llvm::instructions(function),
                      [](const llvm::Instruction& instruction) { return shieldsMemory(instruction); });
}

} // namespace

UnknownCallees::UnknownCallees(const llvm::Function& root, const Target& target)
    : target_(target), followed_{&root} {
  // Older releases infer which implicit inputs a callee needs.
  if (!hasChange(target, Change::AttributesNameInputs))
    return;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t index = 0; index < followed_.size(); ++index)
    for (const llvm::Instruction& instruction : llvm::instructions(*followed_[index]))
      if (const llvm::CallBase* call = asPlainCall(instruction))
        visit(*call);
  if (!empty() && llvm::any_of(followed_, [](const llvm::Function* each) { return shieldsMemory(*each); }))
    reachAllMemory_ = false;
}

void UnknownCallees::visit(const llvm::CallBase& call) {
  const auto* alias = llvm::dyn_cast<llvm::GlobalAlias>(call.getCalledOperand());
  const auto isCalled = [](const llvm::Use& use) {
    const auto* user = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    return user && user->isCallee(&use);
  };
  if (alias && llvm::all_of(alias->uses(), isCalled))
    aliases_.push_back(alias);
  const llvm::GlobalValue* callee = calleeOf(call);
  const auto* function = llvm::dyn_cast_if_present<llvm::Function>(callee);
  if (!function || function->isDeclaration() || function->isInterposable())
    return add(call, callee);
  const auto [isRecursive, isNew] = isRecursive_.try_emplace(function);
  if (isNew)
    isRecursive->second = callsItself(*function);
  if ((isRecursive->second || function->isDeclarationForLinker()) && !call.hasFnAttr(Attribute::AlwaysInline))
    add(call, callee);
  else if (!llvm::is_contained(followed_, function))
    followed_.push_back(function);
}

void UnknownCallees::add(const llvm::CallBase& call, const llvm::GlobalValue* callee) {
  if (call.getFunctionType()->isVarArg())
    throw Unsupported("variadic call");
  if (call.arg_size() + call_record::FirstArgument > 1U << call_record::fieldBits)
    throw Unsupported("call with over 254 arguments");
  CallForm form{callee, call.getFunctionType(),     call.getCallingConv(),        conventionAttributes(call),
                {},     call.doesNotAccessMemory(), callee && call.isConvergent()};
  if (form.isPure && !callee)
    throw Unsupported("indirect call of a function that touches no memory");
  if (call.onlyReadsMemory() && !form.isPure)
    throw Unsupported("call of an unknown function that only reads memory");
  for (unsigned index = 0; index < call.arg_size(); ++index)
    if (form.objects.emplace_back(objectLent(call, index)) && form.isPure)
      throw Unsupported("stack memory handed to an unknown function that touches none");
  reachAllMemory_ &= form.isPure || call.getMemoryEffects() == llvm::MemoryEffects::unknown();
  areUniform_ &= form.isPure || (callee && call.getParent() == &followed_.front()->getEntryBlock());

  auto known = llvm::find_if(forms_, [&](const CallForm& each) { return each.callee == callee; });
  if (known == forms_.end()) {
    form.abi = abiOf(form, call.getDataLayout(), target_);
    sites_[&call] = &forms_.emplace_back(std::move(form));
    return;
  }
  const auto essence = [](const CallForm& each) {
    return std::tie(each.type, each.convention, each.attributes, each.objects, each.isPure);
  };
  if (essence(*known) != essence(form))
    throw Unsupported(callee ? "calls of one unknown function in different forms"
                             : "indirect calls in different forms");
  known->isConvergent &= form.isConvergent;
  sites_[&call] = &*known;
}

bool UnknownCallees::passes(const CallForm& form, llvm::StringRef input) const {
  const std::string refusal = ("amdgpu-no-" + input).str();
  const auto lacksIt = [&](const llvm::Function* function) {
    return function->hasFnAttribute(refusal) ||
           !llvm::is_contained({llvm::CallingConv::C, llvm::CallingConv::Fast, llvm::CallingConv::Cold,
                                llvm::CallingConv::AMDGPU_KERNEL, llvm::CallingConv::SPIR_KERNEL},
                               function->getCallingConv());
  };
  // Only the functions on the way to such a call have to hand it on.
  llvm::SetVector<const llvm::Function*> onTheWay;
  for (const auto& [call, itsForm] : sites_)
    if (itsForm == &form)
      onTheWay.insert(call->getFunction());
  for (size_t index = 0; index < onTheWay.size(); ++index)
    for (const llvm::User* user : onTheWay[index]->users())
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
          call && llvm::is_contained(followed_, call->getFunction()))
        onTheWay.insert(call->getFunction());
  return form.abi.convention == Convention::Function && !form.attributes.hasFnAttr(refusal) &&
         llvm::none_of(onTheWay, lacksIt);
}

} // namespace wavecheck
