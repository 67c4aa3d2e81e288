#pragma once

#include "semantics/term/float_format.h"

#include <llvm/ADT/APInt.h>

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavecheck {

/// From best to worst.
enum class Verdict {
  Proved,
  Bounded,
  Tested,
  Inconclusive,
  Undefined,
  Unsupported,
  Rejected,
  Miscompile,
  Crash
};

std::string_view nameOf(Verdict verdict);
std::optional<Verdict> verdictNamed(std::string_view name);

/// One wave's input, complete enough to run again.
struct Witness {
  /// By input name, `%a` or `%a[1]` for arguments: one value, or one for each lane. What is missing is 0, or
  /// the fixed value of a part of the surroundings.
  std::map<std::string, std::vector<llvm::APInt>> inputs;
  /// Initial memory by flat address. What is missing is 0.
  std::map<uint64_t, uint8_t> memory;
};

struct ShownElement {
  llvm::APInt bits;
  std::optional<Format> format; ///< If it is a float.
  bool poison = false;
};

struct ShownValue {
  std::string name;   ///< `%a`, `result`, `v40` or `memory at 0x1000`.
  std::string type;   ///< In IR's spelling.
  std::string hex;    ///< `0x3c00`, `<0x0001, 0x0002>` or `poison`.
  std::string number; ///< `1.0`, `<1, 2>`.
  /// What `hex` and `number` spell. Empty if they are words, or were stored without it.
  std::vector<ShownElement> elements;
};

/// Where in a work-group a difference was found.
struct GroupPlace {
  std::array<uint32_t, 3> size{};
  std::array<uint32_t, 3> group{}; ///< The work-group's id.
  std::array<uint32_t, 3> item{};  ///< The id of the work-item that is shown.
  unsigned wave = 0;
  uint64_t wrongLanes = 0; ///< Those of that wave that show a difference.
};

/// An instruction, with what it wrote in the lane that is shown.
struct ExcerptLine {
  unsigned line = 0;
  std::string instruction;
  std::string written;
};

struct Counterexample {
  unsigned lane = 0;
  uint64_t exec = 1;
  std::vector<ShownValue> arguments; ///< In that lane, and then the memory and ids that it read.
  ShownValue expected;
  ShownValue actual;
  Witness witness;
  std::optional<GroupPlace> place; ///< Set if a whole work-group ran.
  unsigned line = 0;               ///< Of the machine instruction that shows the difference, if known.
  std::string sourceLine;          ///< `FILE:LINE`, from debug information.
  /// The instructions that lead from the first wrong value to the difference.
  std::vector<ExcerptLine> excerpt;
};

/// How much of the machine code ran on inputs for which the two sides were compared.
struct Coverage {
  unsigned blocks = 0;
  unsigned blocksRun = 0;
  unsigned stores = 0; ///< Atomics count as stores.
  unsigned storesRun = 0;
  std::vector<ExcerptLine> neverRan;
};

struct Result {
  Verdict verdict = Verdict::Unsupported;
  std::string method; ///< `normalise`, `enumerate`, `solve`, `test` or `waits`.
  std::string reason;
  uint64_t inputs = 0;     ///< Runs tested that were free of undefined behaviour.
  unsigned iterations = 0; ///< For Bounded.
  std::vector<std::string> assumes;
  std::optional<Counterexample> counterexample;
  std::optional<Coverage> coverage; ///< For Tested and Bounded.
  uint64_t groups = 0; ///< Whole work-groups that were compared. Their work-items count as inputs.
};

struct TraceLine {
  std::string instruction;
  unsigned line = 0;
  std::string name;
  llvm::APInt value;
};

/// What happened on one input, in one lane.
struct Replay {
  Result result; ///< Tested if the sides agree; else Miscompile, Inconclusive, Undefined or Unsupported.
  std::vector<ShownValue> arguments;
  std::vector<ShownValue> expected; ///< The result, then the memory written.
  std::vector<ShownValue> actual;
  std::vector<TraceLine> sourceTrace;
  std::vector<TraceLine> targetTrace;
};

/// Makes a proof count only as its tests, unless `obstacle` is empty.
Result withoutProof(Result result, std::string obstacle);

} // namespace wavecheck
