// Conversions and dot products of fp8, bf8, fp6, bf6 and fp4, and stochastic rounding.

#include "semantics/state/small_floats.h"

#include "codegen/target/cdna5.h"
#include "codegen/target/matrix_unit.h"
#include "semantics/isa/alu_operation.h"
#include "semantics/isa/constants.h"
#include "semantics/isa/description.h"
#include "semantics/isa/dpp.h"
#include "semantics/isa/families.h"
#include "semantics/isa/memory.h"
#include "support/errors.h"

namespace wavecheck {
namespace {

using enum OperandType;

class ConversionInstruction {
public:
  ConversionInstruction(Wave& wave, const Instruction& instruction, const SmallConversion& conversion)
      : wave_(wave), instruction_(instruction), conversion_(conversion),
        enabled_(wave.graph().boolean(true)) {}

  void run() {
    expectOperands(wave_, instruction_,
                   1 + conversion_.sources + conversion_.stochastic + conversion_.scaled);
    readModifiers();
    ConversionOperands operands;
    size_t index = 1;
    for (; index <= conversion_.sources; ++index)
      operands.sources.push_back(source(index));
    if (conversion_.stochastic)
      operands.seed = wave_.read(instruction_.operands[index++]);
    if (conversion_.picksScale)
      operands.scale = shl(zext(selectedScale(conversion_, numberOf(wave_, instruction_, "scale_sel"),
                                              wave_.get(instruction_.operands[index])),
                                32),
                           23);
    else if (conversion_.scaled)
      operands.scale = withSign(index, word(index, F32));
    write(join(convertSmall(conversion_, operands, matrixUnitOf(wave_.target()),
                            FloatUnit(wave_.mode(), wave_.generation()), wave_.effects())));
    if (selectors_ != 0)
      throw Unsupported("reserved op_sel on " + instruction_.mnemonic);
  }

private:
  void readModifiers() {
    const bool isGfx12 = wave_.generation() >= gfx12;
    const bool hasByte = std::min(conversion_.sourceWidth(), conversion_.resultWidth()) == 8;
    const bool hasSdwa = !isGfx12 && conversion_.isBasic() && conversion_.widens();
    for (const Modifier& modifier : instruction_.modifiers) {
      if (isDppModifier(modifier.name) && conversion_.isBasic())
        hasDpp_ = true;
      else if (modifier.name == "op_sel" && modifier.text.starts_with('[') && modifier.values.size() <= 4)
        readSelectors(modifier.values);
      else if (!(modifier.name == "byte_sel" && isGfx12 && hasByte) &&
               !(modifier.name == "clamp" && conversion_.isUnsigned) &&
               !(modifier.name == "scale_sel" && conversion_.picksScale) &&
               !(modifier.name == "src0_sel" && hasSdwa))
        throw Unsupported("modifier " + modifier.name + " on " + instruction_.mnemonic);
    }
  }

  /// The element after the sources' is the result's, which is bit 3 however many sources there are.
  void readSelectors(llvm::ArrayRef<int64_t> values) {
    for (auto [position, value] : llvm::enumerate(values)) {
      const bool isResults = position + 1 == values.size() && position + 1 >= instruction_.operands.size();
      selectors_ |= unsigned(value != 0) << (isResults ? 3 : position);
    }
  }

  /// Each bit of op_sel must be taken by some step, or the instruction is refused.
  unsigned takeSelectors(unsigned low, unsigned count) {
    const unsigned taken = selectors_ & ((1U << count) - 1) << low;
    selectors_ ^= taken;
    return taken >> low;
  }

  unsigned namedByte() const {
    const int64_t byte = numberOf(wave_, instruction_, "byte_sel");
    if (byte < 0 || byte > 3)
      wave_.malformed("byte_sel is from 0 to 3");
    return byte;
  }

  /// A source's whole register or constant, before its selectors and signs.
  Term word(size_t index, OperandType type) {
    Operand operand = instruction_.operands[index];
    operand.neg = operand.abs = false;
    operand.reg.half = RegisterHalf::Whole;
    if (index != 1 || !hasDpp_)
      return wave_.read(operand, type);
    const DppSource selected = selectDppSource(wave_, instruction_, wave_.get(operand, type));
    enabled_ = selected.enabled;
    return selected.value;
  }

  Term withSign(size_t index, Term bits) const {
    Float value{bits, bits.width() == 32 ? Format::Single : Format::Half};
    value = instruction_.operands[index].abs ? fabs(value) : value;
    value = instruction_.operands[index].neg ? fneg(value) : value;
    return wave_.generation() < gfx12 ? value.bits : wave_.graph().doubt("gfx12-fp8-signs", value.bits, bits);
  }

  /// Which byte or half of its register a narrow source is.
  unsigned sourcePart() {
    const unsigned width = conversion_.sourceWidth();
    if (const Modifier* field = instruction_.modifier("src0_sel"); field && field->text != "DWORD") {
      for (unsigned part = 0; part < 32 / width; ++part)
        if (field->text == (width == 8 ? "BYTE_" : "WORD_") + std::to_string(part))
          return part;
      throw Unsupported("src0_sel:" + field->text + " on " + instruction_.mnemonic);
    }
    if (width == 16)
      return takeSelectors(0, 1) | unsigned(instruction_.operands[1].reg.half == RegisterHalf::High);
    if (conversion_.scaled)
      return takeSelectors(0, 2);
    // GFX12 has these two bits the other way round.
    return wave_.generation() < gfx12 ? 0 : namedByte() | takeSelectors(0, 1) << 1 | takeSelectors(1, 1);
  }

  Term source(size_t index) {
    const Operand& operand = instruction_.operands[index];
    const unsigned width = conversion_.sourceWidth();
    const bool isOneFloat = !conversion_.widens() && width == widthOf(conversion_.from);
    if ((operand.neg || operand.abs) && !isOneFloat)
      throw Unsupported("neg or abs on an operand of " + instruction_.mnemonic);
    if (width > 32) {
      if (operand.kind != Operand::Kind::Register)
        throw Unsupported("constant in a wide operand of " + instruction_.mnemonic);
      if (32 * operand.reg.count != width)
        wave_.malformed(registerName(operand.reg) + " is not an operand of " + std::to_string(width) +
                        " bits");
      return wave_.read(operand.reg);
    }
    const OperandType type = conversion_.from == ElementType::F16    ? PackedF16
                             : conversion_.from == ElementType::BF16 ? PackedBF16
                                                                     : F32;
    Term bits = word(index, type);
    if (width < 32)
      bits = extract(bits, width * sourcePart(), width);
    else if (type != F32 && bits.isConstant() && isInline(operand, type))
      bits = repeated(bits);
    return isOneFloat ? withSign(index, bits) : bits;
  }

  bool isInline(const Operand& operand, OperandType type) const {
    return (operand.kind == Operand::Kind::Float || operand.kind == Operand::Kind::Integer) &&
           !encodeConstant(operand, type, wave_.generation())->literal;
  }

  Term repeated(Term constant) const {
    const Term both = concat(trunc(constant, 16), trunc(constant, 16));
    if (both != constant)
      wave_.effects().assume("conversion-constants");
    return both;
  }

  void write(Term result) {
    Register reg = wave_.registerOf(instruction_.operands[0]);
    if (!isVector(reg))
      wave_.malformed("the result needs a vector register");
    if (conversion_.picksResult()) {
      const bool isHigh = std::exchange(reg.half, RegisterHalf::Whole) == RegisterHalf::High;
      const unsigned part =
          result.width() == 16 ? takeSelectors(3, 1) | unsigned(isHigh) : takeSelectors(2, 2) | namedByte();
      result = insert(wave_.read(reg), part * result.width(), result);
    }
    const auto overwrites = [&](const Operand& operand) {
      return operand.kind == Operand::Kind::Register && overlap(operand.reg, reg);
    };
    // These take several passes.
    if (conversion_.count > 2 && llvm::any_of(llvm::drop_begin(instruction_.operands), overwrites))
      result =
          wave_.graph().doubt("conversion-overlap", result, wave_.graph().junk(result.width(), Scope::Lane));
    wave_.write(reg, result, enabled_);
  }

  Wave& wave_;
  const Instruction& instruction_;
  const SmallConversion& conversion_;
  Term enabled_; ///< False where DPP keeps a lane from writing.
  bool hasDpp_ = false;
  unsigned selectors_ = 0;
};

/// On gfx1250, `clamp` asks for E5M3 in place of fp8. Null if the instruction does not.
const SmallConversion* unsignedFlavour(const SmallConversion& conversion, const Wave& wave,
                                       const Instruction& instruction) {
  if (instruction.modifier("clamp") && isCdna5(wave.target()))
    for (const SmallConversion& other : smallConversions())
      if (other.isUnsigned && other.name.starts_with(conversion.name))
        return &other;
  return nullptr;
}

/// neg_lo negates the addend, and neg_hi takes its magnitude (RDNA 4 guide, 7.7).
void smallDot(Wave& wave, const Instruction& instruction, ElementType typeOfA, ElementType typeOfB) {
  expectOperands(wave, instruction, 4);
  Float addend{wave.read(instruction.operands[3], F32), Format::Single};
  bool hasDpp = false;
  for (const Modifier& modifier : instruction.modifiers) {
    hasDpp |= isDppModifier(modifier.name);
    if (!isDppModifier(modifier.name) && ((modifier.name != "neg_lo" && modifier.name != "neg_hi") ||
                                          modifier.values != std::vector<int64_t>{0, 0, 1}))
      throw Unsupported("modifier " + modifier.name + " on " + instruction.mnemonic);
  }
  addend = instruction.modifier("neg_hi") ? fabs(addend) : addend;
  addend = instruction.modifier("neg_lo") ? fneg(addend) : addend;
  const DppSource a = hasDpp ? selectDppSource(wave, instruction, wave.get(instruction.operands[1]))
                             : DppSource{wave.read(instruction.operands[1]), wave.graph().boolean(true)};
  const Float sum =
      smallDotProduct(a.value, typeOfA, wave.read(instruction.operands[2]), typeOfB, addend, wave.effects());
  wave.write(wave.registerOf(instruction.operands[0]), sum.bits, a.enabled);
}

} // namespace

void addSmallFloats(InstructionTable& table) {
  table.beginFamily("Small floats");
  for (const SmallConversion& conversion : smallConversions()) {
    if (conversion.isUnsigned)
      continue;
    const std::string mnemonic = "v_" + conversion.name;
    Definition& definition = table.add(mnemonic, [&conversion](Wave& wave, const Instruction& instruction) {
      const SmallConversion* flavour = unsignedFlavour(conversion, wave, instruction);
      ConversionInstruction(wave, instruction, flavour ? *flavour : conversion).run();
    });
    if (conversion.isCdna5)
      definition.needs("gfx1250-insts");
    else if (conversion.isBasic())
      definition.needs("gfx940-insts").also(mnemonic).since(gfx12);
    else
      definition.needs("gfx950-insts");
  }
  for (const ElementType a : {ElementType::Fp8, ElementType::Bf8})
    for (const ElementType b : {ElementType::Fp8, ElementType::Bf8})
      table
          .add("v_dot4_f32_" + std::string(infoOf(a).name) + "_" + std::string(infoOf(b).name),
               [a, b](Wave& wave, const Instruction& instruction) { smallDot(wave, instruction, a, b); })
          .since(gfx12)
          .droppedWith("gfx1250-insts");
  OperationAdder(table, AluUnit::Vector)("v_prng_b32", B32, nextSeed).needs("prng-inst");
}

} // namespace wavecheck
