#include "codegen/mir.h"

#include "codegen/llvm_setup.h"
#include "support/errors.h"

#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/CodeGen/MIRParser/MIRParser.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Target/TargetLoweringObjectFile.h>
#include <llvm/Target/TargetMachine.h>

namespace wavecheck {
namespace {

/// Keeps the parser's first error, where LLVM's own handler would print it and exit.
struct FirstError : llvm::DiagnosticHandler {
  std::string place;
  std::string message;

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    const auto* parsing = llvm::dyn_cast<llvm::DiagnosticInfoMIRParser>(&info);
    if (parsing && info.getSeverity() == llvm::DS_Error && message.empty()) {
      const llvm::SMDiagnostic& diagnostic = parsing->getDiagnostic();
      place = diagnostic.getLineNo() > 0 ? ":" + std::to_string(diagnostic.getLineNo()) : "";
      message = diagnostic.getMessage().split('\n').first.str();
    }
    return true;
  }
};

} // namespace

struct MirFile::Parsed {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::Module> module;
  std::unique_ptr<llvm::MachineModuleInfo> info;
  std::vector<const llvm::MachineFunction*> functions;
};

MirFile::MirFile(std::string_view text, std::string_view path, const MirTarget& target)
    : parsed_(std::make_unique<Parsed>()) {
  initializeLlvm();
  auto handler = std::make_unique<FirstError>();
  const FirstError& error = *handler;
  parsed_->context.setDiagnosticHandler(std::move(handler));
  auto failure = [&] {
    return InputError(std::string(path) + error.place + ": " +
                      (error.message.empty() ? "not MIR" : error.message));
  };

  std::unique_ptr<llvm::MIRParser> parser = llvm::createMIRParser(
      llvm::MemoryBuffer::getMemBufferCopy(text, path), parsed_->context, [&](llvm::Function& function) {
        llvm::codegen::setFunctionAttributes(target.processor, target.features, function);
      });
  parsed_->module = parser->parseIRModule([&](llvm::StringRef ownTriple, llvm::StringRef) {
    llvm::StringRef name = target.triple.empty() ? ownTriple : target.triple;
    llvm::Triple triple(llvm::Triple::normalize(name.empty() ? "amdgcn-amd-amdhsa" : name));
    if (!triple.isAMDGCN())
      return std::optional<std::string>();
    parsed_->machine.reset(findLlvmTarget(triple).createTargetMachine(triple, target.processor,
                                                                      target.features, {}, std::nullopt));
    return std::optional(parsed_->machine->createDataLayout().getStringRepresentation());
  });
  if (!parsed_->module)
    throw failure();
  if (!parsed_->machine)
    throw InputError(std::string(path) + ": the triple is not amdgcn");
  parsed_->module->setTargetTriple(parsed_->machine->getTargetTriple());
  llvm::codegen::setFunctionAttributes(target.processor, target.features, *parsed_->module);

  parsed_->info = std::make_unique<llvm::MachineModuleInfo>(parsed_->machine.get());
  parsed_->machine->getObjFileLowering()->Initialize(parsed_->info->getContext(), *parsed_->machine);
  if (parser->parseMachineFunctions(*parsed_->module, *parsed_->info))
    throw failure();
  for (const llvm::Function& function : *parsed_->module)
    if (const llvm::MachineFunction* machineFunction = parsed_->info->getMachineFunction(function))
      parsed_->functions.push_back(machineFunction);
}

MirFile::MirFile(MirFile&&) noexcept = default;
MirFile& MirFile::operator=(MirFile&&) noexcept = default;
MirFile::~MirFile() = default;

const llvm::Module& MirFile::module() const { return *parsed_->module; }

const std::vector<const llvm::MachineFunction*>& MirFile::functions() const { return parsed_->functions; }

const llvm::MachineFunction* MirFile::find(std::string_view name) const {
  const llvm::Function* function = parsed_->module->getFunction(name);
  return function ? parsed_->info->getMachineFunction(*function) : nullptr;
}

} // namespace wavecheck
