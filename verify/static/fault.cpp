#include "verify/static/fault.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck {

Place placeOf(const Instruction& instruction) { return {instruction.text, instruction.line}; }

std::string cite(const Place& place) {
  if (place.line == 0)
    return place.instruction;
  return "`" + place.instruction + "` (line " + std::to_string(place.line) + ")";
}

void StaticReport::assume(std::string id) {
  if (!llvm::is_contained(assumes, id))
    assumes.push_back(std::move(id));
}

Result StaticReport::result() const {
  auto worst = llvm::max_element(
      faults, [](const StaticFault& a, const StaticFault& b) { return a.verdict < b.verdict; });
  if (worst != faults.end() && (!refusal || worst->verdict > refusal->verdict))
    return {.verdict = worst->verdict, .method = worst->check, .reason = describe(*worst)};
  return refusal.value_or(Result{.verdict = Verdict::Proved, .method = "lint", .assumes = assumes});
}

std::string describe(const StaticFault& fault) {
  // Stored findings know a missing wait by these words.
  bool isWait = fault.check == "waits";
  return (isWait ? "missing wait" : fault.rule) + ": " + fault.message +
         (isWait || fault.source.empty() ? "" : " (" + fault.source + ")") +
         (fault.fix.empty() ? "" : "; it needs " + fault.fix) +
         (fault.callee.empty() ? "" : ", in the callee " + fault.callee);
}

std::string brokenRule(const Result& result) {
  if (result.verdict != Verdict::Miscompile ||
      !llvm::is_contained({"waits", "hazards", "memory-model", "launch"}, result.method))
    return "";
  return result.reason.substr(0, result.reason.find(':'));
}

std::string ruleThatNamesBug(const Result& result) {
  return result.method == "waits" ? "" : brokenRule(result);
}

} // namespace wavecheck
