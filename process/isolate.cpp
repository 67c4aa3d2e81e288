#include "process/isolate.h"

#include "process/child.h"
#include "process/descriptor.h"

#include <cstring>
#include <sys/resource.h>
#include <system_error>
#include <unistd.h>

namespace wavecheck {
namespace {

/// Follows a job's result, to tell a return from a call of exit(0).
constexpr char returnMark = '\n';

ChildResult runCapturing(const std::function<void(const Descriptor& output)>& body, const Limits& limits) {
  Descriptor output = Descriptor::inMemory();
  Descriptor errors = Descriptor::inMemory();
  ChildResult result = awaitChild(startChild([&] {
    dup2(errors.number(), STDERR_FILENO);
    limitMemory(limits.memoryBytes);
    limitTime(limits.seconds);
    body(output);
  }));
  result.output = output.contents();
  result.errors = errors.contents();
  return result;
}

bool exitedCleanly(const ChildResult& result) { return result.ending == Ending::Exited && result.code == 0; }

} // namespace

ChildResult runIsolated(const std::function<std::string()>& job, const Limits& limits) {
  ChildResult result =
      runCapturing([&](const Descriptor& output) { output.write(job() + returnMark); }, limits);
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
  ChildResult result = runCapturing(
      [&](const Descriptor& output) {
        dup2(inputFile.number(), STDIN_FILENO);
        dup2(output.number(), STDOUT_FILENO);
        execv(words[0], words.data());
        throw std::system_error(errno, std::generic_category(), command[0]);
      },
      limits);
  if (exitedCleanly(result))
    result.ending = Ending::Returned;
  return result;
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
