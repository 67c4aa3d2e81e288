#include "semantics/isa/dpp.h"

#include "semantics/isa/memory.h"
#include "semantics/state/lanes.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck {
namespace {

/// A control's encoding is `base` plus its number, which is from `least` to `most`.
struct Control {
  std::string_view name;
  unsigned base;
  int64_t least = 0;
  int64_t most = 0;
};

constexpr Control controls[] = {
    {"row_shl", 0x100, 1, 15},      {"row_shr", 0x110, 1, 15},    {"row_ror", 0x120, 1, 15},
    {"wave_shl", 0x12f, 1, 1},      {"wave_rol", 0x133, 1, 1},    {"wave_shr", 0x137, 1, 1},
    {"wave_ror", 0x13b, 1, 1},      {"row_mirror", 0x140},        {"row_half_mirror", 0x141},
    {"row_bcast", 0x133, 15, 15},   {"row_bcast", 0x124, 31, 31}, {"row_share", 0x150, 0, 15},
    {"row_newbcast", 0x150, 0, 15}, {"row_xmask", 0x160, 0, 15},
};

constexpr std::string_view otherModifiers[] = {"quad_perm", "dpp8",       "row_mask",
                                               "bank_mask", "bound_ctrl", "fi"};

unsigned packSelectors(const Wave& wave, const Modifier& modifier, unsigned bits) {
  if (modifier.values.size() != 1U << bits)
    wave.malformed(modifier.name + " takes " + std::to_string(1U << bits) + " lanes");
  unsigned packed = 0;
  for (const int64_t lane : llvm::reverse(modifier.values)) {
    if (lane < 0 || lane >= 1 << bits)
      wave.malformed(modifier.name + " names a lane outside its group");
    packed = packed << bits | lane;
  }
  return packed;
}

unsigned controlOf(const Wave& wave, const Instruction& instruction) {
  if (const Modifier* quad = instruction.modifier("quad_perm"))
    return packSelectors(wave, *quad, 2);
  for (const Control& control : controls)
    if (instruction.modifier(control.name)) {
      const int64_t number = control.most == 0 ? 0 : numberOf(wave, instruction, control.name);
      if (number >= control.least && number <= control.most)
        return control.base + number;
    }
  wave.malformed("expected a valid DPP control");
}

} // namespace

bool isDppModifier(std::string_view name) {
  return llvm::is_contained(otherModifiers, name) ||
         llvm::any_of(controls, [&](const Control& control) { return control.name == name; });
}

DppSource selectDppSource(Wave& wave, const Instruction& instruction, Term source) {
  const bool fetchInactive = numberOf(wave, instruction, "fi") != 0;
  if (const Modifier* eight = instruction.modifier("dpp8"))
    return {fetchDpp8(source, wave.exec(), packSelectors(wave, *eight, 3), fetchInactive),
            wave.graph().boolean(true)};
  const auto mask = [&](std::string_view name) {
    return instruction.modifier(name) ? unsigned(numberOf(wave, instruction, name)) : 0xf;
  };
  // `bound_ctrl:0` is the old spelling of `bound_ctrl:1`.
  const FetchRule rule{fetchInactive, instruction.modifier("bound_ctrl") != nullptr};
  const Fetched fetched = fetchDpp(fetchInactive ? source : given(wave.active(), source), wave.exec(),
                                   {controlOf(wave, instruction), mask("row_mask"), mask("bank_mask"), rule});
  return {fetched.value, fetched.writes};
}

} // namespace wavecheck
