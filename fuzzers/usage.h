#pragma once

#include <sys/resource.h>

namespace wavecheck {

/// Seconds of processor time, in programs and in the operating system.
struct Usage {
  double user = 0;
  double system = 0;

  /// Of this process, and of the children that have ended.
  static Usage soFar() {
    const auto secondsIn = [](const timeval& time) {
      return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    };
    Usage total;
    for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
      rusage usage{};
      getrusage(who, &usage);
      total = total + Usage{secondsIn(usage.ru_utime), secondsIn(usage.ru_stime)};
    }
    return total;
  }

  double total() const { return user + system; }
  Usage operator+(const Usage& other) const { return {user + other.user, system + other.system}; }
  Usage operator-(const Usage& other) const { return {user - other.user, system - other.system}; }
};

} // namespace wavecheck
