// Instructions that move values between lanes.

#include "codegen/target/cdna5.h"
#include "semantics/isa/families.h"
#include "semantics/isa/memory.h"
#include "semantics/state/cdna5_formulas.h"
#include "semantics/state/lanes.h"
#include "support/errors.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace wavecheck {
namespace {

using Operands = const std::vector<Operand>&;

/// An instruction with `count` operands and no modifiers.
Meaning plain(size_t count, void (*meaning)(Wave&, Operands)) {
  return [=](Wave& wave, const Instruction& instruction) {
    allowModifiers(instruction, {});
    expectOperands(wave, instruction, count);
    meaning(wave, instruction.operands);
  };
}

Term laneIndex(const Wave& wave, const Operand& operand) {
  Term index = wave.read(operand);
  if (index.perLane())
    wave.malformed("a lane is selected by a scalar");
  return index & (wave.graph().waveSize() - 1);
}

void readFirstActive(Wave& wave, Operands operands) {
  // With any lane active, the lane that is read is an active one.
  Term ofActive = readFirstLane(wave.read(operands[1]), wave.exec());
  Term ofFirst = readLane(wave.get(operands[1]), wave.graph().constant(32, 0));
  wave.write(operands[0], ite(eq(wave.exec(), 0), ofFirst, ofActive));
}

void readChosenLane(Wave& wave, Operands operands) {
  wave.write(operands[0], readLane(wave.get(operands[1]), laneIndex(wave, operands[2])));
}

void writeChosenLane(Wave& wave, Operands operands) {
  Term chosen = eq(laneId(wave.graph()), laneIndex(wave, operands[2]));
  wave.set(wave.registerOf(operands[0]), ite(chosen, wave.read(operands[1]), wave.get(operands[0])));
}

void swapHalves(Wave& wave, Operands operands) {
  // In wave32 it "does nothing", which may or may not include the copy.
  wave.write(operands[0],
             wave.graph().waveSize() == 64
                 ? fetchOtherHalf(wave.get(operands[1]))
                 : wave.graph().doubt("permlane64-wave32", wave.read(operands[1]), wave.read(operands[0])));
}

Meaning permuteRow(bool otherRow, bool variable) {
  return [=](Wave& wave, const Instruction& instruction) {
    allowModifiers(instruction, {"op_sel"});
    expectOperands(wave, instruction, variable ? 3 : 4);
    Operands operands = instruction.operands;
    const Modifier* flags = instruction.modifier("op_sel");
    const auto flag = [&](size_t index) {
      return flags && index < flags->values.size() && flags->values[index];
    };
    Term selector =
        variable ? wave.read(operands[2]) : rowSelector(wave.read(operands[2]), wave.read(operands[3]));
    Term source = flag(0) ? wave.get(operands[1]) : wave.read(operands[1]);
    const Fetched fetched = fetchInRow(source, wave.exec(), selector, otherRow, {flag(0), flag(1)});
    wave.write(wave.registerOf(operands[0]), fetched.value, fetched.writes);
  };
}

Meaning swapRuns(unsigned span) {
  return [=](Wave& wave, const Instruction& instruction) {
    allowModifiers(instruction, {"fi", "bound_ctrl"});
    expectOperands(wave, instruction, 2);
    const Register first = wave.registerOf(instruction.operands[0]),
                   second = wave.registerOf(instruction.operands[1]);
    if (first == second)
      throw Unsupported(instruction.mnemonic + " of a register with itself");
    wave.effects().assume("swaps-heed-exec");
    const FetchRule rule{numberOf(wave, instruction, "fi") != 0 || isCdna5(wave.target()),
                         instruction.modifier("bound_ctrl") != nullptr};
    const auto fetch = [&](const Register& other) {
      return fetchSwapped(rule.fetchInactive ? wave.get(other) : wave.read(other), wave.exec(), span,
                          other == second, rule);
    };
    const Fetched intoFirst = fetch(second), intoSecond = fetch(first);
    wave.write(first, intoFirst.value, intoFirst.writes);
    wave.write(second, intoSecond.value, intoSecond.writes);
  };
}

template <LanePattern Pattern>
void permuteInGroup(Wave& wave, Operands operands) {
  const Term amount = wave.read(operands[2]), width = wave.read(operands[3]);
  if (amount.perLane() || width.perLane())
    wave.malformed("lanes are selected by scalars");
  wave.write(operands[0],
             ite(isGroupWidth(width), readLane(wave.get(operands[1]), laneInGroup(Pattern, amount, width)),
                 wave.graph().junk(32, Scope::Lane)));
}

/// The encoding of `swizzle(MODE, ...)`.
std::optional<unsigned> encodeSwizzle(llvm::StringRef text) {
  if (!text.consume_front("swizzle(") || !text.consume_back(")"))
    return std::nullopt;
  llvm::SmallVector<llvm::StringRef> fields;
  text.split(fields, ',');
  const llvm::StringRef mode = fields[0].trim();
  const auto bitMasks = [](unsigned keep, unsigned set, unsigned flip) {
    return keep | set << 5 | flip << 10;
  };
  if (mode == "BITMASK_PERM" && fields.size() == 2) {
    unsigned pattern = 0;
    for (const char action : fields[1].trim(" \""))
      pattern = pattern << 1 | bitMasks(action == 'p' || action == 'i', action == '1', action == 'i');
    return pattern;
  }
  std::array<unsigned, 4> n{};
  for (size_t i = 1; i < fields.size(); ++i)
    if (i > n.size() || fields[i].trim().getAsInteger(0, n[i - 1]))
      return std::nullopt;
  const std::pair<llvm::StringRef, unsigned> encodings[] = {
      {"QUAD_PERM", 0x8000 | n[0] | n[1] << 2 | n[2] << 4 | n[3] << 6},
      {"BROADCAST", bitMasks(32 - n[0], n[1], 0)},
      {"SWAP", bitMasks(31, 0, n[0])},
      {"REVERSE", bitMasks(31, 0, n[0] - 1)},
      {"FFT", 0xe000 | n[0]},
      {"ROTATE", 0xc000 | n[0] << 10 | n[1] << 5},
  };
  for (const auto& [name, pattern] : encodings)
    if (name == mode)
      return pattern;
  return std::nullopt;
}

void swizzleLanes(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {"offset"});
  expectOperands(wave, instruction, 2);
  const Modifier* offset = instruction.modifier("offset");
  const std::optional<unsigned> named = offset ? encodeSwizzle(offset->text) : std::nullopt;
  const unsigned pattern = named ? *named : numberOf(wave, instruction, "offset");
  if (pattern >= 0xc000 && wave.generation() < gfx9)
    throw Unsupported("rotating or FFT swizzle before GFX9");
  wave.write(instruction.operands[0], swizzle(wave.read(instruction.operands[1]), wave.exec(), pattern));
}

Meaning permute(Term (*move)(Term value, Term exec, Term address, unsigned span)) {
  return [=](Wave& wave, const Instruction& instruction) {
    allowModifiers(instruction, {"offset"});
    expectOperands(wave, instruction, 3);
    Operands operands = instruction.operands;
    const bool halves = wave.generation() == gfx10 || wave.generation() == gfx11;
    Term address = wave.read(operands[1]) + numberOf(wave, instruction, "offset");
    wave.write(operands[0],
               move(wave.read(operands[2]), wave.exec(), address, halves ? 32 : wave.graph().waveSize()));
  };
}

void pullFromAnyLane(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {"offset"});
  expectOperands(wave, instruction, 3);
  Operands operands = instruction.operands;
  const Term address = wave.read(operands[1]) + numberOf(wave, instruction, "offset");
  wave.write(operands[0], readLane(wave.get(operands[2]), lshr(address, 2)));
}

} // namespace

void addCrossLaneInstructions(InstructionTable& table) {
  table.beginFamily("Across lanes");
  table.add("v_readfirstlane_b32", plain(2, readFirstActive));
  table.add("v_readlane_b32", plain(3, readChosenLane));
  table.add("v_writelane_b32", plain(3, writeChosenLane));
  table.add("v_permlane16_b32", permuteRow(false, false)).since(gfx10);
  table.add("v_permlanex16_b32", permuteRow(true, false)).since(gfx10);
  table.add("v_permlane16_var_b32", permuteRow(false, true)).since(gfx12);
  table.add("v_permlanex16_var_b32", permuteRow(true, true)).since(gfx12);
  table.add("v_permlane64_b32", plain(2, swapHalves)).since(gfx11);
  table.add("v_permlane16_swap_b32", swapRuns(16)).needs("gfx950-insts").alsoOnCdna5();
  table.add("v_permlane32_swap_b32", swapRuns(32)).needs("gfx950-insts");
  table.add("v_permlane_bcast_b32", plain(4, permuteInGroup<LanePattern::Broadcast>)).needs("gfx1250-insts");
  table.add("v_permlane_up_b32", plain(4, permuteInGroup<LanePattern::Up>)).needs("gfx1250-insts");
  table.add("v_permlane_down_b32", plain(4, permuteInGroup<LanePattern::Down>)).needs("gfx1250-insts");
  table.add("v_permlane_xor_b32", plain(4, permuteInGroup<LanePattern::Xor>)).needs("gfx1250-insts");
  table.add("ds_swizzle_b32", swizzleLanes);
  table.add("ds_bpermute_b32", permute(pullFromLane)).since(gfx8);
  table.add("ds_bpermute_fi_b32", pullFromAnyLane).since(gfx12);
  table.add("ds_permute_b32", permute(pushToLane)).since(gfx8);
}

} // namespace wavecheck
