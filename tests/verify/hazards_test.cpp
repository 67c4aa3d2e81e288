#include "verify/static/hazards/hazards.h"

#include "support/errors.h"
#include "support/files.h"
#include "verify/static/hazards/rule.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace wavecheck {
namespace {

using llvm::StringRef;
using testing::HasSubstr;

struct Case {
  Target target;
  std::string remarks;
  std::string code;
};

std::string withLineBreaks(StringRef code) { return llvm::join(llvm::split(code, "; "), "\n"); }

const std::vector<Case>& allCases() {
  static const std::vector<Case> cases = [] {
    std::vector<Case> read;
    std::string text = readFile(WAVECHECK_SOURCE_DIR "/tests/verify/hazards_cases.txt");
    for (StringRef line : llvm::split(text, '\n')) {
      if (line.empty() || line.starts_with('#'))
        continue;
      auto [processor, features] = line.split(" |").first.split(' ');
      auto [remarks, code] = line.split(" |").second.split("| ");
      read.push_back(
          {describeTarget("amdgcn", processor, features), remarks.trim().str(), withLineBreaks(code)});
    }
    return read;
  }();
  return cases;
}

StaticReport lint(const std::string& code, const Target& target) {
  Assembly assembly = readAssembly(code, "case");
  StaticReport report;
  findHazards({.assembly = assembly, .code = assembly.functions.at(0), .target = target, .isLint = true},
              report);
  return report;
}

/// The instructions that a fix adds.
std::vector<std::string> addedBy(const StaticFault& fault) {
  std::vector<std::string> added;
  if (auto [list, line] = StringRef(fault.fix).split("` before line "); !line.empty())
    for (StringRef instruction : llvm::split(list.drop_front(), "` and `"))
      added.push_back(instruction.str());
  return added;
}

std::string remarksOn(const Case& each) {
  try {
    StaticReport report = lint(each.code, each.target);
    std::vector<std::string> remarks;
    remarks.reserve(report.faults.size());
    for (const StaticFault& fault : report.faults)
      remarks.push_back(fault.rule + (addedBy(fault).empty() ? "" : ": ") + llvm::join(addedBy(fault), ", "));
    for (const StaticAdvice& advice : report.advice)
      remarks.push_back(std::to_string(advice.place.line) + "? " + advice.message);
    if (report.faults.empty())
      for (const std::string& id : report.assumes)
        remarks.push_back("assumes " + id);
    return llvm::join(remarks, "; ");
  } catch (const Unsupported& unsupported) {
    return std::string("unsupported ") + unsupported.what();
  }
}

TEST(Hazards, FollowEachRule) {
  for (const Case& each : allCases())
    EXPECT_EQ(remarksOn(each), each.remarks) << each.target.processor << "\n" << each.code;
}

TEST(Hazards, AreMendedByTheirFix) {
  for (const Case& each : allCases()) {
    if (!StringRef(each.remarks).contains(": "))
      continue;
    StaticFault fault = lint(each.code, each.target).faults.at(0);
    std::string code = each.code;
    code.insert(code.rfind(fault.second->instruction), llvm::join(addedBy(fault), "\n") + "\n");
    EXPECT_EQ(lint(code, each.target).result().reason, "") << code;
  }
}

std::vector<hazards::Heading> allHeadings() {
  std::vector<hazards::Heading> headings;
  for (const hazards::Rule& rule : hazards::allRules())
    headings.push_back(rule.heading);
  for (const hazards::FormRule& rule : hazards::formRules())
    headings.push_back(rule.heading);
  return headings;
}

TEST(Hazards, EachRuleHasACase) {
  std::set<StringRef> broken;
  for (const Case& each : allCases())
    broken.insert(StringRef(each.remarks).split(':').first);
  for (const hazards::Heading& heading : allHeadings())
    EXPECT_TRUE(heading.source.evidence < hazards::Evidence::Compilers || broken.contains(heading.id))
        << heading.id;
}

Result verify(StringRef code, const char* processor, Verdict values, Progress progress = {}) {
  Assembly assembly = readAssembly(withLineBreaks(code), "case");
  Target target = describeTarget("amdgcn", processor);
  return withStaticChecks({assembly, assembly.functions.at(0), target, nullptr, {}, progress},
                          [&] { return Result{.verdict = values}; });
}

constexpr const char* laneSelect =
    "v_readfirstlane_b32 s4, v1; s_cbranch_scc0 .L; s_nop 2; .L: v_readlane_b32 s5, v0, s4";

TEST(Hazards, NameBothInstructionsThePathTheSourceAndTheFix) {
  Result result = verify(laneSelect, "gfx900", Verdict::Unsupported);
  EXPECT_EQ(result.verdict, Verdict::Miscompile);
  EXPECT_EQ(brokenRule(result), "valu-lane-select");
  EXPECT_EQ(
      result.reason,
      "valu-lane-select: `v_readlane_b32 s5, v0, s4` (line 4) reads s4 after `v_readfirstlane_b32 s4, v1` "
      "(line 1) writes it, with 1 of 4 wait states between them, by way of `s_cbranch_scc0 .L` (line 2) "
      "(Vega guide, 4.5); it needs `s_nop 2` before line 4");
}

TEST(Hazards, KnownOnlyFromCompilersHideNoWrongValue) {
  const char* code = "v_rcp_f32 v0, v0; v_not_b32 v0, v0";
  for (Verdict values : {Verdict::Proved, Verdict::Undefined, Verdict::Unsupported}) {
    EXPECT_EQ(verify(code, "gfx1100", values).verdict, Verdict::Inconclusive);
    EXPECT_THAT(verify(code, "gfx1100", values).reason, testing::StartsWith("trans-use: "));
  }
  EXPECT_EQ(verify(code, "gfx1100", Verdict::Miscompile).verdict, Verdict::Miscompile);
}

TEST(Hazards, AreNotTheCompilersInInlineAssemblyOrBeforeItsPass) {
  const char* code = "f:; ;;#ASMSTART; v_readfirstlane_b32 s4, v1; ;;#ASMEND; v_readlane_b32 s5, v0, s4";
  EXPECT_EQ(verify(code, "gfx900", Verdict::Proved).verdict, Verdict::Proved);
  EXPECT_EQ(lint(withLineBreaks(code), describeTarget("amdgcn", "gfx900")).result().verdict,
            Verdict::Miscompile);
  EXPECT_EQ(verify(laneSelect, "gfx900", Verdict::Proved, {.hasNoOps = false}).verdict, Verdict::Proved);
}

TEST(Hazards, CoverTheCalleesOfCallees) {
  Result result =
      verify("k: s_mov_b32 s4, f@abs32@lo; s_swappc_b64 s[30:31], s[4:5]; s_endpgm; "
             "f: s_waitcnt 0; s_mov_b32 s4, g@abs32@lo; s_setpc_b64 s[4:5]; "
             "g: s_waitcnt 0; v_not_b32 v1, v1; v_mov_b32_dpp v0, v1 row_shr:1; s_setpc_b64 s[30:31]",
             "gfx900", Verdict::Proved);
  EXPECT_THAT(result.reason, testing::AllOf(HasSubstr("valu-dpp"), HasSubstr("in the callee g")));
}

TEST(Hazards, AreNotHiddenByACalleeThatCannotBeFollowed) {
  auto verdict = [](const std::string& before, const std::string& after) {
    return verify("k: s_mov_b32 s6, f@abs32@lo; v_readfirstlane_b32 s40, v1; " + before +
                      "s_swappc_b64 s[30:31], s[6:7]; " + after +
                      "s_endpgm; f: s_waitcnt 0; s_setvskip s0, 0; s_nop 7; s_setpc_b64 s[30:31]",
                  "gfx900", Verdict::Proved)
        .verdict;
  };
  EXPECT_EQ(verdict("v_readlane_b32 s5, v0, s40; ", ""), Verdict::Miscompile);
  EXPECT_EQ(verdict("", "v_readlane_b32 s5, v0, s40; "), Verdict::Unsupported);
}

TEST(Hazards, NameTheBugAsAllRulesButThatOfWaitsDo) {
  auto name = [](const char* method) {
    return ruleThatNamesBug({.verdict = Verdict::Miscompile, .method = method, .reason = "rule: broken"});
  };
  for (const char* method : {"hazards", "memory-model", "launch"})
    EXPECT_EQ(name(method), "rule") << method;
  EXPECT_EQ(name("waits"), "");
}

/// Runs of neighbours are joined, as in `gfx600 to gfx950`.
std::string processorsOf(const hazards::Heading& heading) {
  static const auto targets = [] {
    std::vector<std::pair<Target, Target>> both;
    for (const char* name : {"gfx600", "gfx700", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950",
                             "gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1200"})
      both.emplace_back(describeTarget("amdgcn", name), describeTarget("amdgcn", name, "+wavefrontsize64"));
    return both;
  }();
  std::vector<std::string> runs;
  bool isWave64Only = true;
  for (size_t first = 0, end = 0; first < targets.size(); first = std::max(end, first + 1)) {
    for (end = first; end < targets.size() && heading.applies(targets[end].second); ++end)
      isWave64Only = isWave64Only && !heading.applies(targets[end].first);
    if (end != first)
      runs.push_back(targets[first].first.processor +
                     (end - first > 1 ? " to " + targets[end - 1].first.processor : ""));
  }
  return llvm::join(runs, ", ") + (isWave64Only ? ", wave64" : "");
}

std::string gapOf(const hazards::Gap& gap) {
  if (gap.unit == hazards::Gap::Unit::None || gap.remedy)
    return gap.remedy ? gap.remedy : "`" + std::string(gap.repair) + "`";
  std::vector<std::string> figures;
  for (unsigned length : gap.lengths)
    if (figures.empty() || !llvm::all_equal(gap.lengths))
      figures.push_back(std::to_string(length));
  return llvm::join(figures, "/") + (gap.unit == hazards::Gap::Unit::WaitStates ? "" : " VALU") +
         (gap.repair ? ", or `" + std::string(gap.repair) + "`" : "");
}

TEST(Hazards, PageIsCurrent) {
  std::string page =
      "# Hazard rules\n\n"
      "These are the rules of the [hazard check](../using/lint.md#hazards). The page is made from the tables "
      "in\n"
      "`verify/static/hazards/`: `WAVECHECK_UPDATE_DOCS=1 scripts/test` renews it.\n\n"
      "A bare number under *Needs* counts wait states. Four numbers are for a first instruction of 2, 4, 8 "
      "and 16\n"
      "passes, and are 0 where none is needed or no instruction has that many. Each processor stands for its "
      "kind.\n";
  constexpr std::array titles{"Precautions, which are never reported", "Liberties, which `assumes` lists",
                              "Known only from compilers: `inconclusive`",
                              "Stated in AMD's guides: `miscompile`"};
  for (size_t level = titles.size(); level-- > 0;) {
    page += std::string("\n## ") + titles[level] +
            "\n\n| Rule | Processors | What must not happen | Needs | Source |\n|---|---|---|---|---|\n";
    auto add = [&](const hazards::Heading& heading, const std::string& needs) {
      if (static_cast<size_t>(heading.source.evidence) == level)
        page += llvm::join_items(" | ", std::string("| `") + heading.id + "`", processorsOf(heading),
                                 heading.meaning, needs, heading.source.name) +
                " |\n";
    };
    for (const hazards::Rule& rule : hazards::allRules())
      add(rule.heading, gapOf(rule.gap));
    for (const hazards::FormRule& rule : hazards::formRules())
      add(rule.heading, "");
  }
  const std::string path = WAVECHECK_SOURCE_DIR "/docs/reference/hazard-rules.md";
  if (std::getenv("WAVECHECK_UPDATE_DOCS"))
    writeFile(path, page);
  EXPECT_TRUE(readFile(path) == page) << "the top of " << path << " says how to renew it";
}

} // namespace
} // namespace wavecheck
