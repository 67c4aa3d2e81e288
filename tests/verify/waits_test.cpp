#include "verify/static/waits/waits.h"

#include "support/files.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <random>
#include <set>

namespace wavecheck {
namespace {

using llvm::StringRef;
using Remarks = std::multiset<std::string>;

Remarks expectedIn(StringRef text) {
  Remarks remarks;
  unsigned number = 0;
  for (StringRef line : llvm::split(text, '\n')) {
    StringRef comment = line.split(';').second;
    ++number;
    if (comment.consume_front("= "))
      remarks.insert(comment.str());
    else if (!comment.empty())
      remarks.insert(std::to_string(number) + comment.str());
  }
  return remarks;
}

Remarks foundIn(const WaitReport& report, const MachineFunction& code) {
  Remarks remarks;
  auto lineOf = [&](size_t index) { return std::to_string(code.instructions.at(index).line); };
  for (const WaitHazard& hazard : report.hazards)
    remarks.insert(lineOf(hazard.use) + "! " + hazard.cause + ": " + hazard.wait);
  for (const WaitAdvice& advice : report.advice)
    remarks.insert(lineOf(advice.instruction) + "? " + advice.message);
  for (const std::string& id : report.result.assumes)
    remarks.insert("assumes " + id);
  if (report.result.verdict == Verdict::Unsupported)
    remarks.insert("unsupported " + report.result.reason);
  return remarks;
}

TEST(Waits, FollowTheRulesOfEachCounter) {
  std::string cases = readFile(WAVECHECK_SOURCE_DIR "/tests/verify/waits_cases.txt");
  for (StringRef each : llvm::drop_begin(llvm::split(cases, "\n== "))) {
    auto [title, text] = each.split('\n');
    MachineFunction code = readAssembly(text, "case").functions.at(0);
    WaitReport report = reportWaits(code, describeTarget("amdgcn", title.split(':').first));
    EXPECT_EQ(foundIn(report, code), expectedIn(text)) << title.str();
    EXPECT_EQ(report.result.verdict == Verdict::Miscompile, text.contains(";!")) << title.str();
  }
}

Result check(const std::string& text, const char* processor, const WaitContext& context = {}) {
  Assembly assembly = readAssembly(text, "test.s");
  return checkWaits(assembly, assembly.functions.at(0), describeTarget("amdgcn", processor), context);
}

TEST(Waits, DoNotProveWhatRestsOnTheAddressesInLds) {
  const auto resultOf = [](const std::string& between) {
    const std::string code = "global_load_lds_dword v[0:1], off\n" + between + "ds_read_b32 v0, v2";
    return reportWaits(readAssembly(code, "test.s").functions.at(0), describeTarget("amdgcn", "gfx942"))
        .result;
  };
  EXPECT_EQ(resultOf("").verdict, Verdict::Inconclusive);
  EXPECT_THAT(resultOf("").reason, testing::HasSubstr("(line 2) reads LDS while"));
  EXPECT_EQ(resultOf("s_waitcnt vmcnt(0)\n").verdict, Verdict::Proved);
}

TEST(Waits, ShowTheLoadTheUseAndThePath) {
  Result result = check("ds_read_b32 v0, v1\n"
                        "s_cbranch_scc1 .Luse\n"
                        "s_waitcnt lgkmcnt(0)\n"
                        ".Luse: v_not_b32 v1, v0\n",
                        "gfx900");
  EXPECT_EQ(result.reason,
            "missing wait: `v_not_b32 v1, v0` (line 4) reads v0 while `ds_read_b32 v0, v1` (line 1) "
            "may be in flight, by way of `s_cbranch_scc1 .Luse` (line 2); it needs "
            "`s_waitcnt lgkmcnt(0)`");
}

TEST(Waits, KnowThatASplitGroupHasNoLds) {
  Assembly assembly =
      readAssembly("flat_load_dword v0, v[2:3]\ns_waitcnt vmcnt(0)\nv_mov_b32 v1, v0\n", "test.s");
  const auto verdictWith = [&](const char* features) {
    return checkWaits(assembly, assembly.functions.at(0), describeTarget("amdgcn", "gfx942", features), {})
        .verdict;
  };
  EXPECT_EQ(verdictWith(""), Verdict::Miscompile);
  EXPECT_EQ(verdictWith("+tgsplit"), Verdict::Proved);
}

TEST(Waits, CoverCallees) {
  std::string caller = "k: s_mov_b32 s4, f@abs32@lo\ns_swappc_b64 s[30:31], s[4:5]\ns_endpgm\n";
  EXPECT_EQ(check(caller + "f: s_waitcnt 0\ns_setpc_b64 s[30:31]", "gfx900").verdict, Verdict::Proved);
  Result result = check(caller + "f: s_setpc_b64 s[30:31]", "gfx900");
  EXPECT_EQ(result.verdict, Verdict::Miscompile);
  EXPECT_THAT(result.reason, testing::EndsWith("in the callee f"));
}

TEST(Waits, TakeWhatTheSourceKnows) {
  std::string flat = "flat_load_dword v0, v[0:1]\ns_waitcnt vmcnt(0)\nv_not_b32 v0, v0";
  EXPECT_EQ(check(flat, "gfx803", {.flatReachesLds = true}).verdict, Verdict::Miscompile);
  EXPECT_THAT(check(flat, "gfx803", {.flatReachesLds = false}).assumes, testing::IsEmpty());
  EXPECT_EQ(check(flat, "gfx900", {.eachFlatReachesLds = {false}}).verdict, Verdict::Proved);

  std::string toLds = "global_load_lds_dword v[0:1], off\n";
  EXPECT_THAT(check(toLds + "ds_read_b32 v0, v2", "gfx942", {.ldsIsOneObject = true}).reason,
              testing::HasSubstr("reads LDS"));
  EXPECT_EQ(
      check(toLds + "s_waitcnt vmcnt(0)\nds_read_b32 v0, v2", "gfx942", {.ldsIsOneObject = true}).verdict,
      Verdict::Proved);

  std::string shader = "f: ds_read_b32 v0, v1\n";
  EXPECT_EQ(check(shader, "gfx900").verdict, Verdict::Proved);
  EXPECT_EQ(check(shader, "gfx900", {.returnsAtEnd = true}).verdict, Verdict::Miscompile);
  EXPECT_EQ(check(shader + "; return to shader part epilog", "gfx900").verdict, Verdict::Miscompile);
  EXPECT_EQ(check(shader, "gfx900", {.isCalled = true}).verdict, Verdict::Miscompile);
}

/// GFX12 in small, as a machine: it keeps real queues, and completes nothing until a wait forces it to.
class SlowestMachine {
public:
  enum Kind { Load, LdsLoad, ScalarLoad, Use, WaitLoad, WaitLds, WaitScalar, Branch, KindCount };
  struct Step {
    Kind kind;
    unsigned number; ///< A register, a count or a target.
  };

  explicit SlowestMachine(std::vector<Step> steps) : steps_(std::move(steps)) {}

  std::string text() const {
    constexpr std::array<std::string_view, KindCount> spellings{"global_load_b32 v#, v[20:21], off",
                                                                "ds_load_b32 v1#, v20",
                                                                "s_load_b32 s#, s[20:21], 0",
                                                                "v_add3_u32 v22, v#, v1#, s#",
                                                                "s_wait_loadcnt #",
                                                                "s_wait_dscnt #",
                                                                "s_wait_kmcnt #",
                                                                "s_cbranch_scc1 .L#"};
    std::string text;
    for (auto [index, step] : llvm::enumerate(steps_)) {
      text += ".L" + std::to_string(index) + ": ";
      for (char c : spellings[step.kind])
        text += c == '#' ? static_cast<char>('0' + step.number) : c;
      text += '\n';
    }
    return text;
  }

  bool canFail(size_t at = 0, std::array<std::vector<unsigned>, 3> queues = {}) {
    if (at == steps_.size() || !seen_.emplace(at, queues).second)
      return false;
    auto [kind, number] = steps_[at];
    if (kind == Use &&
        llvm::any_of(queues, [&](const auto& queue) { return llvm::is_contained(queue, number); }))
      return true;
    if (kind <= ScalarLoad) {
      // LDS writes registers in order.
      if (kind != LdsLoad && llvm::is_contained(queues[kind], number))
        return true;
      queues[kind].push_back(number);
      // Every wait here completes all but the last two, so the order of the others is of no account.
      if (std::vector<unsigned>& queue = queues[kind]; queue.size() > 2) {
        std::sort(queue.begin(), queue.end() - 2);
        queue.erase(std::unique(queue.begin(), queue.end() - 2), queue.end() - 2);
      }
    } else if (kind >= WaitLoad && kind <= WaitScalar && (kind != WaitScalar || number == 0)) {
      std::vector<unsigned>& queue = queues[kind - WaitLoad];
      queue.erase(queue.begin(), queue.end() - std::min<size_t>(number, queue.size()));
    }
    return (kind == Branch && canFail(number, queues)) || canFail(at + 1, queues);
  }

private:
  std::vector<Step> steps_;
  std::set<std::pair<size_t, std::array<std::vector<unsigned>, 3>>> seen_;
};

TEST(Waits, AgreeWithAMachineThatTriesEveryPath) {
  constexpr unsigned length = 9;
  std::mt19937 random(1);
  Target target = describeTarget("amdgcn", "gfx1200");
  std::map<bool, unsigned> outcomes;
  for (unsigned round = 0; round < 2000; ++round) {
    std::vector<SlowestMachine::Step> steps;
    while (steps.size() < length) {
      auto kind = static_cast<SlowestMachine::Kind>(random() % SlowestMachine::KindCount);
      bool isBranch = kind == SlowestMachine::Branch;
      unsigned number = random() % (isBranch ? length : 3);
      steps.push_back({kind, number});
    }
    SlowestMachine machine(steps);
    bool fails = machine.canFail();
    ++outcomes[fails];
    WaitReport report = reportWaits(readAssembly(machine.text(), "random").functions.at(0), target);
    ASSERT_EQ(report.result.verdict, fails ? Verdict::Miscompile : Verdict::Proved) << machine.text();
  }
  EXPECT_GT(outcomes[true], 500);
  EXPECT_GT(outcomes[false], 500);
}

} // namespace
} // namespace wavecheck
