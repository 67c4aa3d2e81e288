#pragma once

#include "process/deadline.h"
#include "verify/testing/batch.h"

namespace wavecheck {

/// What one input shows, once every excuse has been tried.
struct Judgement {
  enum class Kind : uint8_t {
    Agrees,      ///< Exactly, or under some choice that the source allows.
    Undefined,   ///< The source is undefined on it, or too slow.
    Race,        ///< Its lanes race, and agree when run singly.
    Unexplained, ///< No choice was found for it, nor all excluded. `result` is Inconclusive.
    Doubtful,    ///< It is wrong under the likely reading of a disputed rule. `result` is Inconclusive.
    Wrong,       ///< `result` is Miscompile.
  };
  Kind kind = Kind::Agrees;
  Result result;
};

/// Examines single inputs closely.
class Judge {
public:
  Judge(Comparison& comparison, const Recording& source, const Recording& target, InstructionSet set);

  /// Lets the source's loops run ten times as long as usual.
  Judge& allowLongRuns();

  /// `suspect` is the lane to try alone first, since a witness with one lane is the easiest to read.
  Judgement examine(const Witness& witness, std::optional<unsigned> suspect, const Deadline& deadline);
  Replay replay(const Witness& witness, const Deadline& deadline);

  /// Leaves out the words of the runtime's tables on which the differences do not depend.
  void dropUnreadWords(Witness& witness);

private:
  /// Runs an input. Returns whether the source is defined on it.
  bool run(const Witness& witness);
  Judgement examineAsGiven(const Witness& witness, const Deadline& deadline);
  Judgement examineLane(const Witness& witness, llvm::ArrayRef<Difference> differences,
                        const Deadline& deadline);
  void locate(const Difference& difference, Counterexample& counterexample);
  std::vector<Term> choicesBehind(const Difference& difference);
  bool looseBitsAreAll() const;
  std::string targetDoubt(const Difference& difference);
  Result report(const Witness& witness, unsigned lane);
  Result report(const Witness& witness, const Difference& difference);

  Comparison& comparison_;
  const Recording& source_;
  std::vector<Term> actual_; ///< The target's result.
  TestPlan plan_;
  Batch batch_;
};

/// The same input with just one lane active.
Witness withOnly(Witness witness, unsigned lane, const Launch& launch);

} // namespace wavecheck
