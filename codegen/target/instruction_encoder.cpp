#include "codegen/target/instruction_encoder.h"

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

namespace wavecheck {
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
  std::string features = target.has("real-true16") ? "+real-true16" : "-real-true16";
  for (const std::string& feature : target.features)
    if (!feature.starts_with("wavefrontsize"))
      features += ",+" + feature;
  return features + ",+wavefrontsize" + std::to_string(target.waveSize);
}

} // namespace

struct InstructionEncoder::Backend {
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

  bool clobbersSource(const llvm::MCInst& instruction) const {
    const llvm::MCInstrDesc& kind = opcodes->get(instruction.getOpcode());
    for (unsigned result = 0; result < kind.getNumDefs(); ++result)
      for (unsigned source = kind.getNumDefs(); source < instruction.getNumOperands(); ++source)
        if (kind.getOperandConstraint(result, llvm::MCOI::EARLY_CLOBBER) >= 0 &&
            kind.getOperandConstraint(source, llvm::MCOI::TIED_TO) < 0 &&
            instruction.getOperand(source).isReg() &&
            registers->regsOverlap(instruction.getOperand(result).getReg(),
                                   instruction.getOperand(source).getReg()))
          return true;
    return false;
  }

  Answer assemble(const std::string& text, std::vector<llvm::MCInst>* parsed = nullptr) const {
    Answer answer;
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
    sources.setDiagHandler(
        [](const llvm::SMDiagnostic& diagnostic, void* refusals) {
          if (diagnostic.getKind() == llvm::SourceMgr::DK_Error)
            static_cast<std::vector<Refusal>*>(refusals)->push_back(
                {size_t(std::max(diagnostic.getLineNo(), 1) - 1), diagnostic.getMessage().str()});
        },
        &answer.refusals);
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
    if (parser->Run(/*NoInitialTextSection=*/false, /*NoFinalize=*/true) && answer.refusals.empty())
      answer.refusals.push_back({0, "it cannot be assembled"});
    if (!answer.refusals.empty())
      return answer;

    std::unique_ptr<llvm::MCCodeEmitter> emitter(target.createMCCodeEmitter(*opcodes, context));
    for (const llvm::MCInst& instruction : collector.instructions) {
      llvm::SmallVector<char, 16> bytes;
      llvm::SmallVector<llvm::MCFixup> fixups;
      emitter->encodeInstruction(instruction, bytes, fixups, *subtarget);
      answer.instructions.push_back({int(bytes.size()), latency(instruction), clobbersSource(instruction)});
    }
    if (parsed)
      *parsed = std::move(collector.instructions);
    return answer;
  }

  std::string pseudoOf(llvm::StringRef name) const {
    std::string stem = name.take_front(std::min(name.find("_gfx"), name.rfind("_vi"))).str();
    std::string wide = stem + "_e64";
    for (unsigned opcode = 0; opcode < opcodes->getNumOpcodes(); ++opcode)
      if (opcodes->getName(opcode) == wide)
        return wide;
    return stem;
  }

  llvm::Triple triple{"amdgcn-amd-amdhsa"};
  const llvm::Target& target = findLlvmTarget(triple);
  llvm::MCTargetOptions options;
  std::unique_ptr<llvm::MCRegisterInfo> registers{target.createMCRegInfo(triple)};
  std::unique_ptr<llvm::MCAsmInfo> syntax{target.createMCAsmInfo(*registers, triple, options)};
  std::unique_ptr<llvm::MCInstrInfo> opcodes{target.createMCInstrInfo()};
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
};

InstructionEncoder::InstructionEncoder(const Target& target) : backend_(std::make_unique<Backend>(target)) {}
InstructionEncoder::~InstructionEncoder() = default;

InstructionEncoder::Answer InstructionEncoder::assemble(const std::string& lines) const {
  return backend_->assemble(lines);
}

std::optional<InstructionEncoder::Record> InstructionEncoder::recordOf(const std::string& instruction) const {
  std::vector<llvm::MCInst> parsed;
  backend_->assemble(instruction, &parsed);
  if (parsed.size() != 1)
    return std::nullopt;
  const unsigned opcode = parsed[0].getOpcode();
  Record record{backend_->pseudoOf(backend_->opcodes->getName(opcode))};
  for (const llvm::MCOperand& operand : parsed[0]) {
    if (!operand.isReg() && !operand.isImm())
      return std::nullopt;
    const bool isResult = record.results.size() < backend_->opcodes->get(opcode).getNumDefs();
    (isResult ? record.results : record.sources)
        .push_back(operand.isReg() ? backend_->registers->getName(operand.getReg())
                                   : std::to_string(operand.getImm()));
  }
  return record;
}

} // namespace wavecheck
