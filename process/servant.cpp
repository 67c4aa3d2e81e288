#include "process/servant.h"

#include "process/child.h"

#include <csignal>
#include <ctime>
#include <sys/socket.h>
#include <unistd.h>

namespace wavecheck {

void Servant::start(const Limits& limits) {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  bell_ = Descriptor(ends[0], "socketpair");
  const Descriptor childsEnd(ends[1], "socketpair");
  message_ = Descriptor::inMemory();
  errors_ = Descriptor::inMemory();
  answered_ = 0;
  child_ = startChild([&] {
    dup2(errors_.number(), STDERR_FILENO);
    limitMemory(limits.memoryBytes);
    serve(childsEnd);
  });
}

void Servant::serve(const Descriptor& bell) const {
  for (double seconds = 0; bell.read(&seconds, sizeof seconds); bell.write("\n")) {
    limitTime(seconds);
    const std::string answer = answer_(message_.take());
    limitTime(0);
    message_.write(answer);
  }
}

ChildResult Servant::ask(std::string_view request, const Limits& limits) {
  const auto ring = [&] {
    message_.write(request);
    return send(bell_.number(), &limits.seconds, sizeof limits.seconds, MSG_NOSIGNAL) > 0;
  };
  // A child that was killed while idle says nothing about this request.
  if (child_ == 0 || !ring()) {
    dismiss();
    start(limits);
    ring();
  }
  char done = 0;
  ChildResult result =
      bell_.read(&done, 1) ? ChildResult{.output = message_.take()} : awaitChild(std::exchange(child_, 0));
  result.errors = errors_.take();
  if (++answered_ == lifetime_)
    dismiss();
  return result;
}

double Servant::seconds() const {
  clockid_t clock = 0;
  timespec used{};
  if (child_ != 0 && clock_getcpuclockid(child_, &clock) == 0)
    clock_gettime(clock, &used);
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
}

void Servant::dismiss() {
  if (child_ == 0)
    return;
  kill(child_, SIGKILL);
  awaitChild(std::exchange(child_, 0));
}

} // namespace wavecheck
