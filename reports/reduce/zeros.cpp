#include "reports/reduce/zeros.h"

#include "reports/causes/symptom.h"

namespace wavecheck {

std::optional<Replay> withoutZeros(const Trial& trial, const Result& fault) {
  if (symptomKind(fault) != "zero-sign" || fault.counterexample->place)
    return std::nullopt;
  // 0.375 as a half, a float and a double.
  static const std::map<unsigned, uint64_t> numbers = {
      {16, 0x3600}, {32, 0x3ec00000}, {64, 0x3fd8000000000000}};
  Result other = fault;
  for (auto& [name, lanes] : other.counterexample->witness.inputs)
    for (llvm::APInt& lane : lanes)
      if (const auto number = numbers.find(lane.getBitWidth());
          name.starts_with('%') && number != numbers.end() && lane.shl(1).isZero())
        lane |= number->second;
  Replay replay = trial.rerun(other);
  if (!failsAlike(fault, replay.result) || symptomKind(replay.result) != "value")
    return std::nullopt;
  return replay;
}

} // namespace wavecheck
