#include "process/child.h"

#include <llvm/Support/Compiler.h>
#include <llvm/Support/Errno.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace wavecheck {
namespace {

constexpr int uncaughtExceptionStatus = 70;

/// libFuzzer's handlers and timer signal are inherited, and would report a child's crash as their own.
void restoreDefaultSignals() {
  for (int signal : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGPIPE, SIGPROF, SIGSEGV, SIGTERM,
                     SIGTRAP, SIGUSR1, SIGUSR2, SIGXFSZ})
    std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

void setSoftLimit(int resource, uint64_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min<rlim_t>(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

constexpr double year = 365 * 24 * 3600;

timeval timeOf(double seconds) {
  auto microseconds = static_cast<int64_t>(std::min(seconds, year) * 1e6);
  return {microseconds / 1'000'000, microseconds % 1'000'000};
}

volatile std::sig_atomic_t ticksLeft = 0;

void countTick(int signal) {
  ticksLeft = ticksLeft - 1;
  if (ticksLeft > 0)
    return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

uint64_t addressSpaceInUse() {
  unsigned long pages = 0;
  if (FILE* file = std::fopen("/proc/self/statm", "r")) {
    char text[32] = {};
    if (std::fgets(text, sizeof text, file))
      pages = std::strtoul(text, nullptr, 10);
    std::fclose(file);
  }
  return pages * sysconf(_SC_PAGESIZE);
}

} // namespace

pid_t startChild(const std::function<void()>& body) {
  pid_t parent = getpid();
  pid_t child = fork();
  if (child < 0)
    throw std::system_error(errno, std::generic_category(), "fork");
  if (child > 0)
    return child;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(1);
  restoreDefaultSignals();
  setSoftLimit(RLIMIT_CORE, 0);
  // A worker allocates and frees megabytes for each job. Handing them back would cost more than the job.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  try {
    body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    _exit(uncaughtExceptionStatus);
  } catch (...) {
    _exit(uncaughtExceptionStatus);
  }
  _exit(0);
}

ChildResult awaitChild(pid_t child) {
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
  if (WIFEXITED(status))
    return {.ending = Ending::Exited, .code = WEXITSTATUS(status)};
  int signal = WTERMSIG(status);
  return {.ending = signal == SIGPROF || signal == SIGALRM ? Ending::TimedOut : Ending::Signalled,
          .code = signal};
}

std::shared_ptr<void> sharedWithChildren(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "mmap");
  return {memory, [bytes](void* start) { munmap(start, bytes); }};
}

void limitProcessorTime(double seconds) {
  itimerval timer{.it_value = timeOf(seconds)};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

int ticksAllowed(double seconds) {
  // Generous, because a busy machine also makes a process wait.
  return static_cast<int>(std::min(5 * seconds + 2, year) / secondsPerTick);
}

void limitTime(double seconds) {
  limitProcessorTime(seconds);
  timeval tick = timeOf(seconds > 0 ? secondsPerTick : 0);
  if (seconds > 0) {
    ticksLeft = ticksAllowed(seconds);
    std::signal(SIGALRM, countTick);
  }
  itimerval timer{.it_interval = tick, .it_value = tick};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void limitMemory(uint64_t bytes) {
  // AddressSanitizer reserves terabytes, and cannot live under a limit on address space.
  if (bytes != 0 && !LLVM_ADDRESS_SANITIZER_BUILD)
    setSoftLimit(RLIMIT_AS, addressSpaceInUse() + bytes);
}

} // namespace wavecheck
