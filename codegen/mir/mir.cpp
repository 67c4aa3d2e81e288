#include "codegen/mir/mir.h"

#include "codegen/read/assembly.h"
#include "codegen/target/llvm_setup.h"
#include "codegen/target/subarchitecture.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/CodeGen/MIRParser/MIRParser.h>
#include <llvm/CodeGen/MIRPrinter.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Target/TargetLoweringObjectFile.h>
#include <llvm/Target/TargetMachine.h>

namespace wavecheck {
namespace {

/// Keeps the first error, where LLVM's own handler would print it and exit.
struct FirstError : llvm::DiagnosticHandler {
  std::string place;
  std::string message;
  /// Set while printing, where LLVM goes on to crash after an opcode that the processor lacks.
  const llvm::TargetInstrInfo* opcodes = nullptr;

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (info.getSeverity() != llvm::DS_Error || !message.empty())
      return true;
    if (const auto* parsing = llvm::dyn_cast<llvm::DiagnosticInfoMIRParser>(&info)) {
      const llvm::SMDiagnostic& diagnostic = parsing->getDiagnostic();
      place = diagnostic.getLineNo() > 0 ? ":" + std::to_string(diagnostic.getLineNo()) : "";
      message = diagnostic.getMessage().str();
    } else {
      llvm::raw_string_ostream out(message);
      llvm::DiagnosticPrinterRawOStream printer(out);
      info.print(printer);
    }
    message = message.substr(0, message.find('\n'));
    llvm::StringRef number = llvm::StringRef(message).split("target-specific version: ").second;
    if (unsigned opcode = 0; opcodes && llvm::to_integer(number, opcode) && opcode < opcodes->getNumOpcodes())
      llvm::errs() << "error: " << opcodes->getName(opcode) << ", which the processor lacks\n";
    return true;
  }
};

/// Drops labels and debug instructions, which tests write in forms that LLVM cannot print, and turns the
/// memory model's provisional waits into real ones.
void prepareToPrint(llvm::MachineFunction& function) {
  const llvm::TargetInstrInfo& info = *function.getSubtarget().getInstrInfo();
  for (llvm::MachineBasicBlock& block : function)
    for (llvm::MachineInstr& instruction : llvm::make_early_inc_range(block.instrs())) {
      llvm::StringRef name = info.getName(instruction.getOpcode());
      // The last only asks si-insert-waitcnts for a wait.
      if (instruction.isPosition() || instruction.isDebugInstr() || name == "S_WAITCNT_lds_direct")
        instruction.eraseFromBundle();
      else if (name.consume_back("_soft"))
        for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode)
          if (info.getName(opcode) == name)
            instruction.setDesc(info.get(opcode));
    }
}

/// LLVM prints nothing at all for most pseudo-instructions, which would silently change the meaning.
void checkAllPrinted(const llvm::MachineFunction& function, const MachineFunction& printed) {
  const llvm::TargetInstrInfo& info = *function.getSubtarget().getInstrInfo();
  size_t expected = 0;
  for (const llvm::MachineBasicBlock& block : function)
    for (const llvm::MachineInstr& instruction : block.instrs()) {
      llvm::StringRef name = info.getName(instruction.getOpcode());
      if (instruction.isInlineAsm())
        throw Unsupported("inline assembly in MIR");
      if (instruction.isMetaInstruction() || instruction.isBundle() || name == "SI_RETURN_TO_EPILOG")
        continue;
      bool isCall = instruction.isCall() || instruction.isReturn();
      if (name.ends_with("_PSEUDO") || (name.starts_with("SI_") && !isCall) ||
          info.getInstSizeInBytes(instruction) == 0)
        throw Unsupported("pseudo-instruction " + name.str());
      ++expected;
    }
  if (printed.instructions.size() != expected)
    throw Unsupported("a pseudo-instruction with no printed form");
}

} // namespace

struct MirFile::Parsed {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::Module> module;
  std::unique_ptr<llvm::MachineModuleInfoWrapperPass> owner; ///< Of `info`, which passes find through it.
  llvm::MachineModuleInfo* info = nullptr;
  FirstError* error = nullptr;
  std::vector<const llvm::MachineFunction*> functions;
};

MirFile::MirFile(std::string_view text, std::string_view path, const MirTarget& target)
    : parsed_(std::make_unique<Parsed>()) {
  initializeLlvm();
  auto handler = std::make_unique<FirstError>();
  FirstError& error = *handler;
  parsed_->error = &error;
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
    std::string name = target.triple.empty() ? withoutSubarchitecture(ownTriple) : target.triple;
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

  parsed_->owner = std::make_unique<llvm::MachineModuleInfoWrapperPass>(parsed_->machine.get());
  parsed_->info = &parsed_->owner->getMMI();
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

std::string MirFile::print(const llvm::MachineFunction& function) const {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::printMIR(out, *parsed_->info, function);
  return text;
}

void MirFile::keepOnly(const llvm::MachineFunction& function) {
  for (llvm::Function& other : *parsed_->module)
    if (&other != &function.getFunction() && !other.isDeclaration()) {
      parsed_->info->deleteMachineFunctionFor(other);
      other.deleteBody();
      other.setComdat(nullptr);
    }
  parsed_->functions = {&function};
}

std::string MirFile::extract(const llvm::MachineFunction& function) && {
  keepOnly(function);
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::printMIR(out, *parsed_->module);
  return text + print(function);
}

std::string MirFile::printAssembly(const llvm::MachineFunction& function) && {
  keepOnly(function);
  std::string name = function.getName().str();
  parsed_->error->opcodes = function.getSubtarget().getInstrInfo();
  prepareToPrint(*parsed_->info->getMachineFunction(function.getFunction()));
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream out(text);
  llvm::TargetMachine& machine = *parsed_->machine;
  // Only a comment tells of a shader's return to its epilog.
  machine.Options.MCOptions.AsmVerbose = true;
  llvm::legacy::PassManager passes;
  llvm::TargetPassConfig* config = machine.createPassConfig(passes);
  config->setInitialized();
  passes.add(config);
  passes.add(parsed_->owner.release());
  passes.add(llvm::Pass::createPass(&llvm::ExpandPostRAPseudosID));
  machine.addAsmPrinter(passes, out, nullptr, llvm::CodeGenFileType::AssemblyFile,
                        parsed_->info->getContext());
  passes.run(*parsed_->module);
  if (!parsed_->error->message.empty())
    throw Unsupported(parsed_->error->message);
  Assembly assembly = readAssembly(text.str(), "the printed MIR");
  const MachineFunction* printed = assembly.find(name);
  if (!printed)
    throw Unsupported("a function that is not printed");
  checkAllPrinted(function, *printed);
  return text.str().str();
}

} // namespace wavecheck
