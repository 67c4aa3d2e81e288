#pragma once

#include "process/isolate.h"

#include <memory>
#include <sys/types.h>

// What runIsolated, servants and the worker pool share.
namespace wavecheck {

/// Forks a child that has default signal handlers, dies with this process, runs `body` and exits.
pid_t startChild(const std::function<void()>& body);

/// Waits for a child and says how it ended. Never Returned: only the caller knows what a return looks like.
ChildResult awaitChild(pid_t child);

/// Zeroed memory in which this process and the children that it forks later see each other's writes.
std::shared_ptr<void> sharedWithChildren(size_t bytes);

/// From now on, this process ends once it has used `seconds` of processor time or slept much longer.
/// Time for which it was stopped, as by Ctrl-Z, does not count. 0 lifts the limit.
void limitTime(double seconds);

/// The same for processor time alone, which also holds for a program that this process becomes.
void limitProcessorTime(double seconds);

/// How many ticks of the clock a process with this much processor time may last. Ticks are counted, where a
/// deadline would also pass while the process is stopped.
int ticksAllowed(double seconds);
constexpr double secondsPerTick = 0.25;

/// From now on, allocations fail once this process has grown by `bytes`. 0 changes nothing.
void limitMemory(uint64_t bytes);

} // namespace wavecheck
