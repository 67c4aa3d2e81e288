#include "verify/driver/mir_check.h"

#include "codegen/mir/mir_interface.h"
#include "semantics/mir/function_info.h"
#include "support/errors.h"
#include "verify/comparisons/mir_memory.h"
#include "verify/comparisons/mir_pairing.h"
#include "verify/comparisons/target_mir_comparison.h"
#include "verify/core/comparison.h"

#include <llvm/ADT/StringRef.h>

namespace wavecheck {
namespace {

/// Each side has its own values for what is left unspecified. A difference counts only if it stays when those
/// are all zero, and when they are all ones.
bool restsOnUnspecifiedBits(Comparison& comparison, const Counterexample& found) {
  for (const bool ones : {false, true}) {
    Witness witness = found.witness;
    for (auto& [name, lanes] : witness.inputs)
      if (name.starts_with("junk") || name.starts_with("undef "))
        lanes = {ones ? llvm::APInt::getAllOnes(lanes[0].getBitWidth())
                      : llvm::APInt::getZero(lanes[0].getBitWidth())};
    if (witness.inputs == found.witness.inputs)
      continue;
    const Result again = replay(comparison, witness).result;
    if (again.verdict != Verdict::Miscompile || again.counterexample->expected.hex != found.expected.hex)
      return true;
  }
  return false;
}

/// What the source may do otherwise on the input of a miscompile, so that it need be none; or nothing.
std::string freedomUsedBy(const Result& result, Comparison& comparison, const MirSubject& subject) {
  Graph graph(subject.target.waveSize);
  const Replay shown =
      replay(*compareTargetMir(graph, subject, MirScrutiny::ShowingFreedoms), result.counterexample->witness);
  if (shown.result.verdict != Verdict::Miscompile)
    return "a value that the input leaves undefined";
  if (llvm::any_of(shown.sourceTrace, [](const TraceLine& line) { return line.name == untrueFlagsNote; }))
    return "an instruction's flags";
  if (hasUndeclaredOverlap(shown.sourceTrace) || llvm::StringRef(result.reason).contains("aligned"))
    return "what memory operands promise";
  return restsOnUnspecifiedBits(comparison, *result.counterexample) ? "unspecified bits" : "";
}

Result restingOn(const std::string& freedom, Result result) {
  if (!freedom.empty()) {
    result.verdict = Verdict::Inconclusive;
    result.reason = "the difference may rest on " + freedom;
  }
  return result;
}

Result checkValues(const MirSubject& subject, CheckOptions options) {
  Graph graph(subject.target.waveSize);
  const std::unique_ptr<Comparison> comparison = compareTargetMir(graph, subject, MirScrutiny::Plain);
  Result result = decide(*comparison, options);
  if (result.verdict != Verdict::Miscompile || !result.counterexample)
    return result;
  if (const std::string freedom = hiddenFreedomOf(subject.before, subject.after); !freedom.empty())
    return restingOn(freedom, std::move(result));
  if (markersAreGuessed(subject.before, subject.after))
    return restingOn("which S_NOP or inline assembly became which", std::move(result));

  // Another input may show the difference without the freedom that this one uses.
  constexpr unsigned mostWitnesses = 6;
  std::string freedom = freedomUsedBy(result, *comparison, subject);
  options.prove = false;
  options.seconds /= mostWitnesses;
  for (unsigned tried = 1; tried < mostWitnesses && !freedom.empty(); ++tried) {
    ++options.seed;
    Result other = decide(*comparison, options);
    if (other.verdict != Verdict::Miscompile || !other.counterexample)
      break;
    freedom = freedomUsedBy(other, *comparison, subject);
    result = std::move(other);
  }
  return restingOn(freedom, std::move(result));
}

Result checkTargetMir(const MirSubject& subject, const CheckOptions& options) {
  Graph graph(subject.target.waveSize);
  Result result = decide(*compareTargetMir(graph, subject, MirScrutiny::WithExtras), options);
  if (!result.counterexample)
    return result;
  if (Result plain = checkValues(subject, options); plain.verdict > Verdict::Tested)
    return plain;
  if (result.verdict != Verdict::Miscompile)
    return result;
  return restingOn(ordersAccesses(subject.before) ? "a fence that moved, or a register that nothing reads"
                                                  : "a register that nothing reads",
                   std::move(result));
}

} // namespace

Result checkMirFunction(const MirSubject& subject, const CheckOptions& options) {
  try {
    requireSameMode(subject);
    if (stageOf(subject.before) != MirStage::Generic)
      return withLostOrdering(subject, checkTargetMir(subject, options));
    Graph graph(subject.target.waveSize);
    return withLostOrdering(subject, decide(*compareMir(graph, subject), options));
  } catch (const Unsupported& unsupported) {
    return {.verdict = Verdict::Unsupported, .reason = unsupported.what()};
  }
}

void requireSameMode(const MirSubject& subject) {
  const auto modeOf = [](const ir::FunctionInfo& info) {
    return std::tuple(info.floatMode, info.ieeeMode, info.dx10Clamp, info.highAddressBits);
  };
  if (modeOf(ir::infoOf(subject.before)) != modeOf(ir::infoOf(subject.after)))
    throw Unsupported("mode in machineFunctionInfo that the passes changed");
}

Result withLostOrdering(const MirSubject& subject, Result result) {
  const std::string lost = lostOrdering(subject.before, subject.after);
  if (result.verdict > Verdict::Tested || lost.empty())
    return result;
  return {.verdict = Verdict::Inconclusive,
          .method = result.method,
          .reason = "the values agree, but the passes removed or changed " + lost,
          .inputs = result.inputs};
}

} // namespace wavecheck
