#include "verify/static/hazards/search.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/MathExtras.h>

#include <map>

namespace wavecheck::hazards {
namespace {

constexpr size_t mostOfOneRule = 20;
/// A function that is not at hand takes at least the wait that it begins with, and its return.
constexpr unsigned shortestCallee = 2;

using SitesByRegister = std::map<std::tuple<RegisterFile, unsigned, RegisterHalf>, std::vector<SiteIndex>>;
using Uses = llvm::SmallVector<Register, 4>;

template <class Visit>
void forEachUse(const Event& event, const Site& site, Visit visit) {
  for (const RegisterUses* uses : {&site.reads, &site.writes})
    if (event.direction == Direction::Either ||
        event.direction == (uses == &site.reads ? Direction::Read : Direction::Write))
      for (const RegisterUse& use : *uses)
        if (event.selects(use)) {
          Register reg = use.reg;
          if (event.coversPair && reg.count == 1)
            reg = {reg.file, reg.index & ~1U, 2};
          visit(reg);
        }
}

/// A hazard that is open on some path, just before an instruction runs.
struct Token {
  SiteIndex site = noSite;
  uint32_t previous = noSite; ///< The token that it came from.
  SiteIndex first = noSite;
  SiteIndex between = noSite;
  SiteIndex resume = noSite; ///< Where to return to, if the path went into a call.
  uint8_t elapsed = 0;
  bool isArmed = false; ///< Only the second event is still to come.
  bool touchesRoot = false;
};

class Search {
public:
  Search(const LinkedCode& code, const SearchOptions& options)
      : code_(code), sites_(code.sites), options_(options), visits_(4 * sites_.size()) {
    if (options.weighsWaits)
      result_.needed.resize(sites_.size());
  }

  void apply(const Rule& rule) {
    rule_ = &rule;
    found_ = 0;
    auto mayBeSecond = [&](const Site& site) {
      return rule.second.test(site) || (site.leaves() && (rule.isDueOnLeaving || options_.weighsWaits));
    };
    if (llvm::none_of(sites_, mayBeSecond))
      return;
    if (rule.gap.unit == Gap::Unit::WaitStates)
      followEachInstruction();
    else
      followEachRegister();
  }

  SearchResult take() { return std::move(result_); }

private:
  bool counts(const Event& event, const Site& site) const {
    return event.test(site) && site.isReached &&
           !(options_.skipsInlineAssembly && site.instruction->isInline);
  }

  /// Sets `matched_` to the followed register that the event accesses.
  bool matches(const Event& event, const Site& site) {
    if (!counts(event, site))
      return false;
    bool accesses = event.direction == Direction::None;
    forEachUse(event, site, [&](const Register& reg) {
      for (const Register& followed : followed_)
        if (overlap(reg, followed)) {
          accesses = true;
          matched_ = followed;
          accessed_ = reg;
        }
    });
    return accesses;
  }

  void followEachInstruction() {
    for (SiteIndex origin = 0; origin < sites_.size(); ++origin) {
      if (!counts(rule_->first, sites_[origin]))
        continue;
      followed_.clear();
      // The processors that count wait states forward whole registers.
      forEachUse(rule_->first, sites_[origin],
                 [&](const Register& reg) { followed_.push_back({reg.file, reg.index, reg.count}); });
      if (followed_.empty() && rule_->first.direction != Direction::None)
        continue;
      follow(origin);
      if (options_.weighsWaits)
        weighNoOps(origin);
    }
  }

  /// Follows the same hazard again without each no-op that it passed.
  void weighNoOps(SiteIndex origin) {
    llvm::SmallVector<SiteIndex> passed;
    for (const Token& token : tokens_)
      if (sites_[token.site].has(Trait::Nop))
        passed.push_back(token.site);
    for (SiteIndex noOp : passed) {
      leftOut_ = noOp;
      follow(origin);
    }
    leftOut_ = noSite;
  }

  void followEachRegister() {
    const bool awaitsRegister = rule_->between.direction != Direction::None;
    const SitesByRegister later = sitesOf(awaitsRegister ? rule_->between : rule_->second, false);
    if (awaitsRegister && rule_->gap.unit == Gap::Unit::None && !rule_->confirms)
      findShortcuts();
    for (const auto& [key, origins] : sitesOf(rule_->first, true)) {
      auto [file, index, half] = key;
      auto met = later.find({file, index, RegisterHalf::Whole});
      if (met == later.end() && !rule_->isDueOnLeaving)
        continue;
      if (!shortcuts_.empty() && met != later.end())
        for (SiteIndex site : met->second)
          shortcuts_[site].closedInRound = round_ + 1;
      followed_ = {Register{file, index, 1, half}};
      follow(origins);
    }
    shortcuts_.clear();
  }

  /// An event that accesses no register is filed under one that stands for all.
  SitesByRegister sitesOf(const Event& event, bool byHalves) const {
    SitesByRegister found;
    for (SiteIndex index = 0; index < sites_.size(); ++index) {
      if (!counts(event, sites_[index]))
        continue;
      if (event.direction == Direction::None)
        found[{}].push_back(index);
      forEachUse(event, sites_[index], [&](const Register& reg) {
        for (unsigned i = 0; i < reg.count; ++i)
          found[{reg.file, reg.index + i, byHalves ? reg.half : RegisterHalf::Whole}].push_back(index);
      });
    }
    return found;
  }

  /// A first event may be remembered to the end of the code, for each of a hundred registers. Shortcuts carry
  /// it past the instructions that mean nothing to it, without a look at them.
  void findShortcuts() {
    shortcuts_.assign(sites_.size(), {});
    for (auto [site, shortcut] : llvm::zip(sites_, shortcuts_))
      if (!site.leaves() && !(rule_->isForgottenBy && rule_->isForgottenBy(site)) && !site.next.empty())
        shortcut.next = {site.next.front(), site.next.back()};
  }

  void follow(llvm::ArrayRef<SiteIndex> origins) {
    if (found_ == mostOfOneRule)
      return;
    // Tokens that are not armed outlast most callees, so all calls share one walk of each. Only if a hazard
    // then comes back out of one does it matter where each call returns to.
    const size_t known = result_.violations.size(), found = found_;
    sharesCallees_ = true;
    leftCalleeArmed_ = false;
    walk(origins);
    if (!leftCalleeArmed_ || !rule_->between.test)
      return;
    result_.violations.resize(known);
    found_ = found;
    sharesCallees_ = false;
    // The shortcuts were closed for the round that has just ended.
    for (Shortcut& shortcut : shortcuts_)
      shortcut.closedInRound += shortcut.closedInRound == round_;
    walk(origins);
  }

  void walk(llvm::ArrayRef<SiteIndex> origins) {
    ++round_;
    tokens_.clear();
    length_ = rule_->gap.lengthAfter(sites_[origins[0]]);
    for (SiteIndex origin : origins)
      pass({.site = origin,
            .first = origin,
            .isArmed = !rule_->between.test,
            .touchesRoot = sites_[origin].function == 0},
           noSite);
    for (uint32_t index = 0; index < tokens_.size(); ++index)
      run(index);
  }

  void run(uint32_t index) {
    Token token = tokens_[index];
    if (!token.isArmed && !shortcuts_.empty())
      if (Shortcut shortcut = shortcuts_[token.site];
          shortcut.next[0] != noSite && shortcut.closedInRound != round_) {
        for (SiteIndex next : shortcut.next)
          add(token, next);
        return;
      }
    const Site& site = sites_[token.site];
    if (token.isArmed)
      meet(index);
    Test closes = token.isArmed ? rule_->gap.isClosedBy : rule_->isForgottenBy;
    bool isClosed = closes && closes(site);
    bool isVectorStep = rule_->gap.unit == Gap::Unit::VectorOperations && site.isVectorAlu();
    if (options_.weighsWaits && (isClosed || isVectorStep))
      need(token.site, 1);
    if (isClosed || (supersedes(site) && infers(Inference::Overwritten)))
      return;
    if (rule_->gap.unit == Gap::Unit::WaitStates && token.site != leftOut_)
      token.elapsed += site.waitStates;
    token.elapsed += isVectorStep;
    pass(token, index);
  }

  bool infers(Inference inference) {
    if (options_.without == inference)
      return false;
    result_.inferred.emplace(inference, rule_);
    return true;
  }

  bool supersedes(const Site& site) const {
    return rule_->isSupersededBy && rule_->isSupersededBy(site) &&
           llvm::all_of(followed_, [&](const Register& reg) {
             return llvm::any_of(site.writes, [&](const RegisterUse& use) { return use.reg == reg; });
           });
  }

  /// Sends a token whose instruction has run to all that may come next.
  void pass(Token token, uint32_t index) {
    const Site& site = sites_[token.site];
    token.previous = index;
    if (!token.isArmed && matches(rule_->between, site)) {
      Token armed = token;
      armed.isArmed = true;
      armed.between = token.site;
      pass(armed, index);
    }
    if (site.callsUnfollowed && token.isArmed)
      return;
    bool isCall = site.branching == Branching::Call;
    for (const SiteIndex callee : site.callees) {
      Token entering = token;
      if (isCall)
        entering.resume = site.next.empty() ? noSite : site.next[0];
      add(entering, callee);
    }
    if (site.isReturn) {
      SiteIndex resume = std::exchange(token.resume, noSite);
      leftCalleeArmed_ |= token.isArmed && resume != noSite;
      for (SiteIndex next : resume != noSite ? llvm::ArrayRef(resume)
                                             : llvm::ArrayRef(code_.functions[site.function].continuations))
        add(token, next);
    }
    // An open hazard goes through a callee that is at hand. Any other may well close it, unless only time
    // does.
    if (isCall && token.isArmed && (!site.callsUnknown || rule_->gap.unit != Gap::Unit::WaitStates))
      return;
    if (isCall && rule_->gap.unit == Gap::Unit::WaitStates)
      token.elapsed += shortestCallee;
    const bool endsIfTaken = wroteNothingIfTaken(token) && infers(Inference::NoLaneWritten);
    for (SiteIndex next : llvm::ArrayRef(site.next).drop_back(endsIfTaken ? 1 : 0))
      add(token, next);
  }

  /// Whether the token is at an s_cbranch_execz that has the EXEC of the first event, a plain write of VGPRs.
  bool wroteNothingIfTaken(const Token& token) const {
    const Site& branch = sites_[token.site];
    const Site& first = sites_[token.first];
    if (branch.branching != Branching::IfExec || !branch.has(Trait::Negated) || branch.next.size() != 2 ||
        rule_->gap.unit != Gap::Unit::WaitStates || rule_->first.direction != Direction::Write ||
        first.unit != ExecutionUnit::Valu || first.has(Trait::WritesLane) ||
        first.has(Trait::PermutesLanes) ||
        llvm::any_of(followed_, [](const Register& reg) { return reg.file != RegisterFile::Vgpr; }))
      return false;
    const auto keepsExec = [](const Site& site) {
      return site.branching == Branching::None && !site.writesFile(RegisterFile::Exec);
    };
    return token.first < token.site && std::all_of(&first, &branch, keepsExec);
  }

  void add(Token token, SiteIndex site) {
    if (rule_->gap.unit != Gap::Unit::None && token.elapsed >= length_)
      return;
    const size_t state = 4 * size_t(site) + 2 * size_t(token.isArmed) + (token.resume != noSite);
    Visit& visit = token.resume != noSite && (token.isArmed || !sharesCallees_)
                       ? visitsByCall_[{state, token.resume}]
                       : visits_[state];
    if (visit.round == round_ && visit.elapsed <= token.elapsed)
      return;
    visit = {round_, token.elapsed};
    token.site = site;
    token.touchesRoot |= sites_[site].function == 0;
    tokens_.push_back(token);
  }

  void meet(uint32_t index) {
    const Token& token = tokens_[index];
    const Site& first = sites_[token.first];
    const Site& second = sites_[token.site];
    unsigned missing = rule_->gap.unit == Gap::Unit::None ? 1 : length_ - token.elapsed;
    // Code that is not at hand could use a matrix result, whose gap outlasts any call. A caller or a callee
    // that the root's own report does not see may go on with anything.
    const bool meetsUnseen =
        options_.staysAtRoot && (second.isReturn ? token.resume == noSite : second.callsUnknown);
    if (leftOut_ != noSite && second.leaves() && (first.has(Trait::Mfma) || meetsUnseen))
      need(leftOut_, missing - 1);
    matched_ = accessed_ = followed_.empty() ? Register() : followed_[0];
    if (!matches(rule_->second, second) && !(rule_->isDueOnLeaving && second.leaves()))
      return;
    if (found_ == mostOfOneRule || (options_.staysAtRoot && !token.touchesRoot))
      return;
    if (rule_->confirms) {
      auto path = llvm::map_to_vector(pathTo(index, false), [&](SiteIndex each) { return &sites_[each]; });
      if (!rule_->confirms({first, second, matched_, path}))
        return;
    }
    if (getsLaterResult(index) && infers(Inference::Overwritten))
      return;
    if (leftOut_ != noSite)
      return need(leftOut_, missing);
    ++found_;
    Violation& violation = result_.violations.emplace_back(
        Violation{rule_, token.first, token.between, token.site, std::nullopt, missing, pathTo(index, true)});
    if (rule_->first.direction != Direction::None)
      violation.reg = accessed_.count < matched_.count ? accessed_ : matched_;
  }

  /// Whether all that the second event reads of the first one's result has been overwritten: an MFMA's by
  /// another MFMA, or as the rule allows.
  bool getsLaterResult(uint32_t index) const {
    const bool isOfMfma = sites_[tokens_[index].first].has(Trait::Mfma);
    if ((!isOfMfma && !rule_->isSupersededBy) || rule_->first.direction != Direction::Write ||
        rule_->second.direction != Direction::Read)
      return false;
    const auto writesAll = [&](const RegisterUse& use) {
      return use.reg.file == accessed_.file && use.reg.index <= accessed_.index &&
             accessed_.index + accessed_.count <= use.reg.index + use.reg.count;
    };
    unsigned reads = 0;
    forEachUse(rule_->second, sites_[tokens_[index].site],
               [&](const Register& reg) { reads += overlap(reg, matched_); });
    return reads == 1 && llvm::any_of(pathTo(index, true), [&](SiteIndex each) {
             const Site& site = sites_[each];
             return (isOfMfma ? site.has(Trait::Mfma) : rule_->isSupersededBy(site)) &&
                    llvm::any_of(site.writes, writesAll) && isOnlyWayTo(each, tokens_[index].site);
           });
  }

  /// Whether every path to `to` comes straight from `from`. A token stands for longer paths too.
  bool isOnlyWayTo(SiteIndex from, SiteIndex to) const {
    const auto isBetween = [&](SiteIndex index) { return from < index && index <= to; };
    for (SiteIndex index = 0; index < sites_.size(); ++index)
      if (isBetween(index + 1) ? sites_[index].branching != Branching::None
                               : llvm::any_of(sites_[index].next, isBetween))
        return false;
    return from < to;
  }

  std::vector<SiteIndex> pathTo(uint32_t index, bool onlyArmed) const {
    std::vector<SiteIndex> path;
    for (index = tokens_[index].previous; index != noSite && (tokens_[index].isArmed || !onlyArmed);
         index = tokens_[index].previous)
      path.push_back(tokens_[index].site);
    std::ranges::reverse(path);
    return path;
  }

  void need(SiteIndex site, unsigned waitStates) {
    result_.needed[site] = std::max<unsigned>(result_.needed[site], waitStates);
  }

  struct Visit {
    uint32_t round = 0;
    uint8_t elapsed = 0;
  };

  struct Shortcut {
    std::array<SiteIndex, 2> next{noSite, noSite};
    uint32_t closedInRound = 0; ///< The instruction accesses the register that this round follows.
  };

  const LinkedCode& code_;
  const std::vector<Site>& sites_;
  const SearchOptions& options_;
  SearchResult result_;

  const Rule* rule_ = nullptr;
  size_t found_ = 0;
  unsigned length_ = 0;
  Uses followed_;
  Register matched_;
  Register accessed_;
  SiteIndex leftOut_ = noSite;
  uint32_t round_ = 0;
  std::vector<Visit> visits_; ///< For each site: armed or not, and inside a call or not.
  llvm::DenseMap<std::pair<size_t, SiteIndex>, Visit> visitsByCall_; ///< The same, for each return site.
  bool sharesCallees_ = true;
  bool leftCalleeArmed_ = false;
  std::vector<Token> tokens_;
  std::vector<Shortcut> shortcuts_;
};

} // namespace

unsigned Gap::lengthAfter(const Site& first) const {
  return lengths[first.passes == 0 ? 0 : std::clamp(llvm::Log2_32(first.passes), 1U, 4U) - 1];
}

SearchResult search(const LinkedCode& code, llvm::ArrayRef<const Rule*> rules, const SearchOptions& options) {
  Search search(code, options);
  for (const Rule* rule : rules)
    search.apply(*rule);
  return search.take();
}

} // namespace wavecheck::hazards
