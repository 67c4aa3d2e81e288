#include "semantics/isa/wave.h"

#include "codegen/target/cdna5.h"
#include "semantics/isa/constants.h"
#include "semantics/isa/opcode.h"
#include "semantics/isa/symbols.h"
#include "semantics/state/flat_scratch.h"
#include "semantics/state/float_unit.h"
#include "support/errors.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace wavecheck {
namespace {

struct FileLayout {
  const char* name;
  unsigned firstSlot;
  unsigned size;
  bool numbered;
};

constexpr size_t sccSlot = 0;
constexpr size_t modeSlot = 1;

constexpr FileLayout layoutOf(RegisterFile file) {
  switch (file) {
  case RegisterFile::Vcc: return {"vcc", 2, 2, false};
  case RegisterFile::Exec: return {"exec", Wave::execSlot, 2, false};
  case RegisterFile::M0: return {"m0", 6, 1, false};
  case RegisterFile::FlatScratch: return {"flat_scratch", 8, 2, false};
  case RegisterFile::XnackMask: return {"xnack_mask", 10, 2, false};
  case RegisterFile::Tba: return {"tba", 12, 2, false};
  case RegisterFile::Tma: return {"tma", 14, 2, false};
  case RegisterFile::Ttmp: return {"ttmp", 16, 16, true};
  case RegisterFile::Sgpr: return {"s", 32, 106, true};
  case RegisterFile::Vgpr: return {"v", 144, 1024, true};
  // No processor has both these and VGPRs beyond v255.
  case RegisterFile::Agpr: return {"a", 400, 256, true};
  case RegisterFile::Null: break;
  }
  return {"null", 0, 0, false};
}
static_assert(layoutOf(RegisterFile::Vgpr).firstSlot + layoutOf(RegisterFile::Vgpr).size == Wave::slotCount);

/// VCC and EXEC keep a whole mask in their first slot, so that it stays in one piece where paths meet.
bool isMaskFile(RegisterFile file) { return file == RegisterFile::Vcc || file == RegisterFile::Exec; }

bool exists(RegisterFile file, unsigned index, const Target& target) {
  constexpr unsigned oneBank = 256;
  return index < layoutOf(file).size && (index < oneBank || index < mostVgprs(target));
}

/// Only the encodings of 32 bits have room for gfx1250's literals of 64.
bool hasShortEncoding(const Instruction& instruction) {
  const Opcode& opcode = opcodeOf(instruction.mnemonic);
  return opcode.unit == ExecutionUnit::Salu || instruction.encoding == Encoding::E32 ||
         opcode.has(Trait::NoVop3);
}

unsigned halfOffset(const Register& reg) { return reg.half == RegisterHalf::High ? 16 : 0; }

} // namespace

unsigned widthOf(OperandType type) {
  using enum OperandType;
  switch (type) {
  case Mask: return 1;
  case B16:
  case F16:
  case BF16: return 16;
  case B64:
  case I64:
  case F64:
  case PackedF32: return 64;
  case B128: return 128;
  default: return 32;
  }
}

std::string registerName(const Register& reg) {
  FileLayout layout = layoutOf(reg.file);
  std::string name = layout.name;
  if (!layout.numbered)
    return layout.size == 2 && reg.count == 1 ? name + (reg.index == 0 ? "_lo" : "_hi") : name;
  if (reg.count > 1)
    return name + "[" + std::to_string(reg.index) + ":" + std::to_string(reg.index + reg.count - 1) + "]";
  name += std::to_string(reg.index);
  return reg.half == RegisterHalf::Whole ? name : name + (reg.half == RegisterHalf::Low ? ".l" : ".h");
}

Wave::Wave(const Target& target, const Launch& launch, Effects& effects)
    : Wave(target, launch, effects, launch.graph->boolean(true), {}) {
  state_[sccSlot] = graph().input("scc", 1, Scope::Wave);
  state_[modeSlot] = FloatUnit(launch, generation()).mode();
  state_[slotOf(RegisterFile::Exec, 0)] = launch.exec;
  state_[slotOf(RegisterFile::Vcc, 0)] = graph().input("vcc", graph().waveSize(), Scope::Wave);
  declare({RegisterFile::Exec, 0, 2});
  declare({RegisterFile::Vcc, 0, 2});
  declare({RegisterFile::M0});
}

Wave::Wave(const Target& target, const Launch& launch, Effects& effects, Term guard, State state)
    : target_(&target), launch_(&launch), effects_(&effects), guard_(guard), state_(std::move(state)) {
  if (state_.size() < slotCount)
    state_.resize(slotCount);
}

void Wave::malformed(const std::string& cause) const {
  if (!instruction_)
    throw InputError(cause);
  std::string where = instruction_->line != 0 ? "line " + std::to_string(instruction_->line) + ": " : "";
  throw InputError(where + "`" + instruction_->text + "`: " + cause);
}

size_t Wave::slotOf(RegisterFile file, unsigned index) const {
  FileLayout layout = layoutOf(file);
  if (!exists(file, index, *target_))
    malformed("there is no register " + std::string(layout.name) + std::to_string(index));
  return layout.firstSlot + index;
}

Term Wave::word(RegisterFile file, unsigned index) const {
  if (file == RegisterFile::Null)
    return graph().constant(32, 0);
  size_t slot = slotOf(file, index);
  if (isMaskFile(file) && graph().waveSize() == 64)
    return extract(state_[slot - index], 32 * index, 32);
  if (state_[slot])
    return state_[slot];
  Register reg{file, index};
  return graph().input(registerName(reg), 32, isVector(reg) ? Scope::Lane : Scope::Wave);
}

void Wave::setWord(RegisterFile file, unsigned index, Term value) {
  if (file == RegisterFile::Null)
    return;
  size_t slot = slotOf(file, index);
  if (isMaskFile(file) && graph().waveSize() == 64)
    state_[slot - index] = insert(state_[slot - index], 32 * index, value);
  else
    state_[slot] = value;
}

void Wave::declare(const Register& reg) {
  if (isMaskFile(reg.file) && graph().waveSize() == 64)
    return;
  for (unsigned i = 0; i < reg.count; ++i)
    setWord(reg.file, reg.index + i, word(reg.file, reg.index + i));
}

bool Wave::isDeclared(const Register& reg) const {
  FileLayout layout = layoutOf(reg.file);
  return exists(reg.file, reg.index + reg.count - 1, *target_) && state_[layout.firstSlot + reg.index] &&
         state_[layout.firstSlot + reg.index + reg.count - 1];
}

Term Wave::get(const Register& reg) const {
  if (reg.half != RegisterHalf::Whole)
    return extract(word(reg.file, reg.index), halfOffset(reg), 16);
  if (isMaskFile(reg.file) && reg.index == 0 && 32 * reg.count == graph().waveSize())
    return state_[slotOf(reg.file, 0)];
  llvm::SmallVector<Term, 4> words;
  for (unsigned i = 0; i < reg.count; ++i)
    words.push_back(word(reg.file, reg.index + i));
  return join(words);
}

void Wave::set(const Register& reg, Term value) {
  if (reg.file == RegisterFile::Null)
    return;
  if (value.width() != (reg.half == RegisterHalf::Whole ? 32 * reg.count : 16))
    malformed(registerName(reg) + " cannot hold a result of " + std::to_string(value.width()) + " bits");
  if (!isVector(reg) && value.perLane())
    malformed(registerName(reg) + " cannot hold a vector register's value");
  if (reg.half != RegisterHalf::Whole)
    setWord(reg.file, reg.index, insert(word(reg.file, reg.index), halfOffset(reg), value));
  else if (isMaskFile(reg.file) && reg.index == 0 && value.width() == graph().waveSize())
    state_[slotOf(reg.file, 0)] = value;
  else
    for (unsigned i = 0; i < reg.count; ++i)
      setWord(reg.file, reg.index + i, extract(value, 32 * i, 32));
  if (effects_->tracing() && !isVector(reg))
    note(registerName(reg), value, guard_);
}

Term Wave::read(const Register& reg) const {
  if (!isVector(reg))
    return get(reg);
  Term lanes = active();
  llvm::SmallVector<Term, 4> words;
  for (unsigned i = 0; i < reg.count; ++i)
    words.push_back(given(lanes, word(reg.file, reg.index + i)));
  return reg.half == RegisterHalf::Whole ? join(words) : extract(words[0], halfOffset(reg), 16);
}

void Wave::write(const Register& reg, Term value) { write(reg, value, graph().boolean(true)); }

void Wave::write(const Register& reg, Term value, Term enabled) {
  if (!isVector(reg))
    return set(reg, value);
  if (value.width() != (reg.half == RegisterHalf::Whole ? 32 * reg.count : 16))
    malformed(registerName(reg) + " cannot hold a result of " + std::to_string(value.width()) + " bits");
  Term lanes = active();
  for (unsigned i = 0; i < reg.count; ++i) {
    Term old = word(reg.file, reg.index + i);
    Term fresh = reg.half == RegisterHalf::Whole ? extract(value, 32 * i, 32)
                                                 : insert(given(lanes, old), halfOffset(reg), value);
    if (!enabled.isOnes())
      fresh = ite(enabled, fresh, given(lanes, old));
    setWord(reg.file, reg.index + i, ite(lanes, fresh, old));
  }
  if (effects_->tracing())
    note(registerName(reg), value, guard_ & lanes & enabled);
}

Term Wave::read(const Operand& operand, OperandType type) const { return source(operand, type, false); }

Term Wave::get(const Operand& operand, OperandType type) const { return source(operand, type, true); }

Term Wave::source(const Operand& operand, OperandType type, bool everyLane) const {
  if (operand.neg || operand.abs || operand.sext)
    malformed("this operand takes no neg, abs or sext");
  if (type == OperandType::Mask)
    type = graph().waveSize() == 64 ? OperandType::B64 : OperandType::B32;
  unsigned width = widthOf(type);
  switch (operand.kind) {
  case Operand::Kind::Register: {
    if (operand.reg.file == RegisterFile::Null)
      return graph().constant(width, 0);
    Term bits = everyLane ? get(operand.reg) : read(operand.reg);
    if (bits.width() != width && (width != 16 || bits.width() != 32))
      malformed(registerName(operand.reg) + " is not an operand of " + std::to_string(width) + " bits");
    return trunc(bits, width);
  }
  case Operand::Kind::Integer:
  case Operand::Kind::Float: return constantSource(operand, type);
  case Operand::Kind::Word: return specialSource(operand, type);
  case Operand::Kind::Symbol:
    if (const Term value = relocatedValue(*launch_, operand);
        width <= 32 || (width == value.width() && instruction_ && hasShortEncoding(*instruction_)))
      return trunc(value, width);
    throw Unsupported("relocation in a 64-bit operand");
  case Operand::Kind::List: break;
  }
  malformed("a list of registers is no operand here");
}

Term Wave::constantSource(const Operand& operand, OperandType type) const {
  std::optional<EncodedConstant> constant = encodeConstant(operand, type, generation());
  if (instruction_ && isCdna5(*target_))
    constant = asOnCdna5(constant, operand, type, hasShortEncoding(*instruction_));
  if (!constant)
    malformed("a constant cannot be encoded for its operand");
  const Term bits = graph().constant(widthOf(type), constant->bits);
  return constant->disputedHalf
             ? graph().doubt("inline-float-in-integer", bits, bits.like(*constant->disputedHalf))
             : bits;
}

Term Wave::specialSource(const Operand& operand, OperandType type) const {
  unsigned width = widthOf(type);
  llvm::StringRef name = operand.name;
  if (int64_t number = 0; name == "lit" && operand.arguments.size() == 1 &&
                          !llvm::StringRef(operand.arguments[0]).getAsInteger(0, number))
    return graph().constant(width, literalBits(number, type));
  if (int64_t number = 0; name == "lit64" && operand.arguments.size() == 1 &&
                          !llvm::StringRef(operand.arguments[0]).getAsInteger(0, number))
    return graph().constant(width, number);
  // RDNA 4 extends its 48 bits with zeros (chapter 5).
  if (operand.name == programCounterWord)
    return zext(trunc(programCounter(graph(), operand.arguments.at(0)),
                      generation() >= gfx12 && !isCdna5(*target_) ? 48 : 64),
                width);
  name.consume_front("src_");
  if (name == "scc")
    return zext(scc(), width);
  if (name == "vccz" || name == "execz")
    return zext(eq(name == "vccz" ? vcc() : exec(), 0), width);
  if (isCdna5(*target_) && name.consume_front("flat_scratch_base_")) {
    const Term base = flat_scratch::base(graph());
    return name == "hi" && width < 64 ? extract(base, 32, width) : zext(base, width);
  }
  bool shared = name.consume_front("shared_");
  if ((shared || name.consume_front("private_")) && (name == "base" || name == "limit")) {
    Term aperture = shared ? launch_->sharedAperture : launch_->privateAperture;
    if (aperture && generation() >= Generation::Gfx9 && (shared || !isCdna5(*target_)))
      return zext(concat(aperture, aperture.like(name == "base" ? 0 : -1)), width);
  }
  throw Unsupported("operand " + operand.name);
}

const Register& Wave::registerOf(const Operand& operand) const {
  if (operand.kind != Operand::Kind::Register || operand.neg || operand.abs || operand.sext)
    malformed("expected a plain register");
  return operand.reg;
}

void Wave::write(const Operand& operand, Term value) { write(registerOf(operand), value); }

Term Wave::exec() const { return state_[layoutOf(RegisterFile::Exec).firstSlot]; }
void Wave::setExec(Term mask) { set({RegisterFile::Exec, 0, graph().waveSize() / 32}, mask); }
Term Wave::vcc() const { return state_[layoutOf(RegisterFile::Vcc).firstSlot]; }
void Wave::setVcc(Term mask) { set({RegisterFile::Vcc, 0, graph().waveSize() / 32}, mask); }
Term Wave::m0() const { return word(RegisterFile::M0, 0); }
Term Wave::scc() const { return state_[sccSlot]; }
Term Wave::mode() const { return state_[modeSlot]; }

void Wave::setScc(Term bit) {
  state_[sccSlot] = bit;
  note("scc", bit, guard_);
}

void Wave::setMode(Term value) {
  state_[modeSlot] = value;
  note("mode", value, guard_);
}

void Wave::note(std::string name, Term value, Term lanes) const {
  if (instruction_ && effects_->tracing())
    effects_->trace({instruction_->text, instruction_->line, std::move(name), value, lanes});
}

} // namespace wavecheck
