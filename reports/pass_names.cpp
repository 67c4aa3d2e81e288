#include "reports/pass_names.h"

#include "codegen/compile/pass_dumps.h"
#include "codegen/target/llvm_setup.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/InitializePasses.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>

namespace wavecheck {
namespace {

struct FlagsByTitle : llvm::PassRegistrationListener {
  FlagsByTitle() {
    initializeLlvm();
    llvm::initializeCodeGen(*llvm::PassRegistry::getPassRegistry());
    enumeratePasses();
  }
  void passEnumerate(const llvm::PassInfo* pass) override {
    flags.try_emplace(pass->getPassName().lower(), pass->getPassArgument());
  }

  /// It starts with the passes that run under another title than they are registered with.
  llvm::StringMap<std::string> flags = {{"irtranslator", "irtranslator"},
                                        {"legalizer", "legalizer"},
                                        {"regbankselect", "regbankselect"},
                                        {"amdgpuregbankselect", "regbankselect"},
                                        {"instructionselect", "instruction-select"},
                                        {"amdgpuprelegalizercombiner", "amdgpu-prelegalizer-combiner"},
                                        {"amdgpupostlegalizercombiner", "amdgpu-postlegalizer-combiner"},
                                        {"amdgpuregbankcombiner", "amdgpu-regbank-combiner"},
                                        {"codegen prepare", "codegenprepare"},
                                        {"prologue/epilogue insertion & frame finalization", "prologepilog"},
                                        {"machine instruction scheduler", "machine-scheduler"},
                                        {"greedy register allocator", "greedy"},
                                        {"structurize control flow", "structurizecfg"},
                                        {"si insert wait instructions", "si-insert-waitcnts"}};
};

} // namespace

std::string passFlag(std::string_view name) {
  static const FlagsByTitle titles;
  const llvm::StringRef text = name;
  if (const auto found = titles.flags.find(text.lower()); !text.empty() && found != titles.flags.end())
    return found->second;
  return text.ends_with(")") ? IrDump{text.str()}.pass() : text.str();
}

bool isInstructionSelection(std::string_view name) {
  const std::string flag = passFlag(name);
  const llvm::StringRef first = llvm::StringRef(flag).split(" or ").first;
  return first.empty() || first.ends_with("-combiner") || first.contains("regbank") ||
         llvm::is_contained({"amdgpu-isel", "irtranslator", "legalizer", "instruction-select",
                             "si-fix-sgpr-copies", "si-i1-copies", "finalize-isel"},
                            first);
}

} // namespace wavecheck
