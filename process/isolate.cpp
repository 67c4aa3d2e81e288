#include "process/isolate.h"

#include "process/child.h"
#include "process/descriptor.h"

#include <csignal>
#include <cstring>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace wavecheck {
namespace {

/// Follows a job's result, to tell a return from a call of exit(0).
constexpr char returnMark = '\n';

using Body = std::function<void(const Descriptor& output)>;

ChildResult runCapturing(const Body& body) {
  Descriptor output = Descriptor::inMemory();
  Descriptor errors = Descriptor::inMemory();
  ChildResult result = awaitChild(startChild([&] {
    dup2(errors.number(), STDERR_FILENO);
    body(output);
  }));
  result.output = output.contents();
  result.errors = errors.contents();
  return result;
}

/// How a program ended, in memory that its supervisor shares with the caller.
struct Report {
  pid_t group;
  bool isWritten;
  Ending ending;
  int code;
};

/// Runs a program in a process group of its own, until it ends, its time is up or the caller dies. Then the
/// whole group ends, this process included, so that a wrapper script leaves no children behind.
void supervise(const std::function<void()>& becomeProgram, double seconds, Report& report) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (setpgid(0, 0) != 0)
    throw std::system_error(errno, std::generic_category(), "setpgid");
  report.group = getpid();
  pid_t program = startChild(becomeProgram);

  constexpr timespec tick{.tv_nsec = static_cast<long>(secondsPerTick * 1e9)};
  ChildResult result{.ending = Ending::TimedOut, .code = SIGALRM};
  for (int ticks = 0; seconds == 0 || ticks < ticksAllowed(seconds);) {
    if (sigtimedwait(&awaited, nullptr, &tick) == SIGTERM) {
      result = {.ending = Ending::Signalled, .code = SIGTERM};
      break;
    }
    siginfo_t state{};
    waitid(P_PID, program, &state, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
    if (state.si_pid == 0) {
      ++ticks;
    } else if (state.si_code != CLD_STOPPED) {
      result = awaitChild(program);
      break;
    }
  }
  report = {report.group, true, result.ending, result.code};
  kill(-report.group, SIGKILL);
}

bool exitedCleanly(const ChildResult& result) { return result.ending == Ending::Exited && result.code == 0; }

} // namespace

ChildResult runIsolated(const std::function<std::string()>& job, const Limits& limits) {
  ChildResult result = runCapturing([&](const Descriptor& output) {
    limitMemory(limits.memoryBytes);
    limitTime(limits.seconds);
    output.write(job() + returnMark);
  });
  if (exitedCleanly(result) && !result.output.empty()) {
    result.ending = Ending::Returned;
    result.output.pop_back();
  }
  return result;
}

ChildResult runProgram(const std::vector<std::string>& command, std::string_view input,
                       const Limits& limits) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command)
    words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  Descriptor inputFile = Descriptor::inMemory();
  inputFile.write(input);
  lseek(inputFile.number(), 0, SEEK_SET);
  auto becomeProgram = [&] {
    limitMemory(limits.memoryBytes);
    limitProcessorTime(limits.seconds);
    execv(words[0], words.data());
    throw std::system_error(errno, std::generic_category(), command[0]);
  };
  auto report = std::static_pointer_cast<Report>(sharedWithChildren(sizeof(Report)));
  ChildResult result = runCapturing([&](const Descriptor& output) {
    dup2(inputFile.number(), STDIN_FILENO);
    dup2(output.number(), STDOUT_FILENO);
    supervise(becomeProgram, limits.seconds, *report);
  });
  if (report->isWritten) {
    result.ending = report->ending;
    result.code = report->code;
  } else if (report->group != 0) {
    kill(-report->group, SIGKILL);
  }
  if (exitedCleanly(result))
    result.ending = Ending::Returned;
  return result;
}

bool wasKilled(const ChildResult& result) {
  constexpr int shellsOffset = 128;
  int signal = result.ending == Ending::Signalled ? result.code
               : result.ending == Ending::Exited  ? result.code - shellsOffset
                                                  : 0;
  return signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
}

std::string describeEnding(const ChildResult& result) {
  switch (result.ending) {
  case Ending::Returned: return "success";
  case Ending::Exited: return "exit status " + std::to_string(result.code);
  case Ending::Signalled: return strsignal(result.code);
  case Ending::TimedOut: break;
  }
  return "out of time";
}

double processorSeconds() {
  double seconds = 0;
  for (int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  }
  return seconds;
}

} // namespace wavecheck
