#include "process/pool.h"
#include "process/servant.h"

#include <llvm/Support/Compiler.h>

#include <gmock/gmock.h>

#include <csignal>
#include <poll.h>
#include <set>
#include <sys/wait.h>
#include <unistd.h>

namespace wavecheck {
namespace {

using testing::ElementsAre;

[[noreturn]] void spin() {
  for (;;)
    getppid();
}

TEST(Isolate, ReturnsLargeOutputAndErrors) {
  std::string large(1 << 20, '\0');
  ChildResult result = runIsolated([&] { return std::fputs("a warning", stderr), large; }, {});
  EXPECT_EQ(result.ending, Ending::Returned);
  EXPECT_EQ(result.output, large);
  EXPECT_EQ(result.errors, "a warning");
}

TEST(Servant, KeepsOneChildUntilItFailsOrIsWornOut) {
  unsigned answered = 0;
  Servant servant(
      [&](const std::string& request) {
        std::fputs(request.c_str(), stderr);
        if (request == "spin")
          spin();
        return request == "who" ? std::to_string(getpid()) : request + std::to_string(++answered);
      },
      3);
  for (const char* expected : {"a1", "a2", "a3", "a1"}) {
    const ChildResult result = servant.ask("a", {});
    EXPECT_EQ(result.output, expected);
    EXPECT_EQ(result.errors, "a");
  }
  const ChildResult hung = servant.ask("spin", {.seconds = 0.05});
  EXPECT_EQ(hung.ending, Ending::TimedOut);
  EXPECT_EQ(hung.errors, "spin");

  const pid_t idle = std::stoi(servant.ask("who", {}).output);
  kill(idle, SIGKILL);
  siginfo_t ending{};
  waitid(P_PID, idle, &ending, WEXITED | WNOWAIT);
  EXPECT_EQ(servant.ask("b", {}).output, "b1");
}

TEST(Isolate, TellsAnExitFromAReturn) {
  EXPECT_EQ(runIsolated([] { return std::string(); }, {}).ending, Ending::Returned);
  EXPECT_EQ(runIsolated([]() -> std::string { _exit(0); }, {}).ending, Ending::Exited);
  EXPECT_EQ(describeEnding(runIsolated([]() -> std::string { _exit(3); }, {})), "exit status 3");
}

TEST(Isolate, KeepsAnExceptionInTheChild) {
  ChildResult result = runIsolated([]() -> std::string { throw std::runtime_error("the cause"); }, {});
  EXPECT_EQ(result.ending, Ending::Exited);
  EXPECT_EQ(result.errors, "the cause\n");
}

TEST(Isolate, DropsTheParentsSignalHandlers) {
  auto before = std::signal(SIGABRT, [](int) { _exit(7); });
  ChildResult result = runIsolated([]() -> std::string { std::abort(); }, {});
  std::signal(SIGABRT, before);
  EXPECT_EQ(result.ending, Ending::Signalled);
  EXPECT_EQ(result.code, SIGABRT);
}

TEST(Isolate, EndsAChildThatSpinsOrSleeps) {
  EXPECT_EQ(runIsolated([]() -> std::string { spin(); }, {.seconds = 0.02}).ending, Ending::TimedOut);
  EXPECT_EQ(runProgram({"/bin/sleep", "600"}, "", {.seconds = 0.02}).ending, Ending::TimedOut);
}

TEST(Isolate, DoesNotCountTimeForWhichAChildIsStopped) {
  // By the clock, these limits would be up after 2.5 s.
  const std::string wake = "(sleep 3; kill -CONT $PPID) >/dev/null &";
  auto stopAndWake = [&]() -> std::string {
    // NOLINTNEXTLINE(bugprone-command-processor): the waker has to outlive the call, and the text is fixed.
    if (std::system(wake.c_str()) == 0)
      std::raise(SIGSTOP);
    return "woken";
  };
  EXPECT_EQ(runIsolated(stopAndWake, {.seconds = 0.1}).output, "woken");
  EXPECT_EQ(runProgram({"/bin/sh", "-c", "(sleep 3; kill -CONT $$) & kill -STOP $$; echo woken"}, "",
                       {.seconds = 0.1})
                .output,
            "woken\n");
}

TEST(Isolate, EndsAProgramsChildrenWithIt) {
  // The script's child holds a pipe open, which closes when it ends.
  for (bool callerDies : {false, true}) {
    int ends[2] = {};
    ASSERT_EQ(pipe(ends), 0);
    Descriptor reading(ends[0], "pipe");
    Descriptor writing(ends[1], "pipe");
    runIsolated(
        [&] {
          std::string script =
              "sleep 600 & " + (callerDies ? "kill -KILL " + std::to_string(getpid()) + "; wait" : "wait");
          return runProgram({"/bin/sh", "-c", script}, "", {.seconds = callerDies ? 600 : 0.01}).output;
        },
        {});
    writing = Descriptor();
    pollfd closed{reading.number(), POLLIN};
    EXPECT_EQ(poll(&closed, 1, 60'000), 1) << callerDies;
  }
}

TEST(Isolate, LimitsMemory) {
  if (LLVM_ADDRESS_SANITIZER_BUILD)
    GTEST_SKIP() << "AddressSanitizer cannot run under a memory limit";
  auto allocate = [] { return std::string(size_t{64} << 20, 'x').substr(0, 1); };
  EXPECT_EQ(runIsolated(allocate, {.memoryBytes = 16 << 20}).ending, Ending::Exited);
  EXPECT_EQ(runIsolated(allocate, {.memoryBytes = 128 << 20}).output, "x");
}

TEST(Isolate, RunsAProgramWithoutAShell) {
  EXPECT_EQ(runProgram({"/bin/cat"}, "the input", {}).output, "the input");
  EXPECT_EQ(runProgram({"/bin/echo", "$HOME; `id`"}, "", {}).output, "$HOME; `id`\n");
  EXPECT_THAT(runProgram({"/no/such/program"}, "", {}).errors, testing::HasSubstr("No such file"));
}

/// Runs the work, and lists what the caller hears.
std::vector<std::string> heard(PoolWork work, const JobSlots& slots) {
  std::vector<std::string> events;
  work.received = [&](size_t, std::string message) { events.push_back(std::move(message)); };
  work.failed = [&](size_t, const ChildResult& ending) { events.push_back(describeEnding(ending)); };
  runPool(work, slots);
  return events;
}

TEST(Pool, DeliversInOrderWhateverFinishesFirst) {
  auto run = [](size_t item, const Send& send) {
    usleep(item == 0 ? 50'000 : 0);
    send(std::to_string(item) + "a");
    send(std::to_string(item) + "b");
  };
  EXPECT_THAT(heard({.count = 3, .run = run}, JobSlots(3)), ElementsAre("0a", "0b", "1a", "1b", "2a", "2b"));
}

TEST(Pool, ACrashOrAHangCostsOneItem) {
  auto run = [](size_t item, const Send& send) {
    if (item == 1)
      std::abort();
    if (item == 2)
      spin();
    send("done");
  };
  EXPECT_THAT(heard({.count = 4, .run = run, .limits = {.seconds = 0.05}}, JobSlots(1)),
              ElementsAre("done", "Aborted", "out of time", "done"));
}

TEST(Pool, ReusesWorkersUnlessToldNotTo) {
  int itemsHere = 0;
  auto run = [&](size_t, const Send& send) { send(std::to_string(++itemsHere)); };
  EXPECT_THAT(heard({.count = 3, .run = run}, JobSlots(1)), ElementsAre("1", "2", "3"));
  EXPECT_THAT(heard({.count = 3, .run = run, .freshWorkers = true}, JobSlots(1)), ElementsAre("1", "1", "1"));
}

TEST(Pool, AnInnerPoolTakesTheFreeSlotsAndGivesThemBack) {
  JobSlots slots(3);
  auto inner = [](size_t, const Send& send) { send(std::to_string(getpid())); };
  auto outer = [&](size_t, const Send& send) {
    for (const std::string& process : heard({.count = 20, .run = inner}, slots))
      send(process);
  };
  std::vector<std::string> processes = heard({.count = 1, .run = outer}, slots);
  EXPECT_EQ(processes.size(), 20U);
  EXPECT_EQ(std::set(processes.begin(), processes.end()).size(), 3U);
  EXPECT_TRUE(slots.tryTake() && slots.tryTake());
  EXPECT_FALSE(slots.tryTake());
}

} // namespace
} // namespace wavecheck
