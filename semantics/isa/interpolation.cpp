// Instructions that read and weigh a pixel shader's attributes. See semantics/state/interpolation.h.

#include "semantics/state/interpolation.h"
#include "semantics/isa/alu_operation.h"
#include "semantics/isa/families.h"
#include "semantics/state/integer_formulas.h"
#include "support/errors.h"

#include <llvm/ADT/StringSwitch.h>

namespace wavecheck {
namespace {

using enum OperandType;
using enum Parameter;
using Sources = llvm::ArrayRef<Term>;

/// From an operand such as `attr2.y`.
PixelAttribute attributeOf(const Wave& wave, const Operand& operand) {
  llvm::StringRef name = operand.name;
  uint64_t number = 0;
  if (!name.consume_front("attr") || name.consumeInteger(10, number) || !name.consume_front(".") ||
      name.size() != 1)
    wave.malformed("expected an attribute, such as attr0.x");
  return {wave.effects(), wave.m0(), number, llvm::StringRef("xyzw").find(name[0])};
}

void moveParameter(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {});
  expectOperands(wave, instruction, 3);
  const auto number = llvm::StringSwitch<unsigned>(instruction.operands[1].name)
                          .Case("p10", 0)
                          .Case("p20", 1)
                          .Case("p0", 2)
                          .Default(3);
  wave.write(instruction.operands[0], attributeOf(wave, instruction.operands[2])[parameterNumbered(number)]);
}

/// Gives a step its parameters: whole words, or the halves that `high` selects.
struct StepInputs {
  PixelAttribute attribute;
  bool ofHalves;
  bool high;

  Float from(Term word) const { return ofHalves ? halfOf(word, high) : Float{word}; }
  Float operator[](Parameter which) const { return from(attribute[which]); }
};
using Step = Float (*)(const FloatUnit&, const StepInputs&, Sources);

Float firstStep(const FloatUnit& unit, const StepInputs& in, Sources s) {
  return interpolate(unit, in[P10], {s[0]}, s.size() == 1 ? in[P0] : in.from(s[1]), Format::Single);
}

Float secondStep(const FloatUnit& unit, const StepInputs& in, Sources s) {
  return interpolate(unit, in[P20], {s[0]}, {s[1]}, in.ofHalves ? Format::Half : Format::Single);
}

/// Before GFX11: `result, weight, attribute [, addend]`. Without its attribute, it is an ALU instruction.
Meaning fromLds(Step step, bool ofHalves, const AluOperation& shape) {
  return [=](Wave& wave, const Instruction& instruction) {
    allowModifiers(instruction, {"clamp", "mul", "div", ofHalves ? "high" : "clamp"});
    expectOperands(wave, instruction, shape.sources.size() + (shape.has(Accumulates) ? 1 : 2));
    const StepInputs inputs{attributeOf(wave, instruction.operands[2]), ofHalves,
                            instruction.modifier("high") != nullptr};
    // See V_INTERP_P1_F32 in the Vega guide.
    if (step == firstStep && !ofHalves && wave.target().has("ldsbankcount16") &&
        instruction.operands[1].kind == Operand::Kind::Register &&
        wave.registerOf(instruction.operands[0]) == instruction.operands[1].reg)
      wave.effects().faultIf(wave.guard() & wave.active(),
                             "with 16 banks of LDS, v_interp_p1_f32 overwrites its own weight");
    Instruction plain = instruction;
    plain.operands.erase(plain.operands.begin() + 2);
    std::erase_if(plain.modifiers, [](const Modifier& modifier) { return modifier.name == "high"; });
    AluOperation operation = shape;
    operation.compute = [&](Alu& alu, Sources sources) {
      // Both steps on halves round as MODE says for f16.
      const Term mode = ofHalves ? insert(alu.mode(), 0, extract(alu.mode(), 2, 2)) : alu.mode();
      return step({mode, alu.generation()}, inputs, sources).bits;
    };
    executeVector(wave, plain, operation);
  };
}

/// The lanes of the quads that have an active lane.
Term inActiveQuad(const Wave& wave) {
  // Code that has just turned on whole quads then gives the same term as code that has not.
  const Term exec = wave.exec();
  return laneBit(exec == wholeQuads(wave.launch().exec) ? exec : wholeQuads(exec));
}

void writeQuads(Wave& wave, const Operand& destination, Term value) {
  const Register& reg = wave.registerOf(destination);
  wave.set(reg, ite(inActiveQuad(wave), value, wave.get(destination)));
}

void loadParameters(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {"wait_vdst", "wait_va_vdst", "wait_vm_vsrc"});
  expectOperands(wave, instruction, 2);
  writeQuads(wave, instruction.operands[0], attributeOf(wave, instruction.operands[1]).acrossQuad());
}

void loadDirectly(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {"wait_vdst", "wait_va_vdst", "wait_vm_vsrc"});
  expectOperands(wave, instruction, 1);
  writeQuads(wave, instruction.operands[0],
             loadDirect(wave.effects(), wave.guard() & inActiveQuad(wave), wave.m0()));
}

/// Whether operand `index` is the high half of its register. op_sel lists the result last.
bool isHigh(const Instruction& instruction, size_t index) {
  const Modifier* selectors = instruction.modifier("op_sel");
  const size_t position = (index + 3) % 4;
  return instruction.operands[index].reg.half == RegisterHalf::High ||
         (selectors && position < selectors->values.size() && selectors->values[position] != 0);
}

Float sourceOf(const Wave& wave, const Instruction& instruction, size_t index, bool isHalf,
               std::optional<Parameter> lane) {
  Operand operand = instruction.operands[index];
  const bool negated = std::exchange(operand.neg, false);
  Register reg = wave.registerOf(operand);
  if (!isVector(reg) || reg.count != 1 || (!isHalf && isHigh(instruction, index)))
    wave.malformed("a source is one vector register, or for 16 bits half of one");
  reg.half = RegisterHalf::Whole;
  const Term word = lane ? fromQuad(given(inActiveQuad(wave), wave.get(reg)), *lane) : wave.read(reg);
  const Float value = isHalf ? halfOf(word, isHigh(instruction, index)) : Float{word};
  return negated ? fneg(value) : value;
}

/// From GFX11: `result, parameters, weight, addend`. Parameters come from the quad's lanes, active or not.
Meaning fromRegisters(Parameter which, bool ofHalves, bool truncates) {
  return [=](Wave& wave, const Instruction& instruction) {
    allowModifiers(instruction, {"wait_exp", "clamp", ofHalves ? "op_sel" : "clamp"});
    expectOperands(wave, instruction, 4);
    const FloatUnit unit(wave.mode(), wave.generation());
    const bool isFirst = which == P10, narrows = ofHalves && !isFirst;
    const Float parameter = sourceOf(wave, instruction, 1, ofHalves, which);
    const Float weight = sourceOf(wave, instruction, 2, false, {});
    const Float addend =
        sourceOf(wave, instruction, 3, ofHalves && isFirst, isFirst ? std::optional(P0) : std::nullopt);
    const Float result = interpolate(truncates ? towardZero(unit) : unit, parameter, weight, addend,
                                     narrows ? Format::Half : Format::Single);
    Register reg = wave.registerOf(instruction.operands[0]);
    if (narrows || isHigh(instruction, 0))
      reg.half = isHigh(instruction, 0) ? RegisterHalf::High : RegisterHalf::Low;
    wave.write(reg, (instruction.modifier("clamp") ? clampOutput(unit, result) : result).bits);
  };
}

} // namespace

void addInterpolation(InstructionTable& table) {
  table.beginFamily("Interpolation");
  const auto shape = [](OperandType result, std::vector<OperandType> sources, AluTrait traits = Plain) {
    return AluOperation{.result = result, .sources = std::move(sources), .traits = traits};
  };
  table.add("v_interp_mov_f32", moveParameter).until(gfx10);
  table.add("v_interp_p1_f32", fromLds(firstStep, false, shape(F32, {F32}))).until(gfx10);
  table.add("v_interp_p2_f32", fromLds(secondStep, false, shape(F32, {F32, F32}, Accumulates))).until(gfx10);
  table.add("v_interp_p1ll_f16", fromLds(firstStep, true, shape(F32, {F32}))).only(gfx8, gfx10);
  table.add("v_interp_p1lv_f16", fromLds(firstStep, true, shape(F32, {F32, B32}))).only(gfx8, gfx10);
  table.add("v_interp_p2_f16", fromLds(secondStep, true, shape(F16, {F32, F32}, KeepsHalf)))
      .only(gfx8, gfx10);
  table.add("v_interp_p2_legacy_f16", fromLds(secondStep, true, shape(F16, {F32, F32}))).only(gfx9, gfx9);

  table.add("lds_param_load", loadParameters).since(gfx11).renamed(gfx12, "ds_param_load");
  table.add("lds_direct_load", loadDirectly).since(gfx11).renamed(gfx12, "ds_direct_load");
  for (const auto& [step, which] : {std::pair("v_interp_p10", P10), std::pair("v_interp_p2", P20)}) {
    table.add(step + std::string("_f32"), fromRegisters(which, false, false)).since(gfx11);
    table.add(step + std::string("_f16_f32"), fromRegisters(which, true, false)).since(gfx11);
    table.add(step + std::string("_rtz_f16_f32"), fromRegisters(which, true, true)).since(gfx11);
  }
}

} // namespace wavecheck
