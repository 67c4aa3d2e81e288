#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace wavecheck {

struct Limits {
  double seconds = 60;                      ///< Processor time. A child that sleeps is ended later, too.
  uint64_t memoryBytes = uint64_t{2} << 30; ///< Beyond what the parent already holds; 0 for no limit.
};

enum class Ending { Returned, Exited, Signalled, TimedOut };

struct ChildResult {
  Ending ending = Ending::Returned;
  int code = 0;       ///< The exit status or the signal.
  std::string output; ///< What the job returned.
  std::string errors; ///< What it wrote to standard error.
};

/// Runs `job` in a forked child with default signal handlers, so that a crash, a hang or a runaway
/// allocation costs only this call. The child dies with its parent.
ChildResult runIsolated(const std::function<std::string()>& job, const Limits& limits);

/// Runs a program under the same limits, with no shell. `command` starts with its path, `input` is its
/// standard input and `output` its standard output. Returned means exit status 0. Whatever the program
/// starts ends with it.
ChildResult runProgram(const std::vector<std::string>& command, std::string_view input, const Limits& limits);

/// Whether a user or the system ended the child, or the program that it is a wrapper script for.
bool wasKilled(const ChildResult& result);

/// How a child ended, as in `exit status 3` or `Segmentation fault`.
std::string describeEnding(const ChildResult& result);

/// The processor time of this process and of the children that it has waited for.
double processorSeconds();

} // namespace wavecheck
