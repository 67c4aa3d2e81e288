#include "codegen/compile/linked_backend.h"

#include "codegen/compile/kept_child.h"
#include "codegen/target/llvm_setup.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Target/TargetLoweringObjectFile.h>
#include <llvm/Target/TargetMachine.h>

#include <unistd.h>

namespace wavecheck {
namespace {

constexpr size_t mostMachinesKept = 128;
constexpr int flagErrorStatus = 64;

constexpr std::string_view mainFlagsTaken[] = {
    "O", "asm-verbose", "disable-simplify-libcalls", "disable-verify", "mtriple", "show-mc-encoding", "x"};

/// Writes errors and warnings down as llc would print them.
struct Diagnostics : llvm::DiagnosticHandler {
  Diagnostics(std::string& text, bool withRemarks) : out(text), withRemarks(withRemarks) {}

  bool isAnalysisRemarkEnabled(llvm::StringRef pass) const override {
    return withRemarks && pass == "size-info";
  }
  bool isMissedOptRemarkEnabled(llvm::StringRef pass) const override {
    return withRemarks && pass == "regalloc";
  }
  bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override {
    return withRemarks && (pass.starts_with("amdgpu") || pass.starts_with("atomic"));
  }
  bool isAnyRemarkEnabled() const override { return withRemarks; }

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (const auto* remark = llvm::dyn_cast<llvm::DiagnosticInfoOptimizationBase>(&info);
        info.getSeverity() == llvm::DS_Remark && !(withRemarks && remark && remark->isEnabled()))
      return true;
    out << llvm::LLVMContext::getDiagnosticMessagePrefix(info.getSeverity()) << ": ";
    llvm::DiagnosticPrinterRawOStream printer(out);
    info.print(printer);
    out << '\n';
    return true;
  }

  llvm::raw_string_ostream out;
  bool withRemarks;
};

/// Returns whether it went without an error.
bool runPasses(llvm::TargetMachine& machine, llvm::Module& module, const LlcFlags& flags,
               llvm::raw_pwrite_stream& code, std::string& diagnostics, bool withRemarks) {
  llvm::LLVMContext& context = module.getContext();
  std::unique_ptr<llvm::DiagnosticHandler> previous = context.getDiagnosticHandler();
  context.setDiagnosticHandler(std::make_unique<Diagnostics>(diagnostics, withRemarks));
  llvm::scope_exit restore([&] { context.setDiagnosticHandler(std::move(previous)); });

  const llvm::TargetOptions& options = machine.Options;
  llvm::TargetLibraryInfoImpl library(module.getTargetTriple(), options.VecLib);
  if (flags.enabled("disable-simplify-libcalls"))
    library.disableAllFunctions();
  llvm::legacy::PassManager passes;
  passes.add(new llvm::TargetLibraryInfoWrapperPass(library));
  passes.add(new llvm::RuntimeLibraryInfoWrapper(module.getTargetTriple(), options.ExceptionModel,
                                                 options.FloatABIType, options.EABIVersion,
                                                 options.MCOptions.ABIName, options.VecLib));

  auto* machineModule = new llvm::MachineModuleInfoWrapperPass(&machine);
  llvm::MCContext& mcContext = machineModule->getMMI().getContext();
  if (machine.addPassesToEmitFile(passes, code, nullptr, llvm::codegen::getFileType(),
                                  flags.enabled("disable-verify"), machineModule))
    throw FlagError("the backend cannot emit this type of file");
  machine.getObjFileLowering()->Initialize(mcContext, machine);
  passes.run(module);
  return !context.getDiagHandlerPtr()->HasErrors;
}

} // namespace

LinkedBackend::LinkedBackend() = default;
LinkedBackend::~LinkedBackend() = default;

bool LinkedBackend::takes(const LlcFlags& flags) {
  return llvm::all_of(flags.all(), [](const LlcFlags::Flag& flag) {
    return !belongsToLlcMain(flag.name) || llvm::is_contained(mainFlagsTaken, flag.name);
  });
}

llvm::TargetMachine& LinkedBackend::machineFor(const llvm::Module& module, const LlcFlags& flags) {
  const llvm::Triple& triple = module.getTargetTriple();
  std::optional<llvm::CodeModel::Model> codeModel = llvm::codegen::getExplicitCodeModel();
  if (!codeModel)
    codeModel = module.getCodeModel();
  std::string key = triple.str() + " " + flags.text() + (codeModel ? " " + std::to_string(*codeModel) : "");
  if (auto kept = machines_.find(key); kept != machines_.end())
    return *kept->second;
  if (machines_.size() == mostMachinesKept)
    machines_.clear();

  llvm::TargetOptions options = llvm::codegen::InitTargetOptionsFromCodeGenFlags(triple);
  options.MCOptions.ShowMCEncoding = flags.enabled("show-mc-encoding");
  options.MCOptions.AsmVerbose = !flags.has("asm-verbose") || flags.enabled("asm-verbose");
  options.MCOptions.PreserveAsmComments = true;
  options.MCOptions.MCUseDwarfDirectory = llvm::MCTargetOptions::DefaultDwarfDirectory;
  options.VerifyArgABICompliance = false;
  machines_[key].reset(findLlvmTarget(triple).createTargetMachine(
      triple, flags.value("mcpu"), llvm::codegen::getFeaturesStr(), options,
      llvm::codegen::getExplicitRelocModel(), codeModel, *llvm::CodeGenOpt::getLevel(flags.optLevel())));
  return *machines_[key];
}

Compilation LinkedBackend::compile(llvm::Module& module, const LlcFlags& flags) {
  if (!takes(flags))
    throw FlagError("only llc itself takes all of " + flags.text());
  setLlvmOptions(flags);
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream out(code);
  ChildResult ending;
  if (!runPasses(machineFor(module, flags), module, flags, out, ending.errors,
                 reportsRemarks_ && !flags.globalISel())) {
    ending.ending = Ending::Exited;
    ending.code = 1;
  }
  ending.output = code.str();
  return compilationFrom(std::move(ending));
}

std::string LinkedBackend::compileAsChild(llvm::Module& module, const LlcFlags& flags) {
  llvm::EnablePrettyStackTrace();
  try {
    Compilation result = compile(module, flags);
    llvm::errs() << result.diagnostics;
    if (!result.succeeded())
      _exit(1);
    return std::move(result.output);
  } catch (const FlagError& error) {
    llvm::errs() << error.what();
    _exit(flagErrorStatus);
  }
}

Compilation LinkedBackend::compileIsolated(const llvm::Module& module, const LlcFlags& flags,
                                           const Limits& limits) {
  std::optional<ChildResult> kept = KeptChild::compile(module, flags, limits);
  // The child has its own copy of the module.
  const auto job = [&] { return compileAsChild(const_cast<llvm::Module&>(module), flags); };
  ChildResult ending = kept ? std::move(*kept) : runIsolated(job, limits);
  if (ending.ending == Ending::Exited && ending.code == flagErrorStatus)
    throw FlagError(ending.errors);
  if (ending.ending == Ending::Exited && ending.code == 0)
    throw FlagError("with " + flags.text() + " llc exits without compiling");
  return compilationFrom(std::move(ending));
}

} // namespace wavecheck
