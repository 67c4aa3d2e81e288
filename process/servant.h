#pragma once

#include "process/descriptor.h"
#include "process/isolate.h"

#include <sys/types.h>

namespace wavecheck {

/// runIsolated for a series of jobs. One child answers until it dies or has answered `lifetime` times, which
/// spares the cost of a fork, of cold pages and of tables that are built on first use.
class Servant {
public:
  /// `answer` runs in the child, which sees the caller's memory as it was at some earlier `ask`.
  Servant(std::function<std::string(std::string request)> answer, unsigned lifetime)
      : answer_(std::move(answer)), lifetime_(lifetime) {}
  Servant(const Servant&) = delete;
  ~Servant() { dismiss(); }

  ChildResult ask(std::string_view request, const Limits& limits);
  /// The living child's processor time, which processorSeconds counts only once it has been dismissed.
  double seconds() const;
  void dismiss();

private:
  void start(const Limits& limits);
  void serve(const Descriptor& bell) const;

  std::function<std::string(std::string)> answer_;
  unsigned lifetime_;
  unsigned answered_ = 0;
  pid_t child_ = 0;
  Descriptor bell_;    ///< Carries a request's time limit there, and a byte back.
  Descriptor message_; ///< The request, and then the answer.
  Descriptor errors_;
};

} // namespace wavecheck
