#include "superopt/search/recipe.h"

namespace wavecheck::superopt {
namespace {

constexpr unsigned firstValueVgpr = 16;
constexpr unsigned firstValueSgpr = 32;
constexpr unsigned firstMaskTemporary = 16;

Register standIn(Kind kind, unsigned vector, unsigned scalar, size_t words) {
  return registerAt(kind == Kind::Vector ? vector : firstScalar + scalar, words);
}

bool resultIsInVcc(const Slice& slice) {
  return slice.goal().kind == Kind::Mask && slice.goal().home == vccLocation;
}

} // namespace

Register resultStandIn(const Slice& slice) {
  const Slice::Goal& goal = slice.goal();
  return resultIsInVcc(slice) ? registerAt(vccLocation, goal.writers.size())
                              : standIn(goal.kind, 0, 0, goal.writers.size());
}

Register valueStandIn(const Slice& slice, size_t index) {
  const Slice::Value& value = slice.values()[index];
  return standIn(value.kind, firstValueVgpr + 2 * index, firstValueSgpr + 2 * index, value.homes.size());
}

/// The first mask is VCC where that is free, since only it allows the short encodings.
Register temporaryStandIn(const Slice& slice, Kind kind, unsigned index) {
  if (kind != Kind::Mask)
    return standIn(kind, 2 + index, 2 + index, 1);
  const bool takesVcc = index == 0 && !resultIsInVcc(slice);
  return registerAt(takesVcc ? vccLocation : firstScalar + firstMaskTemporary + 2 * index,
                    slice.machine().maskWords());
}

Term resultOf(const Slice& slice, const Recipe& recipe) {
  Wave wave = slice.sandbox().wave();
  const Slice::Goal& goal = slice.goal();
  for (auto [index, value] : llvm::enumerate(slice.values())) {
    if ((recipe.used >> index & 1) == 0)
      continue;
    if (recipe.instructions.empty())
      return value.term;
    wave.set(valueStandIn(slice, index), value.kind == Kind::Mask ? ballot(value.term) : value.term);
    // An accumulating instruction finds a source there.
    if (slice.isAtHome(value) && value.kind != Kind::Mask)
      wave.set(resultStandIn(slice), value.term);
  }
  Term before = wave.get(resultStandIn(slice));
  try {
    for (const std::string& instruction : recipe.instructions)
      execute(wave, readInstruction(instruction));
  } catch (const std::runtime_error&) {
    return {}; // The assembler takes operands that the model does not.
  }
  Term after = wave.get(resultStandIn(slice));
  for (unsigned half : {0, 1})
    if ((goal.kept & halfBits[half]) != 0 && extract(after, 16 * half, 16) != extract(before, 16 * half, 16))
      return {};
  Term result = goal.kind == Kind::Mask ? laneBit(after) : after;
  return dependsOn(slice.observable(result), Role::Doubt) ? Term() : result;
}

} // namespace wavecheck::superopt
