#pragma once

#include "codegen/compile/llc_flags.h"
#include "verify/driver/decide.h"

namespace wavecheck {

/// A module's text, the function in it that fails, and the flags with which it does.
struct Reproducer {
  std::string ir;
  std::string function;
  LlcFlags flags;
};

/// A reproducer, and how it fails.
struct Fault {
  Reproducer input;
  Result result;
};

/// The verdict on a finding under another configuration or compiler.
struct Observation {
  std::string llvm; ///< The compiler's version.
  std::string mcpu;
  bool globalISel = false;
  unsigned optLevel = 2;
  Verdict verdict = Verdict::Unsupported;
};

struct Blame {
  std::string pass;            ///< Empty for "instruction selection or later".
  std::string evidence;        ///< How the pass was shown to be at fault, as a sentence.
  std::string verifierMessage; ///< If the pass made invalid IR.
  /// On the witness: the first IR instruction whose value the code never computes, and the machine
  /// instruction that first holds the wrong result. Either may be empty.
  std::string sourceInstruction;
  std::string machineInstruction;
  std::vector<Observation> configurations; ///< With the finding's own compiler.
  std::vector<Observation> releases;       ///< With the finding's own flags.
};

/// What people have decided about a finding.
struct Mark {
  enum class Status { New, Known, Reported, Fixed, Invalid };
  Status status = Status::New;
  std::string link;
  std::string note;
  int64_t time = 0;
};

std::string_view nameOf(Mark::Status status);
std::optional<Mark::Status> statusNamed(std::string_view name);

/// One reduced failure, which stands for all that reduce to the same key. Times are seconds since 1970.
struct Finding {
  std::string id;  ///< Made from the key alone, so the same on every machine.
  std::string key; ///< See FindingKey.
  std::string title;
  std::string cause;     ///< Findings with one cause are likely one bug. See Cause.
  std::string signature; ///< See Cause.
  /// Why the function may be larger than it need be, as a clause. Empty if reducing came to its end.
  std::string unfinished;
  bool byFuzzer = false;
  int64_t firstSeen = 0;
  std::string llc;  ///< The command, such as `llc-22`.
  std::string llvm; ///< Its version.
  Reproducer original;
  Reproducer reduced;
  Result result;        ///< Of the reduced function, as is all that follows.
  std::string assembly; ///< All that llc prints.
  std::string listing;  ///< Only the function's instructions.
  std::vector<TraceLine> sourceTrace;
  std::vector<TraceLine> machineTrace;
  Blame blame;

  // What changes after it is stored.
  std::string folder;
  uint64_t count = 0;
  int64_t lastSeen = 0;
  Mark mark;
  std::vector<std::string> damage; ///< A message for each of those files that could not be read.
};

/// The mark's status, or `seen again` for a finding that has turned up since it was marked fixed.
std::string describeStatus(const Finding& finding);

} // namespace wavecheck
