#pragma once

#include "codegen/read/assembly.h"

#include <llvm/IR/Function.h>

// amdgpu_cs_chain and amdgpu_cs_chain_preserve are the conventions of shaders that another shader jumps to.
namespace wavecheck {

inline bool isChained(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::AMDGPU_CS_Chain ||
         function.getCallingConv() == llvm::CallingConv::AMDGPU_CS_ChainPreserve;
}

namespace chain {
constexpr unsigned sgprEnd = 105;
constexpr unsigned firstVgpr = 8;
constexpr unsigned vgprEnd = 255;
constexpr Register scratchDescriptor{RegisterFile::Sgpr, 48, 4};
} // namespace chain

} // namespace wavecheck
