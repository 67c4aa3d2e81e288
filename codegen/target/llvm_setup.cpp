#include "codegen/target/llvm_setup.h"

#include "support/errors.h"

#include <llvm-c/Target.h>
#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/InitializePasses.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/PassRegistry.h>

namespace wavecheck {
namespace {

/// Flags such as -start-before and -print-after look passes up by name.
void registerPasses(llvm::PassRegistry& registry) {
  llvm::initializeCore(registry);
  llvm::initializeCodeGen(registry);
  llvm::initializeScalarOpts(registry);
  llvm::initializeVectorization(registry);
  llvm::initializeTransformUtils(registry);
}

} // namespace

void initializeLlvm() {
  [[maybe_unused]] static const llvm::codegen::RegisterCodeGenFlags flags = [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
    registerPasses(*llvm::PassRegistry::getPassRegistry());
    return llvm::codegen::RegisterCodeGenFlags();
  }();
}

const llvm::Target& findLlvmTarget(const llvm::Triple& triple) {
  initializeLlvm();
  std::string error;
  const llvm::Target* target =
      triple.isAMDGPU() ? llvm::TargetRegistry::lookupTarget(triple, error) : nullptr;
  if (!target)
    throw InputError("'" + triple.str() + "' is not an AMDGPU triple");
  return *target;
}

} // namespace wavecheck
