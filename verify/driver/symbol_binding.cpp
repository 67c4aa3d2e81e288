#include "verify/driver/symbol_binding.h"

#include "support/errors.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace wavecheck {
namespace {

void refuseBinding(const llvm::GlobalValue& global, const Placement& placement, bool isWholeFile) {
  const std::string name = global.getName().str();
  if (placement.section.empty())
    return;
  if (global.isDeclarationForLinker())
    throw Unsupported(name + " is defined here, which the source leaves to another module");
  if (global.hasLocalLinkage() && !placement.isLocal)
    throw Unsupported(name + " is visible to other modules, which the source does not allow");
  if (global.isWeakForLinker() && !placement.isWeak && !placement.isLocal)
    throw Unsupported("the linker cannot replace " + name + ", as the source asks");
  if (global.hasSection() && placement.section != global.getSection())
    throw Unsupported(name + " is not in the section that the source names");
  if (placement.isWeak && !global.isWeakForLinker() && !global.hasComdat())
    throw Unsupported("the linker may replace " + name + ", which the source does not allow");
  // The linker refuses an offset to a symbol that another module may replace.
  if (isWholeFile && !global.hasDefaultVisibility() && !placement.isLocal && !placement.isHidden &&
      !placement.isProtected)
    throw Unsupported("the loader may replace " + name + ", which the source does not allow");
  const auto* function = llvm::dyn_cast<llvm::Function>(&global);
  const bool isNamedByHost = !function || !llvm::isCallableCC(function->getCallingConv());
  const bool isLocal = placement.isLocal && (!function || (isWholeFile && !isNamedByHost));
  if (!global.hasLocalLinkage() &&
      (isLocal || (isNamedByHost && placement.isHidden && !global.hasHiddenVisibility())))
    throw Unsupported(name + " is not visible to other modules or the host, as the source asks");
}

/// The contents, size and alignment of other variables are compared with their data.
void refuseShortSpace(const llvm::GlobalValue& global, const Placement& placement) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&global);
  const auto* variable =
      placement.ldsBytes == UINT32_MAX ? nullptr : llvm::dyn_cast<llvm::GlobalVariable>(&global);
  const llvm::MaybeAlign alignment = variable                                 ? variable->getAlign()
                                     : function && !function->isDeclaration() ? function->getAlign()
                                                                              : llvm::MaybeAlign();
  if (placement.alignment < alignment.valueOrOne().value())
    throw Unsupported(global.getName().str() + " is less aligned than the source asks");
  if (variable && placement.ldsBytes < global.getDataLayout().getTypeAllocSize(variable->getValueType()))
    throw Unsupported(global.getName().str() + " is given less LDS than its type needs");
}

void refuseOtherLinking(const llvm::GlobalValue& global, const Placement& placement) {
  const std::string name = global.getName().str();
  if (global.isDeclarationForLinker() && global.hasDefaultVisibility() &&
      (placement.isHidden || placement.isProtected))
    throw Unsupported(name + " must be linked in, though the source lets the loader find it");
  if (placement.section.empty())
    return;
  if (global.hasHiddenVisibility() && !placement.isHidden && !placement.isLocal)
    throw Unsupported(name + " is visible to other code objects, which the source does not allow");
  if (placement.isMerged && !global.hasGlobalUnnamedAddr())
    throw Unsupported("the linker may give " + name + " the address of another constant");
  // A common symbol has neither a group nor a type.
  if (global.hasCommonLinkage())
    return;
  // Older releases print sections in a form without groups, which only a strong definition needs.
  const llvm::Comdat* comdat = global.getComdat();
  const bool needsGroup = comdat && comdat->getSelectionKind() != llvm::Comdat::NoDeduplicate &&
                          !placement.isWeak && !placement.isLocal;
  if (placement.group.empty() ? needsGroup : !comdat || comdat->getName() != placement.group)
    throw Unsupported(name + " is not in the comdat that the source names");
  if (llvm::isa<llvm::GlobalVariable>(global) && !placement.isLocal &&
      placement.objectBytes != global.getDataLayout().getTypeAllocSize(global.getValueType()))
    throw Unsupported("the host would not find " + name + " as a variable of its size");
}

void refuseStrayAliases(const llvm::GlobalValue& global, const Assembly& assembly) {
  for (const llvm::GlobalAlias& alias : global.getParent()->aliases()) {
    if (alias.hasLocalLinkage() || alias.getAliaseeObject() != &global)
      continue;
    const llvm::Value* base = alias.getAliasee();
    llvm::APInt offset(global.getDataLayout().getIndexTypeSizeInBits(base->getType()), 0);
    if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(base);
        step && step->accumulateConstantOffset(global.getDataLayout(), offset))
      base = step->getPointerOperand();
    const auto* named = llvm::dyn_cast<llvm::GlobalValue>(base->stripPointerCasts());
    const std::string addend =
        offset.isZero() ? "" : (offset.isNegative() ? "" : "+") + std::to_string(offset.getSExtValue());
    const auto found = assembly.placements.find(symbolNameOf(alias));
    if (!named || found == assembly.placements.end() ||
        found->second.standsFor != symbolNameOf(*named) + addend)
      throw Unsupported("the alias " + alias.getName().str() + " may not lead to " + global.getName().str());
  }
}

} // namespace

std::string symbolNameOf(const llvm::GlobalValue& global) {
  return (global.hasPrivateLinkage() ? ".L" : "") + global.getName().str();
}

void refuseOtherBinding(const llvm::GlobalValue& global, const Assembly& assembly) {
  const auto found = assembly.placements.find(symbolNameOf(global));
  if (found == assembly.placements.end())
    return;
  const bool isWholeFile = !assembly.targetId.empty();
  refuseBinding(global, found->second, isWholeFile);
  if (!isWholeFile)
    return;
  refuseShortSpace(global, found->second);
  refuseOtherLinking(global, found->second);
  if (!found->second.section.empty())
    refuseStrayAliases(global, assembly);
}

} // namespace wavecheck
