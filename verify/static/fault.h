#pragma once

#include "codegen/read/assembly.h"
#include "verify/core/result.h"

// What the checks that run no code have to say.
namespace wavecheck {

/// One instruction, as a report names it. It has no line if it stands for the caller or the code's end.
struct Place {
  std::string instruction;
  unsigned line = 0;
};

Place placeOf(const Instruction& instruction);
/// As in "`v_nop` (line 3)".
std::string cite(const Place& place);

/// One broken rule.
struct StaticFault {
  std::string check;  ///< `waits`, `hazards`, `memory-model` or `launch`. It becomes the verdict's method.
  std::string rule;   ///< An id of lower-case words and hyphens. Findings are told apart by it.
  std::string source; ///< Where the rule is written.
  /// Inconclusive if the rule is known only from compilers, or may not apply.
  Verdict verdict = Verdict::Miscompile;
  std::string message; ///< What is wrong, in a clause that cites the instructions.
  std::string fix;     ///< The smallest change that would do, in words that can follow "it needs".
  std::optional<Place> first;
  std::optional<Place> second;
  std::vector<Place> path; ///< What runs between the two.
  std::string callee;      ///< The function that holds `second`, if that is not the one checked.
};

/// A remark on correct code that could be faster.
struct StaticAdvice {
  std::string check;
  std::string kind; ///< Such as `unneeded` or `too-strong`.
  Place place;
  std::string message;
};

/// Each check adds to it.
struct StaticReport {
  std::vector<StaticFault> faults;
  std::vector<StaticAdvice> advice;
  std::vector<std::string> assumes; ///< Ids of assumptions on which the absence of a fault rests.
  std::optional<Result> refusal;    ///< From the first check that could not judge the code.

  std::string obstacle; ///< Why the code can be at most `tested`, though it breaks no rule.

  void assume(std::string id);
  /// The first fault that is a miscompile, else the refusal, else the first other fault, else Proved.
  Result result() const;
};

/// The rule's id, a colon, the message, the source and the fix.
std::string describe(const StaticFault& fault);

/// The words that name the rule which a static miscompile broke. Empty for any other result.
std::string brokenRule(const Result& result);
/// The same if the rule names the bug, whatever IR led to it. That of a missing wait does not.
std::string ruleThatNamesBug(const Result& result);

} // namespace wavecheck
