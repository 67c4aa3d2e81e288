#include "semantics/isa/description.h"

#include "codegen/target/cdna5.h"
#include "semantics/isa/dpp.h"
#include "support/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

bool atomicReturns(const Instruction& instruction) {
  if (const Modifier* hint = instruction.modifier("th"))
    return hint->values.empty() ? StringRef(hint->text).contains("RETURN") : hint->values[0] & 1;
  return instruction.modifier("glc") || instruction.modifier("sc0");
}

bool namesMode(const Operand& hardwareRegister) {
  constexpr int64_t idBits = 63;
  if (hardwareRegister.arguments.empty())
    return hardwareRegister.kind != Operand::Kind::Integer || (hardwareRegister.integer & idBits) == 1;
  return llvm::is_contained({"HW_REG_MODE", "HW_REG_WAVE_MODE", "1"},
                            StringRef(hardwareRegister.arguments[0]));
}

/// gfx1250's entry points set this bit, which changes no result.
bool namesReplayMode(const Operand& hardwareRegister) {
  const std::vector<std::string>& arguments = hardwareRegister.arguments;
  return arguments.size() == 3 && arguments[1] == "25" && arguments[2] == "1";
}

bool isVectorFile(RegisterFile file) { return file == RegisterFile::Vgpr || file == RegisterFile::Agpr; }

/// Adds what one instruction, or one half of a pair, does to a description.
class Describer {
public:
  Describer(Description& out, const Instruction& instruction, const Target& target, bool isSecondHalf)
      : out_(out), instruction_(instruction), operands_(instruction.operands),
        opcode_(opcodeOf(instruction.mnemonic)), target_(target), isSecondHalf_(isSecondHalf) {}

  void describe() {
    if (opcode_.hasAny({Trait::Async, Trait::Tensor, Trait::SelectsBanks}) && !isCdna5(target_))
      throw Unsupported("instruction " + instruction_.mnemonic);
    switch (opcode_.unit) {
    case ExecutionUnit::Salu: describeScalarAlu(); break;
    case ExecutionUnit::Smem: describeScalarMemory(); break;
    case ExecutionUnit::Valu:
    case ExecutionUnit::Transcendental:
    case ExecutionUnit::Matrix:
    case ExecutionUnit::Interpolation: describeVectorAlu(); break;
    case ExecutionUnit::Buffer:
    case ExecutionUnit::Image:
    case ExecutionUnit::Flat:
    case ExecutionUnit::Global:
    case ExecutionUnit::Scratch: describeVectorMemory(); break;
    case ExecutionUnit::Lds:
    case ExecutionUnit::LdsDirect: describeDataShare(); break;
    case ExecutionUnit::Export: describeExport(); break;
    }
    addUnnamedRegisters();
  }

private:
  bool has(Trait trait) const { return opcode_.has(trait); }
  bool from(Generation generation) const { return target_.generation >= generation; }
  Register mask(RegisterFile file) const { return {file, 0, target_.waveSize / 32}; }

  void add(RegisterUses& uses, Register reg, OperandRole role, int8_t operand = RegisterUse::unnamed) const {
    if (reg.file != RegisterFile::Null)
      uses.push_back({reg, role, operand, isSecondHalf_});
  }

  void use(RegisterUses& uses, size_t index, OperandRole role) const {
    if (index >= operands_.size())
      throw Unsupported("too few operands on " + instruction_.mnemonic);
    if (operands_[index].kind == Operand::Kind::Register)
      add(uses, operands_[index].reg, role, int8_t(index));
    for (const Register& reg : operands_[index].registers)
      add(uses, reg, role, int8_t(index));
  }

  void write(size_t index, OperandRole role = OperandRole::Plain) { use(out_.writes, index, role); }

  void read(size_t index, OperandRole role = OperandRole::Plain) {
    use(out_.reads, index, role);
    if (operands_[index].kind != Operand::Kind::Word)
      return;
    StringRef word = operands_[index].name;
    word.consume_front("src_");
    out_.readsScc |= word == "scc";
    if (word == "vccz" || word == "execz")
      add(out_.reads, mask(word == "vccz" ? RegisterFile::Vcc : RegisterFile::Exec), role, int8_t(index));
    if (word == "lds_direct")
      out_.readsLdsDirect = readsM0_ = true;
  }

  void readFrom(size_t first, OperandRole role = OperandRole::Plain) {
    for (size_t index = first; index < operands_.size(); ++index)
      read(index, role);
  }

  /// Of a memory instruction's operands, only a descriptor takes four or more scalar registers.
  void readAddressFrom(size_t first) {
    for (size_t index = first; index < operands_.size(); ++index) {
      const Register& reg = operands_[index].reg;
      read(index, reg.count >= 4 && !isVectorFile(reg.file) ? OperandRole::Descriptor : OperandRole::Address);
    }
  }

  void writeResult(bool keepsPart = false) {
    write(0);
    if (has(Trait::Accumulates) || has(Trait::Swaps))
      read(0, OperandRole::Accumulator);
    else if (keepsPart || has(Trait::KeepsPart))
      read(0, OperandRole::Kept);
  }

  void count(Counter counter) { out_.counters.push_back(counterOn(target_.generation, counter)); }

  void addUnnamedRegisters() {
    const bool isScalar = opcode_.unit == ExecutionUnit::Salu || opcode_.unit == ExecutionUnit::Smem;
    const bool ignoresExec = isScalar || opcode_.hasAny({Trait::ReadsLane, Trait::WritesLane, Trait::Tensor});
    if (has(Trait::ReadsExec) || !ignoresExec)
      add(out_.reads, mask(RegisterFile::Exec), OperandRole::Plain);
    if (has(Trait::WritesExec))
      add(out_.writes, mask(RegisterFile::Exec), OperandRole::Plain);
    if (has(Trait::ReadsVcc))
      add(out_.reads, mask(RegisterFile::Vcc), OperandRole::LaneMask);
    if (has(Trait::ReadsM0) || readsM0_)
      add(out_.reads, {RegisterFile::M0}, OperandRole::Plain);
    if (has(Trait::WritesM0))
      add(out_.writes, {RegisterFile::M0}, OperandRole::Plain);
    // From GFX10 it is a hardware register, which only s_setreg reaches.
    if (has(Trait::ReadsFlatScratch) && !from(Generation::Gfx10))
      add(out_.reads, {RegisterFile::FlatScratch, 0, 2}, OperandRole::Plain);
    out_.readsScc |= has(Trait::ReadsScc);
    out_.writesScc |= has(Trait::WritesScc);
    out_.readsMode |= has(Trait::ReadsMode);
    out_.writesMode |= has(Trait::WritesMode);
  }

  void describeScalarAlu() {
    const bool hasResult =
        !has(Trait::NoResult) && !operands_.empty() && operands_[0].kind == Operand::Kind::Register;
    if (hasResult)
      writeResult();
    readFrom(hasResult);
    if (has(Trait::SetRegister) && !operands_.empty())
      out_.writesMode =
          namesMode(operands_.front()) && !(namesReplayMode(operands_.front()) && isCdna5(target_));
    if (has(Trait::GetRegister) && !operands_.empty())
      out_.readsMode = namesMode(operands_.back());
    if (has(Trait::AnswersLate)) {
      count(Counter::Scalar);
      out_.returnsData = hasResult || has(Trait::WritesScc);
    }
  }

  void describeScalarMemory() {
    const MemoryClass memory = opcode_.memory;
    const bool sends = memory == MemoryClass::Store || memory == MemoryClass::Atomic;
    out_.returnsData = memory == MemoryClass::Load || memory == MemoryClass::None ||
                       (memory == MemoryClass::Atomic && atomicReturns(instruction_));
    if (sends)
      read(0, OperandRole::Data);
    if (out_.returnsData)
      writeReturnedData(sends);
    readAddressFrom(sends || out_.returnsData);
    if (memory != MemoryClass::None)
      out_.space = MemorySpace::Global;
    if (memory != MemoryClass::Prefetch)
      count(Counter::Scalar);
  }

  bool isVop3WithoutSuffix() const {
    if (opcode_.hasAny({Trait::ReadsLane, Trait::WritesLane}))
      return from(Generation::Gfx8);
    if (opcode_.unit == ExecutionUnit::Interpolation)
      return from(Generation::Gfx11) || !has(Trait::Single);
    return !has(Trait::NoVop3);
  }

  void describeEncoding() {
    for (const Modifier& modifier : instruction_.modifiers) {
      out_.isDpp |= isDppModifier(modifier.name);
      out_.isSdwa |= modifier.name != "op_sel" && modifier.name != "byte_sel" &&
                     modifier.name != "scale_sel" && modifier.name.ends_with("_sel");
    }
    const Encoding encoding = instruction_.encoding;
    out_.isDpp |= encoding == Encoding::Dpp;
    out_.isSdwa |= encoding == Encoding::Sdwa;
    if (out_.isDpp)
      out_.isVop3 = StringRef(instruction_.text).contains_insensitive("_e64_dpp");
    else if (encoding == Encoding::Unstated)
      out_.isVop3 = !out_.isSdwa && isVop3WithoutSuffix();
    else
      out_.isVop3 = encoding == Encoding::E64;

    const Modifier* part = instruction_.modifier("dst_sel");
    // op_sel has a bit for each source, and in VOP3 one more for the result. VOP3P has op_sel_hi instead.
    const Modifier* halves = instruction_.modifier("op_sel");
    out_.shiftsResult = has(Trait::WritesHighHalf) || (part && part->text != "DWORD") ||
                        (halves && halves->values.size() >= operands_.size() && halves->values.back() != 0);
    out_.shiftsResult |=
        has(Trait::SelectsResultByte) && halves && halves->values.size() > 2 && halves->values[2];
  }

  void describeVectorAlu() {
    describeEncoding();
    if (operands_.empty() || has(Trait::NoResult))
      return readFrom(0);
    if (has(Trait::Compare))
      return describeComparison();

    // Before GFX11, interpolation finds its attribute through M0, and its second step adds to the first.
    const bool readsAttribute = opcode_.unit == ExecutionUnit::Interpolation && !from(Generation::Gfx11);
    readsM0_ = readsAttribute;
    if (readsAttribute && has(Trait::SecondStep))
      read(0, OperandRole::Accumulator);
    const Modifier* unused = instruction_.modifier("dst_unused");
    const bool preserves = !out_.isSdwa || !unused || unused->text == "UNUSED_PRESERVE";
    writeResult(out_.isDpp || (out_.shiftsResult && preserves));

    if (has(Trait::CarryOutBeforeGfx9) && (!from(Generation::Gfx9) || operands_.size() > 3))
      out_.traits.add({Trait::CarryOut});
    // The assembler lets VOP2 leave out the VCC that it writes and the VCC that it reads.
    size_t first = 1;
    if (out_.has(Trait::CarryOut) && operands_.size() > 3)
      write(first++, OperandRole::LaneMask);
    else if (out_.has(Trait::CarryOut))
      add(out_.writes, mask(RegisterFile::Vcc), OperandRole::LaneMask);
    if (has(Trait::Swaps))
      write(1);
    for (size_t index = first; index < operands_.size(); ++index)
      read(index, roleOfSource(index - first));
    if (readsLaneMask() && operands_.size() <= first + 2)
      add(out_.reads, mask(RegisterFile::Vcc), OperandRole::LaneMask);
  }

  bool readsLaneMask() const { return opcode_.hasAny({Trait::CarryIn, Trait::Select}); }

  OperandRole roleOfSource(size_t source) const {
    if (source == 1 && opcode_.hasAny({Trait::ReadsLane, Trait::WritesLane}))
      return OperandRole::LaneSelect;
    if (source == 2 && readsLaneMask())
      return OperandRole::LaneMask;
    if (source == 2 && opcode_.unit == ExecutionUnit::Matrix && !has(Trait::Sparse))
      return OperandRole::Accumulator;
    return OperandRole::Plain;
  }

  /// With two operands the result is VCC, except that from GFX10 v_cmpx writes EXEC alone.
  void describeComparison() {
    const bool namesResult = operands_.size() > 2;
    if (namesResult)
      write(0, OperandRole::LaneMask);
    else if (!has(Trait::WritesExec) || !from(Generation::Gfx10))
      add(out_.writes, mask(RegisterFile::Vcc), OperandRole::LaneMask);
    readFrom(namesResult);
  }

  /// Keeps the half of a single register that a 16-bit load or store touches.
  void narrow(RegisterUses& uses, size_t operand) const {
    for (RegisterUse& use : uses)
      if (use.operand == int(operand) && use.reg.count == 1 && use.reg.half == RegisterHalf::Whole &&
          opcode_.hasAny({Trait::LowHalf, Trait::HighHalf}))
        use.reg.half = has(Trait::HighHalf) ? RegisterHalf::High : RegisterHalf::Low;
  }

  /// An atomic with one operand for both returns into its data; a compare-and-swap into the first half of it.
  void writeReturnedData(bool replacesData) {
    writeResult(instruction_.modifier("tfe") || instruction_.modifier("lwe"));
    if (replacesData && has(Trait::CompareSwap) && !out_.writes.empty())
      out_.writes[0].reg.count = (out_.writes[0].reg.count + 1) / 2;
    // Registers with ECC cannot be written by halves.
    if (from(Generation::Gfx9) && !target_.has("sramecc-support"))
      narrow(out_.writes, 0);
  }

  void readData(size_t index) {
    read(index, OperandRole::Data);
    narrow(out_.reads, index);
  }

  void describeDataShare() {
    const bool isGds = has(Trait::AlwaysGds) || instruction_.modifier("gds");
    if (operands_.empty() && !isGds)
      return;
    if (opcode_.memory != MemoryClass::None)
      out_.space = isGds ? MemorySpace::Gds : MemorySpace::Lds;
    // Before GFX9, M0 bounds every address.
    readsM0_ = isGds || (!from(Generation::Gfx9) && opcode_.memory != MemoryClass::None);
    out_.returnsData = opcode_.memory == MemoryClass::Load || has(Trait::AlwaysReturns);
    if (out_.returnsData)
      writeReturnedData(false);
    size_t index = out_.returnsData;
    if (opcode_.unit == ExecutionUnit::LdsDirect)
      return count(Counter::Export);
    if (has(Trait::RayStack))
      write(index);
    if (!has(Trait::NoAddress))
      read(index++, OperandRole::Address);
    for (; index < operands_.size(); ++index)
      readData(index);
    count(has(Trait::Async) ? Counter::Async : Counter::Data);
    if (isGds)
      count(Counter::Export);
  }

  void describeExport() {
    readFrom(0, OperandRole::Data);
    readsM0_ = instruction_.modifier("row_en");
    count(Counter::Export);
  }

  void describeVectorMemory() {
    const MemoryClass memory = opcode_.memory;
    const ExecutionUnit unit = opcode_.unit;
    out_.space = unit == ExecutionUnit::Flat      ? MemorySpace::Flat
                 : unit == ExecutionUnit::Scratch ? MemorySpace::Scratch
                                                  : MemorySpace::Global;
    const Counter storeCounter = from(Generation::Gfx10) ? Counter::Store : Counter::Load;
    if (memory == MemoryClass::Cache) {
      if (has(Trait::WritesBack))
        count(storeCounter);
      else if (from(Generation::Gfx12))
        count(Counter::Load);
      return;
    }

    if (memory == MemoryClass::Prefetch)
      return readAddressFrom(0);
    if (opcode_.hasAny({Trait::Async, Trait::Tensor})) {
      readAddressFrom(0);
      return count(has(Trait::Async) ? Counter::Async : Counter::Tensor);
    }

    const bool usesLds = has(Trait::ToLds) || instruction_.modifier("lds");
    const bool sends = memory == MemoryClass::Store || memory == MemoryClass::Atomic;
    const bool comesBack = !sends || (memory == MemoryClass::Atomic && atomicReturns(instruction_));
    out_.toLds = usesLds && !sends;
    out_.returnsData = comesBack && !usesLds;
    readsM0_ = usesLds;
    if (out_.returnsData)
      writeReturnedData(sends && !opcode_.hasFlatEncoding());
    if (opcode_.hasFlatEncoding())
      readFlatOperands(sends);
    else
      readBufferOperands(sends && !usesLds);

    count(has(Trait::Samples)      ? Counter::Sample
          : has(Trait::RayTracing) ? Counter::Bvh
          : comesBack              ? Counter::Load
                                   : storeCounter);
    if (unit == ExecutionUnit::Flat)
      count(Counter::Data);
    // GFX6 fetches a store's data after issue, the way exports do.
    if (sends && !from(Generation::Gfx7))
      count(Counter::Export);
  }

  void readFlatOperands(bool sends) {
    size_t index = out_.returnsData;
    if (!has(Trait::NoAddress))
      read(index++, OperandRole::Address);
    if (sends)
      readData(index++);
    readAddressFrom(index);
  }

  void readBufferOperands(bool sends) {
    if (sends)
      readData(0);
    // Older releases print a data register for a load to LDS, which does not use it.
    constexpr size_t withData = 4;
    readAddressFrom(sends || out_.returnsData || operands_.size() >= withData);
    // These return the ray's origin and direction in place, transformed for the instance that was hit.
    if (has(Trait::RewritesRay) && operands_.size() > 1 && operands_[1].registers.size() > 3)
      for (size_t part : {2, 3})
        add(out_.writes, operands_[1].registers[part], OperandRole::Plain, 1);
  }

  Description& out_;
  const Instruction& instruction_;
  const std::vector<Operand>& operands_;
  const Opcode& opcode_;
  const Target& target_;
  bool isSecondHalf_;
  bool readsM0_ = false;
};

bool usesFile(const RegisterUses& uses, RegisterFile file) {
  return llvm::any_of(uses, [&](const RegisterUse& use) { return use.reg.file == file; });
}

} // namespace

bool Description::readsFile(RegisterFile file) const { return usesFile(reads, file); }
bool Description::writesFile(RegisterFile file) const { return usesFile(writes, file); }

Description describeInstruction(const Instruction& instruction, const Target& target) {
  Description description{opcodeOf(instruction.mnemonic)};
  Describer(description, instruction, target, false).describe();
  for (const Instruction& second : instruction.dual) {
    if (!description.has(Trait::DualHalf) || !opcodeOf(second.mnemonic).has(Trait::DualHalf))
      throw Unsupported("a pair of other than v_dual instructions");
    Describer(description, second, target, true).describe();
    description.isDual = true;
  }
  description.waits = waitsOf(instruction, target.generation);
  return description;
}

bool overlap(const Register& a, const Register& b) {
  if (a.file != b.file || a.file == RegisterFile::Null || a.index >= b.index + b.count ||
      b.index >= a.index + a.count)
    return false;
  return a.half == b.half || a.half == RegisterHalf::Whole || b.half == RegisterHalf::Whole;
}

} // namespace wavecheck
