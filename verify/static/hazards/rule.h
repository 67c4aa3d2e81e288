#pragma once

#include "verify/static/checks.h"
#include "verify/static/hazards/linked_code.h"

#include <llvm/ADT/ArrayRef.h>

// The form of a hazard rule. The rules themselves are rows of tables, one file for each family.
namespace wavecheck::hazards {

/// What follows from breaking a rule, from the least to the worst.
enum class Evidence : uint8_t {
  Precaution, ///< Nothing. A no-op that serves it gets no advice, and the superoptimizer keeps to it.
  Liberty,    ///< The verdict lists the rule's id in `assumes`: compilers are freer than the guide's words.
  Compilers,  ///< `inconclusive`.
  Guide,      ///< `miscompile`.
};

struct Source {
  Evidence evidence;
  const char* name;
};

using Applies = bool (*)(const Target&);
using Test = bool (*)(const Site&);
using Selector = bool (*)(const RegisterUse&);

/// What every rule has.
struct Heading {
  const char* id;
  const char* meaning; ///< What must not happen, as one sentence without its full stop.
  Source source;
  Applies applies;
  bool Progress::* isDue = &Progress::hasNoOps;
};

enum class Direction : uint8_t { None, Read, Write, Either };

/// An instruction of some kind. All the events of a rule that access registers must access the same one.
struct Event {
  Test test = nullptr;
  Direction direction = Direction::None;
  Selector selects = nullptr;
  bool coversPair = false; ///< The other SGPR of an aligned pair counts too.
};

/// What must come between a rule's first and second events.
struct Gap {
  enum class Unit : uint8_t { WaitStates, VectorOperations, None };
  Unit unit = Unit::None;
  /// By the passes of the first instruction, if that is an MFMA: 2, 4, 8 and 16.
  std::array<uint8_t, 4> lengths{};
  Test isClosedBy = nullptr; ///< One such instruction does as well. With no unit, nothing else does.
  /// An instruction that closes it, if no-ops do not or are dearer.
  const char* repair = nullptr;
  const char* remedy = nullptr; ///< In words, if the smallest fix is not to add an instruction.

  unsigned lengthAfter(const Site& first) const;
};

/// Two instructions that match a rule's events, too near each other.
struct Match {
  const Site& first;
  const Site& second;
  Register reg; ///< Of the first instruction, if the rule is about registers.
  llvm::ArrayRef<const Site*> path;
};

/// A rule on two instructions, and perhaps a third that must come between them.
struct Rule {
  Heading heading;
  Event first;
  Event second;
  Gap gap;
  bool (*confirms)(const Match&) = nullptr; ///< Any further condition.
  Event between;
  Test isForgottenBy = nullptr;  ///< Undoes the first event while the one between is still to come.
  bool isDueOnLeaving = false;   ///< A call or a return stands for the second event.
  Test isSupersededBy = nullptr; ///< Closes the gap if it overwrites all that the first event wrote.
};

struct Breach {
  SiteIndex at;        ///< The instruction at fault.
  std::string problem; ///< In words that follow that instruction.
  std::string fix;
};

/// A rule on how one instruction, or one clause, is made up.
struct FormRule {
  Heading heading;
  Test test;
  std::optional<Breach> (*check)(const LinkedCode& code, SiteIndex index);
};

std::vector<Rule> waitStateRules();
std::vector<Rule> matrixRules();
std::vector<Rule> dependencyRules();
std::vector<Rule> cdna5Rules();

llvm::ArrayRef<Rule> allRules();
llvm::ArrayRef<FormRule> formRules();

} // namespace wavecheck::hazards
