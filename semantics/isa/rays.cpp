// Ray tracing: tests against a node of a bounding volume hierarchy, and the stack of nodes in LDS. See
// fixed_function.h.

#include "semantics/isa/families.h"
#include "semantics/isa/memory.h"
#include "semantics/state/fixed_function.h"
#include "support/errors.h"

namespace wavecheck {
namespace {

constexpr unsigned wordsInVector = 3;

std::vector<Register> wordsOf(const Wave& wave, const Operand& operand) {
  std::vector<Register> words;
  for (const Register& reg :
       operand.kind == Operand::Kind::List ? operand.registers : std::vector{wave.registerOf(operand)})
    for (unsigned word = 0; word < reg.count; ++word)
      words.push_back({reg.file, reg.index + word});
  return words;
}

Term readWords(const Wave& wave, llvm::ArrayRef<Register> registers) {
  std::vector<Term> words;
  for (const Register& reg : registers)
    words.push_back(wave.read(reg));
  return join(words);
}

/// A 16-bit direction and its inverse, one after the other. So GFX10 has them; GFX11 pairs their components
/// (RDNA 2 8.2.10; RDNA 3 10.9.1).
Term directionsIn(const Wave& wave, Term words, bool isList) {
  if (wave.generation() < gfx11)
    return words;
  std::vector<Term> halves;
  for (const unsigned low : {0, 16})
    for (unsigned axis = 0; axis < wordsInVector; ++axis)
      halves.push_back(extract(words, 32 * axis + low, 16));
  return wave.generation() == gfx11 && isList ? join(halves)
                                              : wave.graph().doubt("ray-halves-paired", join(halves), words);
}

UnitRequest requestOf(const Wave& wave, std::string_view operation) {
  return {wave.effects(), wave.guard() & wave.active(), operation};
}

/// `result, address, descriptor`. The address is the node, the ray's extent, origin and direction, and the
/// inverse of that.
template <unsigned nodeWords>
void intersect(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {"a16"});
  expectOperands(wave, instruction, 3);
  const bool a16 = instruction.modifier("a16") != nullptr;
  const unsigned before = nodeWords + 1 + wordsInVector, after = a16 ? wordsInVector : 2 * wordsInVector;
  const std::vector<Register> words = wordsOf(wave, instruction.operands[1]);
  if (words.size() < before + after)
    wave.malformed("a ray takes " + std::to_string(before + after) + " registers");
  const Term directions = readWords(wave, llvm::ArrayRef(words).slice(before, after));
  const UnitRequest request =
      requestOf(wave, "ray")
          .with(nodeWords << 1 | unsigned(a16))
          .with(readWords(wave, llvm::ArrayRef(words).take_front(before)))
          .with(a16 ? directionsIn(wave, directions, instruction.operands[1].kind == Operand::Kind::List)
                    : directions)
          .with(wave.read(instruction.operands[2], OperandType::B128));
  wave.write(instruction.operands[0], request.readWords(0, 4));
}

/// The address is a base, the extent, an instance mask, the origin, the direction and each node's offset. The
/// origin and the direction are written back (RDNA 4 10.9.1).
template <unsigned nodes>
void intersectInstances(Wave& wave, const Instruction& instruction) {
  constexpr unsigned origin = 4, resultWords = 10;
  allowModifiers(instruction, {});
  expectOperands(wave, instruction, 3);
  const std::vector<Register> words = wordsOf(wave, instruction.operands[1]);
  if (words.size() != origin + 2 * wordsInVector + nodes)
    wave.malformed("the ray has the wrong number of registers");
  const UnitRequest request = requestOf(wave, "ray in instances")
                                  .with(nodes)
                                  .with(readWords(wave, llvm::ArrayRef(words).take_front(origin - 1)))
                                  .with(wave.read(words[origin - 1]) & 0xff)
                                  .with(readWords(wave, llvm::ArrayRef(words).drop_front(origin)))
                                  .with(wave.read(instruction.operands[2], OperandType::B128));
  wave.write(instruction.operands[0], request.readWords(0, resultWords));
  for (unsigned word = 0; word < 2 * wordsInVector; ++word)
    wave.write(words[origin + word], request.read(resultWords + word, 32));
}

/// `popped, the stack's state, the last node visited, the nodes to push`. The state is written back.
template <unsigned pushed, unsigned popped>
void pushAndPop(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {"offset"});
  expectOperands(wave, instruction, 4);
  const std::vector<Operand>& operands = instruction.operands;
  if (wave.registerOf(operands[3]).count != pushed)
    wave.malformed("it pushes " + std::to_string(pushed) + " registers");
  const Term answer = requestOf(wave, "ray stack")
                          .with(wave.read(operands[1]))
                          .with(wave.read(operands[2]))
                          .with(wave.read(wave.registerOf(operands[3])))
                          .with(numberOf(wave, instruction, "offset"))
                          .exchange(popped + 1);
  wave.write(operands[0], trunc(answer, 32 * popped));
  wave.write(operands[1], extract(answer, 32 * popped, 32));
}

} // namespace

void addRayInstructions(InstructionTable& table) {
  table.beginFamily("Ray tracing (operands only)");
  table.add("image_bvh_intersect_ray", intersect<1>).since(gfx10);
  table.add("image_bvh64_intersect_ray", intersect<2>).since(gfx10);
  table.add("image_bvh8_intersect_ray", intersectInstances<1>).since(gfx12);
  table.add("image_bvh_dual_intersect_ray", intersectInstances<2>).since(gfx12);
  table.add("ds_bvh_stack_rtn_b32", pushAndPop<4, 1>)
      .since(gfx11)
      .renamed(gfx12, "ds_bvh_stack_push4_pop1_rtn_b32");
  table.add("ds_bvh_stack_push8_pop1_rtn_b32", pushAndPop<8, 1>).since(gfx12);
  table.add("ds_bvh_stack_push8_pop2_rtn_b64", pushAndPop<8, 2>).since(gfx12);
}

} // namespace wavecheck
