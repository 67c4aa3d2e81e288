#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/Value.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {

/// Whether it is a pointer that may lead to global memory which can change.
inline bool mayBeGlobal(const llvm::Value* operand) {
  using namespace llvm::AMDGPUAS;
  return operand->getType()->isPointerTy() &&
         !llvm::is_contained(
             {LOCAL_ADDRESS, PRIVATE_ADDRESS, REGION_ADDRESS, CONSTANT_ADDRESS, CONSTANT_ADDRESS_32BIT},
             operand->getType()->getPointerAddressSpace());
}

} // namespace wavecheck
