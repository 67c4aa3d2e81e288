#include "superopt/code/assembler.h"

#include "codegen/target/llvm_setup.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>

namespace wavecheck::superopt {
namespace {

class InstructionCollector : public llvm::MCStreamer {
public:
  explicit InstructionCollector(llvm::MCContext& context) : MCStreamer(context) {}
  std::vector<llvm::MCInst> instructions;

  void emitInstruction(const llvm::MCInst& instruction, const llvm::MCSubtargetInfo&) override {
    instructions.push_back(instruction);
  }
  bool emitSymbolAttribute(llvm::MCSymbol*, llvm::MCSymbolAttr) override { return true; }
  void emitCommonSymbol(llvm::MCSymbol*, uint64_t, llvm::Align) override {}
};

/// Code for no particular processor has no encodings or timings of its own.
std::string processorOf(const Target& target) {
  if (target.processor.starts_with("generic"))
    return target.generation == Generation::Gfx6 ? "gfx600" : "gfx700";
  return target.processor == "gfx940" || target.processor == "gfx941" ? "gfx942" : target.processor;
}

std::string featuresOf(const Target& target) {
  return "+wavefrontsize" + std::to_string(target.waveSize) + (target.has("real-true16") ? ",+" : ",-") +
         "real-true16";
}

} // namespace

struct Assembler::Backend {
  explicit Backend(const Target& described)
      : subtarget(target.createMCSubtargetInfo(triple, processorOf(described), featuresOf(described))) {}

  int latency(const llvm::MCInst& instruction) const {
    const llvm::MCSchedModel& model = subtarget->getSchedModel();
    if (!model.hasInstrSchedModel())
      return 1;
    const llvm::MCSchedClassDesc* kind =
        model.getSchedClassDesc(opcodes->get(instruction.getOpcode()).getSchedClass());
    return kind->isValid() && !kind->isVariant()
               ? std::max(llvm::MCSchedModel::computeInstrLatency(*subtarget, *kind), 1)
               : 1;
  }

  std::optional<Cost> assemble(const std::string& text) const {
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
    sources.setDiagHandler([](const llvm::SMDiagnostic&, void*) {});
    llvm::MCContext context(triple, syntax.get(), registers.get(), subtarget.get(), &sources, &options);
    context.setDiagnosticHandler([](auto&&...) {});
    std::unique_ptr<llvm::MCObjectFileInfo> sections(target.createMCObjectFileInfo(context, false));
    context.setObjectFileInfo(sections.get());
    InstructionCollector collector(context);
    target.createNullTargetStreamer(collector);
    std::unique_ptr<llvm::MCAsmParser> parser(llvm::createMCAsmParser(sources, context, collector, *syntax));
    std::unique_ptr<llvm::MCTargetAsmParser> dialect(
        target.createMCAsmParser(*subtarget, *parser, *opcodes, options));
    parser->setTargetParser(*dialect);
    if (parser->Run(/*NoInitialTextSection=*/false, /*NoFinalize=*/true) ||
        collector.instructions.size() != 1)
      return std::nullopt;

    std::unique_ptr<llvm::MCCodeEmitter> emitter(target.createMCCodeEmitter(*opcodes, context));
    llvm::SmallVector<char, 16> bytes;
    llvm::SmallVector<llvm::MCFixup> fixups;
    emitter->encodeInstruction(collector.instructions[0], bytes, fixups, *subtarget);
    return Cost{latency(collector.instructions[0]), int(bytes.size()), 1};
  }

  llvm::Triple triple{"amdgcn-amd-amdhsa"};
  const llvm::Target& target = findLlvmTarget(triple);
  llvm::MCTargetOptions options;
  std::unique_ptr<llvm::MCRegisterInfo> registers{target.createMCRegInfo(triple)};
  std::unique_ptr<llvm::MCAsmInfo> syntax{target.createMCAsmInfo(*registers, triple, options)};
  std::unique_ptr<llvm::MCInstrInfo> opcodes{target.createMCInstrInfo()};
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
};

Assembler::Assembler(const Target& target) : backend_(std::make_unique<Backend>(target)) {}
Assembler::~Assembler() = default;

std::optional<Cost> Assembler::costOf(const std::string& instruction) {
  auto [entry, fresh] = known_.try_emplace(instruction);
  if (fresh)
    entry->second = backend_->assemble(instruction);
  return entry->second;
}

std::optional<Cost> Assembler::costOfAll(llvm::ArrayRef<std::string> instructions) {
  Cost total;
  for (const std::string& instruction : instructions) {
    std::optional<Cost> cost = costOf(instruction);
    if (!cost)
      return std::nullopt;
    total += *cost;
  }
  return total;
}

} // namespace wavecheck::superopt
