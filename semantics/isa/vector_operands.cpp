// Everything that vector ALU instructions share: selectors, input and output modifiers, and lane masks.

#include "codegen/target/cdna5.h"
#include "semantics/isa/alu_operation.h"
#include "semantics/isa/constants.h"
#include "semantics/isa/dpp.h"
#include "support/errors.h"

#include <llvm/ADT/StringSwitch.h>

namespace wavecheck {
namespace {

using enum OperandType;
using Terms = llvm::SmallVector<Term, 3>;

/// The bits that an SDWA selector names.
struct Field {
  unsigned low = 0;
  unsigned width = 32;
};

OperandType pairOf(OperandType half) {
  return half == F32 ? PackedF32 : half == F16 ? PackedF16 : half == BF16 ? PackedBF16 : PackedB16;
}

Term withSign(Term bits, bool abs, bool neg) {
  Float value{bits, bits.width() == 64 ? Format::Double : bits.width() == 32 ? Format::Single : Format::Half};
  if (abs)
    value = fabs(value);
  return (neg ? fneg(value) : value).bits;
}

class VectorInstruction {
public:
  VectorInstruction(Wave& wave, const Instruction& instruction, const AluOperation& operation)
      : wave_(wave), instruction_(instruction), operation_(operation), alu_(wave, operation),
        enabled_(wave.graph().boolean(true)), used_(instruction.modifiers.size()) {}

  void run() {
    findOperands();
    if (operation_.has(ReadsFlag))
      alu_.flagIn = laneBit(flagSource_ ? wave_.read(*flagSource_, Mask) : wave_.vcc());
    if (!operation_.ownModifier.empty())
      alu_.ownModifier = bitsOf(operation_.ownModifier, 0);
    alu_.clamp = acceptsClamp() && take("clamp");

    Term result = operation_.has(Packed) ? computeHalves() : compute(readSources());
    // The mask is made first, because the result or the mask itself may overwrite EXEC or a source.
    Term flag = compares() ? result : alu_.flagOut;
    Term mask = flag ? ballot(wave_.active() & enabled_ & flag) : Term();
    if (!compares())
      writeResult(result);
    if (mask)
      writeMask(mask);
    for (size_t i = 0; i < used_.size(); ++i)
      if (!used_[i])
        throw Unsupported("modifier " + instruction_.modifiers[i].name + " on " + instruction_.mnemonic);
  }

private:
  bool compares() const { return operation_.result == Mask; }
  size_t listedSources() const { return operation_.sources.size() - size_t(operation_.has(Accumulates)); }
  bool onlyWritesExec() const { return operation_.has(WritesExec) && wave_.generation() >= gfx10; }

  /// The order is: result, flag out, sources, flag in. Short encodings may leave a lone VCC unsaid.
  void findOperands() {
    bool result = !compares();
    bool flagOut = compares() ? !onlyWritesExec() : operation_.has(WritesFlag);
    bool flagIn = operation_.has(ReadsFlag) && !operation_.has(ReadsVcc);
    size_t count = size_t(result) + size_t(flagOut) + listedSources() + size_t(flagIn);
    if (instruction_.encoding != Encoding::E64 && instruction_.operands.size() + 1 == count &&
        (compares() ? flagOut : flagIn && !flagOut))
      flagOut = flagIn = false;
    else
      expectOperands(wave_, instruction_, count);
    sources_ = llvm::ArrayRef(instruction_.operands).slice(size_t(result) + size_t(flagOut), listedSources());
    flagDestination_ = flagOut ? &instruction_.operands[size_t(result)] : nullptr;
    flagSource_ = flagIn ? &instruction_.operands.back() : nullptr;
  }

  /// Every modifier must be taken by some step, or the instruction is refused.
  const Modifier* take(std::string_view name) {
    const Modifier* modifier = instruction_.modifier(name);
    if (modifier)
      used_[modifier - instruction_.modifiers.data()] = true;
    return modifier;
  }

  /// A modifier's number, or its list as bits over the default.
  uint32_t bitsOf(std::string_view name, uint32_t bits) {
    const Modifier* modifier = take(name);
    if (!modifier)
      return bits;
    if (modifier->values.empty() || modifier->values.size() > 4)
      wave_.malformed(modifier->name + " needs a number or a list of up to four");
    if (!modifier->text.starts_with('['))
      return modifier->values[0];
    for (auto [i, value] : llvm::enumerate(modifier->values)) {
      if (value != 0 && value != 1)
        wave_.malformed(modifier->name + " may list only 0 and 1");
      bits = (bits & ~(1U << i)) | uint32_t(value) << i;
    }
    return bits;
  }

  bool flagOf(std::string_view name, size_t position, bool byDefault = false) {
    return (bitsOf(name, byDefault ? ~0U : 0) >> position & 1) != 0;
  }

  std::optional<Field> selector(std::string_view name) {
    const Modifier* modifier = take(name);
    if (!modifier)
      return std::nullopt;
    auto field = llvm::StringSwitch<std::optional<Field>>(modifier->text)
                     .Case("BYTE_0", Field{0, 8})
                     .Case("BYTE_1", Field{8, 8})
                     .Case("BYTE_2", Field{16, 8})
                     .Case("BYTE_3", Field{24, 8})
                     .Case("WORD_0", Field{0, 16})
                     .Case("WORD_1", Field{16, 16})
                     .Case("DWORD", Field{})
                     .Default(std::nullopt);
    if (!field)
      wave_.malformed("unknown selector " + modifier->text);
    return field;
  }

  const Operand& operandOf(size_t index) const {
    return index < sources_.size() ? sources_[index] : instruction_.operands[0];
  }

  /// A source before its selectors and sign modifiers. DPP moves whole registers, so it comes first.
  Term readBare(size_t index, OperandType type) {
    Operand operand = operandOf(index);
    operand.neg = operand.abs = operand.sext = false;
    if (index != 0 || !takeDppModifiers())
      return wave_.read(operand, type);
    Register reg = wave_.registerOf(operand);
    if (32 * reg.count != std::max(widthOf(type), 32U) || !isVector(reg))
      wave_.malformed("DPP needs a vector register of the operand's size");
    unsigned low = std::exchange(reg.half, RegisterHalf::Whole) == RegisterHalf::High ? 16 : 0;
    DppSource selected = selectDppSource(wave_, instruction_, wave_.get(reg));
    enabled_ = selected.enabled;
    return extract(selected.value, low, widthOf(type));
  }

  bool takeDppModifiers() {
    bool any = instruction_.encoding == Encoding::Dpp;
    for (const Modifier& modifier : instruction_.modifiers)
      if (isDppModifier(modifier.name))
        any |= take(modifier.name) != nullptr;
    return any;
  }

  static bool namesHalf(const Operand& operand) {
    return operand.kind == Operand::Kind::Register && operand.reg.half != RegisterHalf::Whole;
  }

  /// Whether op_sel asks for a high half that the operand's own name does not already give.
  bool selectsHigh(const Operand& operand, size_t position) {
    bool high = flagOf("op_sel", position);
    if (high && namesHalf(operand) && operand.reg.half == RegisterHalf::Low)
      wave_.malformed("op_sel contradicts .l");
    return high && !namesHalf(operand);
  }

  Term readHalf(size_t index, OperandType type, size_t position) {
    return selectsHigh(operandOf(index), position) ? extract(readBare(index, pairOf(type)), 16, 16)
                                                   : readBare(index, type);
  }

  Term readSelected(size_t index, OperandType type) {
    unsigned width = widthOf(type);
    const Operand& operand = operandOf(index);
    std::optional<Field> field = index < std::min<size_t>(2, sources_.size()) && width <= 32
                                     ? selector(index == 0 ? "src0_sel" : "src1_sel")
                                     : std::nullopt;
    if (operand.sext && (formatOf(type) || (!field && instruction_.encoding != Encoding::Sdwa)))
      throw Unsupported("sext on " + instruction_.mnemonic);
    if (field && field->width < 32) {
      bool low = width == 16 && field->low + field->width <= 16;
      Term bits =
          extract(readBare(index, width == 16 && !low ? pairOf(type) : type), field->low, field->width);
      return operand.sext ? sext(bits, width) : zext(bits, width);
    }
    if (width == 16)
      return readHalf(index, type, index < sources_.size() ? index : resultPosition());
    refuseHighHalf(index);
    return readBare(index, type);
  }

  void refuseHighHalf(size_t position) {
    if (operation_.ownModifier != "op_sel" && flagOf("op_sel", position))
      throw Unsupported("op_sel on a whole operand of " + instruction_.mnemonic);
  }

  /// The last element of op_sel is the destination's.
  size_t resultPosition() const {
    const Modifier* modifier = instruction_.modifier("op_sel");
    return std::max(sources_.size(), modifier && !modifier->values.empty() ? modifier->values.size() - 1 : 0);
  }

  Term applySign(size_t index, Term bits, bool allowed) {
    const Operand& operand = operandOf(index);
    if ((operand.abs || operand.neg) && !allowed)
      throw Unsupported("neg or abs on an operand of " + instruction_.mnemonic);
    return withSign(bits, operand.abs, operand.neg);
  }

  /// The guides give an inline constant 16 bits, with zeros above. LLVM gives integers, and floats in integer
  /// operands, all 32.
  void noteWideConstant(const Operand& operand, OperandType element, bool upper) const {
    bool isFloat = operand.kind == Operand::Kind::Float;
    if (widthOf(element) != 16 || (!isFloat && operand.kind != Operand::Kind::Integer))
      return;
    std::optional<EncodedConstant> constant = encodeConstant(operand, pairOf(element), wave_.generation());
    if (constant && !constant->literal && constant->bits > 0xffff && (upper || isFloat))
      alu_.assume("packed-inline-constants");
  }

  /// One half of a VOP3P source.
  Term readElement(size_t index, OperandType element, bool high) {
    if (operandOf(index).sext)
      throw Unsupported("sext on " + instruction_.mnemonic);
    unsigned width = widthOf(element);
    bool upper = high ? flagOf("op_sel_hi", index, true) : flagOf("op_sel", index);
    // gfx1250 reads one word of a scalar source for both halves (CDNA 5 guide, 7.7.1).
    if (const Operand& operand = operandOf(index);
        element == F32 && (operand.kind != Operand::Kind::Register || !isVector(operand.reg)) &&
        isCdna5(wave_.target()))
      upper = false;
    noteWideConstant(operandOf(index), element, upper);
    Term bits = applySign(index, extract(readBare(index, pairOf(element)), upper ? width : 0, width), false);
    return withSign(bits, false, formatOf(element) && flagOf(high ? "neg_hi" : "neg_lo", index));
  }

  Term readMixed(size_t index) {
    if (!flagOf("op_sel_hi", index)) {
      take("op_sel"); // It has no effect on an f32 source.
      return applySign(index, readBare(index, F32), true);
    }
    if (operation_.has(MixesBFloats))
      return shl(zext(applySign(index, readHalf(index, BF16, index), true), 32), 16);
    Float half{applySign(index, readHalf(index, F16, index), true), Format::Half};
    return widenMixedSource(alu_, half).bits;
  }

  Term readDotSource(size_t index, OperandType type) {
    const Operand& operand = operandOf(index);
    if (type == PackedF16 || type == PackedBF16 || type == PackedB16) {
      // Later processors, and the accumulating forms, have rules of their own (RDNA 3 7.5.1).
      const bool isLikePacked =
          wave_.generation() < gfx11 && !wave_.target().has("gfx940-insts") && !operation_.has(Accumulates);
      if (!isLikePacked && (operand.kind == Operand::Kind::Float ||
                            (operand.kind == Operand::Kind::Integer && operand.integer != 0)))
        if (auto constant = encodeConstant(operand, type, wave_.generation()); constant && !constant->literal)
          throw Unsupported("inline constant in " + instruction_.mnemonic);
      OperandType element = type == PackedF16 ? F16 : type == PackedBF16 ? BF16 : B16;
      return concat(readElement(index, element, true), readElement(index, element, false));
    }
    Term bits = applySign(index, readSelected(index, type), formatOf(type).has_value());
    if (!formatOf(type))
      return bits;
    if (flagOf("neg_hi", index) && !flagOf("neg_lo", index))
      throw Unsupported("modifier neg_hi on the addend of " + instruction_.mnemonic);
    return withSign(bits, false, flagOf("neg_lo", index));
  }

  Terms readSources() {
    Terms values;
    for (auto [index, type] : llvm::enumerate(operation_.sources)) {
      if (operation_.has(Mixed))
        values.push_back(readMixed(index));
      else if (operation_.has(Dot))
        values.push_back(readDotSource(index, type));
      else
        values.push_back(
            applySign(index, readSelected(index, type), formatOf(type) || operation_.has(TakesSign)));
    }
    return values;
  }

  Term computeHalves() {
    Term halves[2];
    for (bool high : {false, true}) {
      Terms values;
      for (auto [index, type] : llvm::enumerate(operation_.sources))
        values.push_back(readElement(index, type, high));
      halves[size_t(high)] = compute(values);
    }
    return join(halves);
  }

  bool acceptsClamp() const {
    if (operation_.has(Saturates))
      return wave_.generation() >= gfx8;
    // On a float comparison or a conversion to an integer, it affects only exceptions.
    return formatOf(operation_.result) || (formatOf(operation_.sources[0]) &&
                                           operation_.result != PackedF16 && operation_.result != PackedBF16);
  }

  /// The power of two that omod multiplies by.
  int outputScale() {
    const Modifier* times = take("mul");
    const Modifier* over = times ? nullptr : take("div");
    if (!times && !over)
      return 0;
    const std::string& factor = (times ? times : over)->text;
    if (factor != "1" && factor != "2" && (over || factor != "4"))
      wave_.malformed("an output modifier is mul:2, mul:4 or div:2");
    return factor == "1" ? 0 : over ? -1 : factor == "2" ? 1 : 2;
  }

  Term compute(llvm::ArrayRef<Term> values) {
    std::optional<Format> format = formatOf(operation_.result);
    int scale = !format || operation_.has(Packed | Mixed | Dot) ? 0 : outputScale();
    if (scale != 0 && wave_.generation() >= gfx12)
      alu_.flushOutputs();
    Term bits = operation_.compute(alu_, values);
    if (!format) {
      if (!alu_.clamp || !operation_.has(Saturates) || wave_.generation() != gfx8)
        return bits;
      Alu wrapping = alu_;
      wrapping.clamp = false;
      return wave_.graph().doubt("gfx8-integer-clamp", bits, operation_.compute(wrapping, values));
    }
    Float result{bits, *format};
    // f32 transcendentals honour omod in any denormal mode.
    if (scale != 0)
      result =
          scaleOutput(operation_.has(Approximate) && operation_.result == F32 ? alu_.alwaysFlushing() : alu_,
                      result, scale);
    return (alu_.clamp ? clampOutput(alu_, result) : result).bits;
  }

  /// What a 16-bit result leaves in the high half of its register.
  Term highHalfAfter(const Register& reg) const {
    Graph& graph = wave_.graph();
    Term zero = graph.constant(16, 0);
    if (wave_.generation() < gfx9 || (wave_.generation() == gfx9 && !operation_.has(KeepsHalf | MayKeepHalf)))
      return zero;
    Term kept = extract(wave_.read(reg), 16, 16);
    bool disputed =
        operation_.has(MayKeepHalf) || (wave_.target().has("gfx90a-insts") && !operation_.has(Mixed));
    return wave_.generation() == gfx9 && disputed ? graph.doubt("gfx9-high-half", kept, zero) : kept;
  }

  Term placeSdwa(const Register& reg, Term result, Field field) {
    const Modifier* unused = take("dst_unused");
    std::string_view rest = unused ? std::string_view(unused->text) : "UNUSED_PRESERVE";
    Term bits = zext(result, field.width);
    if (rest == "UNUSED_PAD")
      return insert(wave_.graph().constant(32, 0), field.low, bits);
    if (rest == "UNUSED_SEXT")
      return shl(sext(bits, 32), field.low);
    if (rest != "UNUSED_PRESERVE")
      wave_.malformed("unknown dst_unused " + unused->text);
    return insert(wave_.read(reg), field.low, bits);
  }

  void writeResult(Term result) {
    const Operand& destination = instruction_.operands[0];
    Register reg = wave_.registerOf(destination);
    if (isVector(reg) != (operation_.unit == AluUnit::Vector))
      wave_.malformed(isVector(reg) ? "the result needs a scalar register"
                                    : "the result needs a vector register");
    if (!isVector(reg))
      return wave_.write(reg, zext(result, 32));
    std::optional<Field> field = result.width() <= 32 ? selector("dst_sel") : std::nullopt;
    if (field && (field->width < 32 || result.width() == 32)) {
      result = placeSdwa(reg, result, *field);
    } else if (result.width() != 16) {
      if (!operation_.has(Packed | Mixed | Dot))
        refuseHighHalf(resultPosition());
    } else if (field) {
      take("dst_unused"); // No bit is unused.
      result = concat(highHalfAfter(reg), result);
      if (wave_.generation() >= gfx10)
        result = wave_.graph().doubt("sdwa-high-half", result, zext(trunc(result, 16), 32));
    } else if (operation_.has(WritesHigh) ||
               (!operation_.has(Mixed) && selectsHigh(destination, resultPosition()))) {
      reg.half = RegisterHalf::High;
    } else if (!namesHalf(destination)) {
      result = concat(highHalfAfter(reg), result);
    }
    wave_.write(reg, result, enabled_);
  }

  void writeMask(Term mask) {
    if (flagDestination_ && isVector(wave_.registerOf(*flagDestination_)))
      wave_.malformed("a lane mask needs a scalar register");
    if (flagDestination_)
      wave_.write(*flagDestination_, mask);
    else if (!onlyWritesExec())
      wave_.setVcc(mask);
    if (operation_.has(WritesExec))
      wave_.setExec(mask);
  }

  Wave& wave_;
  const Instruction& instruction_;
  const AluOperation& operation_;
  Alu alu_;
  Term enabled_; ///< False where DPP keeps a lane from writing.
  llvm::SmallVector<bool, 8> used_;
  llvm::ArrayRef<Operand> sources_;
  const Operand* flagDestination_ = nullptr;
  const Operand* flagSource_ = nullptr;
};

} // namespace

void executeVector(Wave& wave, const Instruction& instruction, const AluOperation& operation) {
  VectorInstruction(wave, instruction, operation).run();
}

} // namespace wavecheck
