#include "verify/driver/ir_check.h"

#include "process/deadline.h"
#include "support/errors.h"
#include "verify/comparisons/dead_stores.h"
#include "verify/comparisons/ir_changes.h"
#include "verify/comparisons/ir_sides.h"
#include "verify/driver/witness_text.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

bool isPoisonFlag(llvm::StringRef input) { return input.starts_with('%') && input.ends_with(poisonSuffix); }
bool isChoice(llvm::StringRef input) { return input.starts_with(choicePrefix); }

Result compare(const IrSubject& subject, const CheckOptions& options) {
  Graph graph(subject.target.waveSize);
  return decide(*compareIr(graph, subject), options);
}

/// Sets those inputs of a miscompile's witness to zero, if it is still one then. Returns whether it is.
bool showsWithout(bool (*isDropped)(llvm::StringRef), const IrSubject& subject, Result& result) {
  Witness witness = result.counterexample->witness;
  if (std::erase_if(witness.inputs, [&](const auto& input) { return isDropped(input.first); }) == 0)
    return true;
  Result again = replayIrFunction(subject, witness).result;
  if (again.verdict != Verdict::Miscompile || !again.counterexample)
    return false;
  again.inputs = result.inputs;
  again.method = result.method;
  result = std::move(again);
  return true;
}

/// Leaves out of the witness what the difference does not need, within a little time.
void simplify(const IrSubject& subject, Result& result) {
  const Deadline deadline(0.5);
  simplifyWitness(Counterexample(*result.counterexample), [&](const Witness& witness) {
    Result again = deadline.passed() ? Result() : replayIrFunction(subject, witness).result;
    if (again.verdict != Verdict::Miscompile || again.reason != result.reason)
      return false;
    result.counterexample = std::move(again.counterexample);
    result.counterexample->witness = witness;
    return true;
  });
}

/// The arguments that are poison in the lane that is shown.
std::string poisonArguments(const Counterexample& found) {
  std::vector<llvm::StringRef> names;
  for (const auto& [name, lanes] : found.witness.inputs)
    if (isPoisonFlag(name) && lanes[found.lane < lanes.size() ? found.lane : 0].isAllOnes())
      names.push_back(llvm::StringRef(name).drop_back(poisonSuffix.size()));
  return names.empty() ? "another lane's argument" : llvm::join(names, ", ");
}

Result inconclusive(Result result, std::string reason) {
  result.verdict = Verdict::Inconclusive;
  result.reason = std::move(reason);
  return result;
}

/// The passes may be right to move a fence, so a difference in nothing else is no fault.
Result compareWithOrdering(const IrSubject& subject, const CheckOptions& options) {
  IrSubject ordered = subject;
  ordered.comparesOrdering =
      ordersAccesses(subject.before) && unseenChange(subject.before, subject.after).empty();
  Result both = compare(ordered, options);
  if (!ordered.comparesOrdering || !both.counterexample)
    return both;
  Result values = compare(subject, options);
  if (values.verdict > Verdict::Tested)
    return values;
  return inconclusive({.method = values.method, .inputs = values.inputs},
                      "the values agree, but the passes moved a fence, an acquire or a release");
}

/// Finds the plainest form of a miscompile, and says what it needs.
Result explain(const IrSubject& subject, const CheckOptions& options, Result result) {
  std::string needs;
  if (!showsWithout(isPoisonFlag, subject, result)) {
    IrSubject plain = subject;
    plain.takesPoison = false;
    if (Result other = compare(plain, options); other.verdict == Verdict::Miscompile)
      result = std::move(other);
    else
      needs = ", with poison for " + poisonArguments(*result.counterexample);
  }
  std::erase_if(result.counterexample->witness.inputs, [](const auto& input) {
    return isPoisonFlag(input.first) &&
           llvm::none_of(input.second, [](const llvm::APInt& lane) { return lane.isAllOnes(); });
  });
  if (!subject.knowledge)
    simplify(subject, result);
  const bool needsChoice = !showsWithout(isChoice, subject, result);
  if (needsChoice)
    needs += ", under a choice that the output leaves open";
  if (const std::string known = knowledgeOfPasses(subject.before, subject.after); !known.empty())
    return inconclusive(std::move(result), "the difference may rest on " + known);
  if (llvm::StringRef(result.reason).contains("store") && hasUntracedDeadStores(subject.before))
    return inconclusive(std::move(result), "the difference may rest on dead_on_return");
  // The source's unwritten memory holds one value for all its uses, and undef need not.
  if ((needsChoice || result.reason.starts_with("undefined")) &&
      mayNameUnwrittenMemory(subject.before, subject.after))
    return inconclusive(std::move(result), "the difference may rest on memory that was never written");
  result.reason += needs;
  return result;
}

} // namespace

Result checkIrFunction(IrSubject subject, const CheckOptions& options) {
  if (isUnchanged(subject.before, subject.after))
    return {.verdict = Verdict::Proved, .method = "unchanged"};
  subject.knowledge = options.knowledge.get();
  try {
    // The backend's own expansions, as of a division, are marked `fast`. No proof covers all that this
    // allows.
    const bool isLoose = bringsFastMath(subject.before, subject.after);
    Result result = compareWithOrdering(subject, options);
    if (isLoose && result.verdict < Verdict::Tested)
      result = {.verdict = Verdict::Tested,
                .method = "test",
                .reason =
                    "proved only if nothing is rewritten under the fast-math flags that the passes added",
                .inputs = result.inputs,
                .assumes = result.assumes};
    if (result.verdict == Verdict::Miscompile && result.counterexample)
      return explain(subject, options, std::move(result));
    if (const std::string change = unseenChange(subject.before, subject.after);
        result.verdict <= Verdict::Tested && !change.empty())
      return inconclusive({.method = result.method, .inputs = result.inputs},
                          "the values agree, but " + change);
    return result;
  } catch (const Unsupported& unsupported) {
    return {.verdict = Verdict::Unsupported, .reason = unsupported.what()};
  }
}

Replay replayIrFunction(const IrSubject& subject, const Witness& witness) {
  try {
    Graph graph(subject.target.waveSize);
    return replay(*compareIr(graph, subject), witness);
  } catch (const Unsupported& unsupported) {
    return {{.verdict = Verdict::Unsupported, .reason = unsupported.what()}};
  }
}

} // namespace wavecheck
