#include "codegen/mir/stand_ins.h"

#include "process/isolate.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>

#include <bitset>

#include <unistd.h>

namespace wavecheck {
namespace {

using llvm::MachineInstr;
using llvm::MachineOperand;
using llvm::StringRef;

/// For each operand, the physical register that stands in for it, if one must.
using Substitutes = std::vector<llvm::MCRegister>;

class StandInChooser {
public:
  StandInChooser(const MachineInstr& instruction, unsigned waveSize)
      : instruction_(instruction), function_(*instruction.getMF()),
        registers_(*function_.getSubtarget().getRegisterInfo()), waveSize_(waveSize) {
    for (const MachineOperand& operand : instruction.operands())
      if (operand.isReg() && operand.getReg().isPhysical())
        if (const std::optional<Register> named = registerOf(function_, operand.getReg()))
          take(*named);
  }

  Substitutes choose() {
    Substitutes chosen;
    for (const MachineOperand& operand : instruction_.operands()) {
      unsigned result = 0;
      if (instruction_.isRegTiedToDefOperand(chosen.size(), &result) && result < chosen.size() &&
          operand.getReg().isVirtual())
        chosen.push_back(chosen[result] ? chosen[result]
                                        : instruction_.getOperand(result).getReg().asMCReg());
      else
        chosen.push_back(standInFor(operand));
    }
    return chosen;
  }

private:
  void take(const Register& reg) {
    for (unsigned index = reg.index; index < reg.index + reg.count && index < 256; ++index)
      taken_[reg.file].set(index);
  }

  llvm::MCRegister fresh(const RegisterShape& shape) {
    constexpr unsigned alignment = 4, scalarRegisters = 100;
    const char* prefix = !shape.isVector() ? "SGPR" : shape.file == RegisterFile::Vgpr ? "VGPR" : "AGPR";
    for (unsigned first = 0; first + shape.words() <= (shape.isVector() ? 256 : scalarRegisters);
         first += alignment) {
      const auto range = llvm::seq(first, first + shape.words());
      if (llvm::any_of(range, [&](unsigned index) { return taken_[shape.file][index]; }))
        continue;
      take({shape.file, first, shape.words()});
      std::string name;
      for (const unsigned index : range)
        name += (name.empty() ? "" : "_") + (prefix + std::to_string(index));
      if (const llvm::MCRegister found = physicalNamed(function_, shape.width == 16 ? name + "_LO16" : name))
        return found;
    }
    throw Unsupported("operands of " + opcodeName(instruction_).str() + " that fit no registers");
  }

  /// An address goes in a scalar register if the operand may be one.
  RegisterShape shapeOfAddress(const MachineOperand& operand) const {
    const llvm::TargetRegisterClass* members =
        function_.getSubtarget().getInstrInfo()->getRegClass(instruction_.getDesc(), operand.getOperandNo());
    if (!members || registers_.getRegSizeInBits(*members) != 32)
      throw Unsupported("address or $noreg as an operand of " + opcodeName(instruction_).str());
    return {members->contains(physicalNamed(function_, "SGPR0")) ? RegisterFile::Sgpr : RegisterFile::Vgpr};
  }

  llvm::MCRegister standInFor(const MachineOperand& operand) {
    // A prologue has $noreg for an input that a test does not declare.
    if (operand.isFI() || operand.isGlobal() ||
        (operand.isReg() && !operand.getReg() && !operand.isImplicit()))
      return fresh(shapeOfAddress(operand));
    if (!operand.isReg() && !operand.isImm() && !operand.isSymbol())
      throw Unsupported("operand of " + opcodeName(instruction_).str());
    if (!operand.isReg() || !operand.getReg())
      return {};
    const llvm::Register reg = operand.getReg();
    // The backend has placeholders, such as SP_REG, for registers that it has yet to choose.
    if (reg.isPhysical() && !StringRef(registers_.getName(reg)).ends_with("_REG"))
      return {};
    llvm::MCRegister& whole = wholes_[reg];
    if (!whole)
      whole = fresh(shapeOf(function_, reg, waveSize_));
    const llvm::MCRegister part =
        operand.getSubReg() == 0 ? whole : registers_.getSubReg(whole, operand.getSubReg());
    if (!part)
      throw Unsupported("subregister that its register cannot have");
    return part;
  }

  const MachineInstr& instruction_;
  const llvm::MachineFunction& function_;
  const llvm::TargetRegisterInfo& registers_;
  unsigned waveSize_;
  std::map<RegisterFile, std::bitset<256>> taken_;
  llvm::SmallDenseMap<llvm::Register, llvm::MCRegister> wholes_;
};

/// Keeps the instructions that it is given.
struct Collector : llvm::MCStreamer {
  explicit Collector(llvm::MCContext& context) : MCStreamer(context) {}
  void emitInstruction(const llvm::MCInst& each, const llvm::MCSubtargetInfo&) override {
    emitted.push_back(each);
  }
  bool emitSymbolAttribute(llvm::MCSymbol*, llvm::MCSymbolAttr) override { return true; }
  void emitCommonSymbol(llvm::MCSymbol*, uint64_t, llvm::Align) override {}

  std::vector<llvm::MCInst> emitted;
};

constexpr StringRef refusalMark = "\nrefused: ";

[[noreturn]] void refuse(const llvm::Twine& cause) {
  llvm::errs() << refusalMark << cause;
  _exit(1);
}

/// LLVM complains of an operand that breaks a rule of encoding, and prints it. After a missing opcode it
/// crashes.
struct MissingOpcodes : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    std::string message;
    llvm::raw_string_ostream out(message);
    llvm::DiagnosticPrinterRawOStream printer(out);
    info.print(printer);
    if (StringRef(message).contains("target-specific version"))
      refuse(opcode + ", which the processor lacks");
    return true;
  }

  StringRef opcode;
};

/// The real instruction that one such as S_MOV_B64_term or S_WAITCNT_soft stands for, with the same operands.
StringRef plainOpcode(StringRef name) {
  if (name == "SI_SPILL_S32_TO_VGPR")
    return "V_WRITELANE_B32";
  if (name == "SI_RESTORE_S32_FROM_VGPR")
    return "V_READLANE_B32";
  return name.ends_with("_term") || name.ends_with("_soft") ? name.rsplit('_').first : name;
}

MachineInstr& withStandIns(const MachineInstr& original, const Substitutes& substitutes,
                           llvm::MachineBasicBlock& block) {
  const llvm::TargetInstrInfo& opcodes = *block.getParent()->getSubtarget().getInstrInfo();
  MachineInstr& copy = *block.getParent()->CloneMachineInstr(&original);
  if (const StringRef name = plainOpcode(opcodeName(original)); name != opcodeName(original))
    for (unsigned opcode = 0; opcode < opcodes.getNumOpcodes(); ++opcode)
      if (opcodes.getName(opcode) == name)
        copy.setDesc(opcodes.get(opcode));
  for (auto [operand, substitute] : llvm::zip(copy.operands(), substitutes)) {
    if (substitute && operand.isReg()) {
      operand.setSubReg(0);
      operand.setReg(substitute);
    } else if (substitute) {
      operand.ChangeToRegister(substitute, /*isDef=*/false);
    }
  }
  block.push_back(&copy);
  return copy;
}

/// One line for each instruction. This changes the function and may end the process.
std::string print(llvm::ArrayRef<const MachineInstr*> instructions, llvm::ArrayRef<Substitutes> substitutes) {
  auto& function = const_cast<llvm::MachineFunction&>(*instructions.front()->getMF());
  auto& machine = const_cast<llvm::TargetMachine&>(function.getTarget());
  auto* missing = new MissingOpcodes;
  function.getFunction().getContext().setDiagnosticHandler(std::unique_ptr<MissingOpcodes>(missing));
  auto* collector = new Collector(function.getContext());
  llvm::AsmPrinter& lowering =
      *machine.getTarget().createAsmPrinter(machine, std::unique_ptr<Collector>(collector));
  lowering.MF = &function;
  llvm::MCInstPrinter& printer =
      *machine.getTarget().createMCInstPrinter(machine.getTargetTriple(), 0, *machine.getMCAsmInfo(),
                                               *machine.getMCInstrInfo(), *machine.getMCRegisterInfo());
  llvm::MachineBasicBlock& block = *function.CreateMachineBasicBlock();
  function.push_back(&block);

  std::string text;
  llvm::raw_string_ostream out(text);
  for (const auto& [instruction, chosen] : llvm::zip(instructions, substitutes)) {
    missing->opcode = opcodeName(*instruction);
    collector->emitted.clear();
    lowering.emitInstruction(&withStandIns(*instruction, chosen, block));
    if (collector->emitted.size() != 1 ||
        machine.getMCInstrInfo()->get(collector->emitted[0].getOpcode()).isPseudo())
      refuse("pseudo-instruction " + missing->opcode);
    printer.printInst(collector->emitted.data(), 0, "", function.getSubtarget(), out);
    out << '\n';
  }
  return text;
}

/// The printer marks an operand of an unexpected class with a comment.
Instruction readPrinted(StringRef line) {
  std::string text;
  for (; line.contains("/*"); line = line.split("*/").second)
    text += line.split("/*").first;
  try {
    return readInstruction(StringRef(text + line.str()).trim());
  } catch (const InputError& error) {
    throw Unsupported(std::string("MIR whose printed form cannot be read: ") + error.what());
  }
}

} // namespace

std::vector<PrintedInstruction> printWithStandIns(llvm::ArrayRef<const MachineInstr*> instructions,
                                                  unsigned waveSize) {
  if (instructions.empty())
    return {};
  std::vector<Substitutes> substitutes;
  for (const MachineInstr* instruction : instructions)
    substitutes.push_back(StandInChooser(*instruction, waveSize).choose());
  const ChildResult child = runIsolated([&] { return print(instructions, substitutes); }, {});
  if (const StringRef cause = StringRef(child.errors).rsplit(refusalMark).second;
      child.ending != Ending::Returned)
    throw Unsupported(cause.empty() ? "MIR that LLVM cannot print: " + describeEnding(child) : cause.str());

  const auto lines = llvm::to_vector_of<StringRef>(llvm::split(child.output, '\n'));
  std::vector<PrintedInstruction> printed;
  for (const auto& [instruction, chosen, line] : llvm::zip(instructions, substitutes, lines)) {
    PrintedInstruction& each = printed.emplace_back(PrintedInstruction{readPrinted(line)});
    for (const auto& [operand, substitute] : llvm::zip(instruction->operands(), chosen))
      if (const std::optional<Register> named =
              substitute ? registerOf(*instruction->getMF(), substitute) : std::nullopt)
        each.standIns.push_back({&operand, *named});
  }
  return printed;
}

} // namespace wavecheck
