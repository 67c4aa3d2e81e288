#include "verify/static/hazards/hazards.h"

#include "codegen/target/cdna5.h"
#include "semantics/isa/wave.h"
#include "support/errors.h"
#include "verify/static/hazards/search.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

namespace wavecheck {
namespace {

using namespace hazards;

constexpr const char* checkName = "hazards";

bool holds(const Heading& heading, const Target& target, const Progress& progress) {
  return progress.*heading.isDue && heading.applies(target);
}

std::vector<const Rule*> rulesFor(const Target& target, const Progress& progress, bool withPrecautions) {
  std::vector<const Rule*> rules;
  for (const Rule& rule : allRules())
    if ((withPrecautions || rule.heading.source.evidence != Evidence::Precaution) &&
        holds(rule.heading, target, progress))
      rules.push_back(&rule);
  return rules;
}

void forEachBreach(const LinkedCode& code, const Progress& progress, SiteIndex end,
                   llvm::function_ref<void(const Heading&, SiteIndex, const Breach&)> visit) {
  for (const FormRule& rule : formRules())
    if (holds(rule.heading, code.target, progress))
      for (SiteIndex index = 0; index < end; ++index)
        if (code.sites[index].isReached && rule.test(code.sites[index]))
          if (std::optional<Breach> breach = rule.check(code, index))
            visit(rule.heading, index, *breach);
}

/// Of the violations that one addition before one instruction mends, the surest and then the widest.
std::vector<Violation> distinct(std::vector<Violation> violations) {
  auto weight = [](const Violation& each) {
    return std::pair(each.rule->heading.source.evidence, each.missing);
  };
  std::map<std::pair<SiteIndex, std::string_view>, Violation> worst;
  for (Violation& violation : violations) {
    const Gap& gap = violation.rule->gap;
    const char* fix = gap.remedy ? gap.remedy : gap.repair ? gap.repair : "";
    Violation& known = worst[{violation.second, fix}];
    if (!known.rule || weight(known) < weight(violation))
      known = std::move(violation);
  }
  violations.clear();
  for (Violation& violation : llvm::make_second_range(worst))
    violations.push_back(std::move(violation));
  return violations;
}

std::vector<std::string> instructionsThatMend(const Violation& violation, const LinkedCode& code) {
  const Gap& gap = violation.rule->gap;
  if (gap.unit == Gap::Unit::VectorOperations && isCdna5(code.target)) {
    // The guide's rules ask for one VALU after a WMMA, and LLVM's for as many as it overlaps.
    const Site& first = code.sites[violation.first];
    const bool isNext = violation.missing == gap.lengthAfter(first);
    return std::vector<std::string>(std::max<unsigned>(violation.missing, isNext ? first.passes : 0),
                                    gap.repair);
  }
  if (gap.repair)
    return {gap.repair};
  std::vector<std::string> noOps;
  const unsigned longest = code.target.generation < Generation::Gfx8 ? 8 : 16;
  for (unsigned left = gap.remedy ? 0 : violation.missing; left != 0; left -= std::min(left, longest))
    noOps.push_back("s_nop " + std::to_string(std::min(left, longest) - 1));
  return noOps;
}

std::string spell(const Register& reg) {
  if (reg.count == 1)
    return registerName(reg);
  std::string first = registerName({reg.file, reg.index});
  llvm::StringRef prefix = llvm::StringRef(first).rtrim("0123456789");
  if (prefix.consume_back("_lo"))
    return prefix.str();
  return prefix.str() + "[" + std::to_string(reg.index) + ":" + std::to_string(reg.index + reg.count - 1) +
         "]";
}

class Reporter {
public:
  explicit Reporter(const LinkedCode& code) : code_(code) {}

  StaticFault faultOf(const Violation& violation) const {
    const Rule& rule = *violation.rule;
    StaticFault fault = faultOf(
        rule.heading, violation.between != noSite ? violation.between : violation.first, violation.second);
    for (SiteIndex index : violation.path)
      fault.path.push_back(place(index));
    fault.message = messageOf(violation) + routeOf(violation);
    std::vector<std::string> added = instructionsThatMend(violation, code_);
    fault.fix = rule.gap.remedy ? rule.gap.remedy
                                : "`" + llvm::join(added, "` and `") + "` before line " +
                                      std::to_string(fault.second->line);
    return fault;
  }

  StaticFault faultOf(const Heading& heading, SiteIndex index, const Breach& breach) const {
    StaticFault fault = faultOf(heading, index, breach.at);
    if (index == breach.at)
      fault.first.reset();
    for (SiteIndex between = index + 1; between < breach.at; ++between)
      fault.path.push_back(place(between));
    fault.message = cite(place(breach.at)) + " " + breach.problem;
    fault.fix = breach.fix;
    return fault;
  }

private:
  Place place(SiteIndex index) const { return placeOf(*code_.sites[index].instruction); }

  StaticFault faultOf(const Heading& heading, SiteIndex first, SiteIndex second) const {
    unsigned function = code_.sites[second].function;
    return {.check = checkName,
            .rule = heading.id,
            .source = heading.source.name,
            .verdict =
                heading.source.evidence == Evidence::Guide ? Verdict::Miscompile : Verdict::Inconclusive,
            .first = place(first),
            .second = place(second),
            .callee = function == 0 ? "" : code_.functions[function].code->name};
  }

  /// As in "`v_not_b32 v1, v0` (line 3) reads v0".
  std::string act(SiteIndex index, const Event& event, const std::string& object,
                  bool isAside = false) const {
    constexpr std::array verbs{"", " reads ", " writes ", " uses "};
    bool hasObject =
        event.direction != Direction::None && event.test(code_.sites[index]) && !code_.sites[index].leaves();
    return cite(place(index)) + (hasObject && isAside ? ", which" : "") +
           (hasObject ? verbs[static_cast<size_t>(event.direction)] + object : "");
  }

  std::string messageOf(const Violation& violation) const {
    const Rule& rule = *violation.rule;
    std::string name = violation.reg ? spell(*violation.reg) : "";
    bool isNamed = rule.second.direction != Direction::None && !code_.sites[violation.second].leaves();
    std::string text = act(violation.second, rule.second, name) + (isNamed ? " after " : " follows ");
    if (violation.between != noSite)
      text += act(violation.between, rule.between, isNamed ? "it" : name, !isNamed) + " and, before that, ";
    text += act(violation.first, rule.first,
                rule.first.coversPair ? "its pair"
                : isNamed             ? "it"
                                      : name,
                !isNamed);
    if (rule.gap.unit == Gap::Unit::None)
      return text;
    unsigned length = rule.gap.lengthAfter(code_.sites[violation.first]);
    return text + ", with " + std::to_string(length - violation.missing) + " of " + std::to_string(length) +
           (rule.gap.unit == Gap::Unit::WaitStates ? " wait state" : " VALU") + (length == 1 ? "" : "s") +
           " between them";
  }

  /// The branches, calls and returns that the path takes.
  std::string routeOf(const Violation& violation) const {
    constexpr size_t mostCited = 6;
    std::vector<std::string> taken;
    for (auto [step, index] : llvm::enumerate(violation.path))
      if ((step + 1 < violation.path.size() ? violation.path[step + 1] : violation.second) != index + 1 ||
          code_.sites[index].leaves())
        if (taken.size() <= mostCited)
          taken.push_back(taken.size() == mostCited ? "..." : cite(place(index)));
    return taken.empty() ? "" : ", by way of " + llvm::join(taken, ", ");
  }

  const LinkedCode& code_;
};

/// One that is part of a clause's length cannot simply go, and one that is never reached is padding.
std::vector<SiteIndex> removableWaits(const LinkedCode& code, Traits kinds) {
  std::vector<SiteIndex> removable;
  SiteIndex clauseEnd = 0;
  for (SiteIndex index = 0; index < code.functions[0].end; ++index) {
    const Site& site = code.sites[index];
    if (site.has(Trait::Clause))
      clauseEnd = index + 1 + site.clauseLength();
    if (site.isReached && site.hasAny(kinds) && site.unit != ExecutionUnit::Lds && index >= clauseEnd)
      removable.push_back(index);
  }
  return removable;
}

/// For each instruction of the root, the least that has gone by since its entry, up to `most`.
std::vector<unsigned> distancesFromEntry(const LinkedCode& code, unsigned most,
                                         llvm::function_ref<unsigned(const Site&)> lengthOf) {
  std::vector<unsigned> distances(code.functions[0].end, most);
  for (std::vector<std::pair<SiteIndex, unsigned>> pending{{0, 0}}; !pending.empty();) {
    const auto [index, distance] = pending.back();
    pending.pop_back();
    if (distance >= distances[index])
      continue;
    distances[index] = distance;
    for (const SiteIndex next : code.sites[index].next)
      pending.emplace_back(next, distance + lengthOf(code.sites[index]));
  }
  return distances;
}

/// The no-ops so near the entry that a hazard which a caller began may still be open.
std::vector<bool> mayServeCaller(const LinkedCode& code, llvm::ArrayRef<const Rule*> rules) {
  unsigned longest = 1;
  for (const Rule* rule : rules)
    longest = std::max<unsigned>(longest, std::ranges::max(rule->gap.lengths));
  const std::vector<unsigned> waitStates =
      distancesFromEntry(code, longest, [](const Site& site) { return site.waitStates; });
  const std::vector<unsigned> vectorOperations =
      distancesFromEntry(code, longest, [](const Site& site) { return site.isVectorAlu(); });
  std::vector<bool> serves(waitStates.size());
  for (size_t index = 0; index < serves.size(); ++index)
    serves[index] = (code.sites[index].isVectorAlu() ? vectorOperations : waitStates)[index] < longest;
  return serves;
}

bool mayBeCalled(const StaticSubject& subject, const LinkedCode& code) {
  const auto goesBack = [](const Site& site) {
    return site.function == 0 && site.branching == Branching::SetPc && site.leaves();
  };
  return subject.isEnteredByCode || llvm::any_of(code.sites, goesBack) ||
         subject.waits.isCalled.value_or(false);
}

void advise(const LinkedCode& code, const SearchResult& result, const std::vector<bool>& isKept,
            StaticReport& report) {
  for (SiteIndex index : removableWaits(code, {Trait::Nop})) {
    if (!isKept.empty() && isKept[index])
      continue;
    const Site& site = code.sites[index];
    unsigned needed = result.needed[index];
    if (needed == 0)
      report.advice.push_back(
          {checkName, "unneeded", placeOf(*site.instruction), "no rule needs this no-op"});
    else if (needed < site.waitStates)
      report.advice.push_back({checkName, "too-strong", placeOf(*site.instruction),
                               "s_nop " + std::to_string(needed - 1) + " would do"});
  }
}

bool isCompute(const llvm::Function& source) {
  using namespace llvm::CallingConv;
  return llvm::is_contained({AMDGPU_KERNEL, AMDGPU_CS, AMDGPU_CS_Chain, AMDGPU_CS_ChainPreserve},
                            source.getCallingConv());
}

/// Then the source may be to blame for what follows the release of its VGPRs.
bool sendsReleaseItself(const llvm::Function& source) {
  using namespace llvm::PatternMatch;
  return llvm::any_of(llvm::instructions(source), [](const llvm::Instruction& instruction) {
    return match(&instruction, m_Intrinsic<llvm::Intrinsic::amdgcn_s_sendmsg>(m_SpecificInt(releaseMessage)));
  });
}

/// The target without the feature of a rule that this code is exempt from, if there is one.
std::optional<Target> narrowedTarget(const StaticSubject& subject) {
  std::optional<Target> target;
  auto exempt = [&](TargetFeature feature, bool isExempt) {
    if (isExempt && subject.target.has(feature))
      (target ? *target : target.emplace(subject.target)).features.erase(std::string(feature.name()));
  };
  exempt("xnack-support", llvm::StringRef(subject.assembly.targetId).contains(":xnack-"));
  exempt("required-export-priority", subject.source && isCompute(*subject.source));
  return target;
}

} // namespace

llvm::ArrayRef<Rule> hazards::allRules() {
  static const std::vector<Rule> rules = [] {
    std::vector<Rule> all = waitStateRules();
    llvm::append_range(all, matrixRules());
    llvm::append_range(all, dependencyRules());
    llvm::append_range(all, cdna5Rules());
    return all;
  }();
  return rules;
}

void findHazards(const StaticSubject& subject, StaticReport& report) {
  const Progress& progress = subject.progress;
  if (!progress.hasWaits && !progress.hasNoOps && !progress.hasAluWaits)
    return;
  std::optional<Target> changed = narrowedTarget(subject);
  // `lint` gives each callee a report of its own.
  LinkedCode code(subject.assembly, subject.code, changed ? *changed : subject.target, subject.waits.isCalled,
                  subject.isLint ? CalleeDepth::Near : CalleeDepth::All);
  bool advises = subject.isLint && progress.hasNoOps && !removableWaits(code, {Trait::Nop}).empty();
  const std::vector<const Rule*> rules = rulesFor(code.target, progress, advises);
  SearchOptions options{
      .skipsInlineAssembly = !subject.isLint, .staysAtRoot = subject.isLint, .weighsWaits = advises};
  SearchResult result = search(code, rules, options);
  for (const auto& [inference, rule] : result.inferred) {
    options.without = inference;
    if (rule->heading.source.evidence >= Evidence::Compilers &&
        !search(code, rule, options).violations.empty())
      report.assume(inference == Inference::Overwritten ? "overwrite-ends-hazard" : "no-lane-no-hazard");
  }
  std::erase_if(result.violations, [&](const Violation& violation) {
    const Heading& heading = violation.rule->heading;
    if (heading.source.evidence == Evidence::Liberty)
      report.assume(heading.id);
    return heading.source.evidence < Evidence::Compilers;
  });

  Reporter reporter(code);
  size_t known = report.faults.size();
  for (const Violation& violation : distinct(std::move(result.violations))) {
    report.faults.push_back(reporter.faultOf(violation));
    if (subject.source && code.sites[violation.first].releasesVgprs() && sendsReleaseItself(*subject.source))
      report.faults.back().verdict = Verdict::Inconclusive;
  }
  forEachBreach(code, progress, subject.isLint ? code.functions[0].end : code.sites.size(),
                [&](const Heading& heading, SiteIndex index, const Breach& breach) {
                  if (heading.source.evidence == Evidence::Liberty)
                    report.assume(heading.id);
                  else if (subject.isLint || !code.sites[index].instruction->isInline)
                    report.faults.push_back(reporter.faultOf(heading, index, breach));
                });
  if (code.isCutShort)
    report.assume("deep-callees");
  if (code.refusal)
    throw Unsupported(*code.refusal);
  if (advises && report.faults.size() == known)
    advise(code, result, mayBeCalled(subject, code) ? mayServeCaller(code, rules) : std::vector<bool>(),
           report);
}

HazardRepairs findRepairs(const MachineFunction& function, const Target& target, bool isCalled) {
  LinkedCode code({}, function, target, isCalled, CalleeDepth::Near);
  std::vector<const Rule*> rules = rulesFor(target, {}, true);
  std::erase_if(rules, [](const Rule* rule) { return rule->heading.source.evidence == Evidence::Liberty; });
  SearchResult result = search(code, rules, {.weighsWaits = true});
  HazardRepairs found;
  for (const Violation& violation : result.violations) {
    std::vector<std::string> added = instructionsThatMend(violation, code);
    found.repairs.push_back({violation.rule->heading.id, violation.second, added.empty() ? "" : added[0]});
  }
  forEachBreach(code, {}, code.sites.size(), [&](const Heading& heading, SiteIndex index, const Breach&) {
    found.repairs.push_back({heading.id, index});
  });
  for (SiteIndex index : removableWaits(code, {Trait::Nop, Trait::DependencyWait}))
    if (result.needed[index] == 0)
      found.needless.push_back(index);
  return found;
}

} // namespace wavecheck
