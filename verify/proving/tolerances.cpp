#include "verify/proving/tolerances.h"

#include "semantics/prover/accuracy.h"
#include "semantics/prover/diagram.h"
#include "semantics/prover/float_scale.h"
#include "semantics/term/operators.h"
#include "verify/core/terms.h"
#include "verify/proving/translation.h"

#include <llvm/ADT/DenseSet.h>

#include <map>

namespace wavecheck {
namespace {

constexpr unsigned widestTolerance = 5;
/// The treatment of denormals may be an input of this width.
constexpr unsigned modeWidth = 2;
constexpr unsigned deepestFormula = 40;
/// The expansions split a float in two by clearing these bits.
constexpr int64_t upperPart = -0x1000;

/// `mustBeExact ? exact : exact stepped by up to so many places`, as the option chooses.
struct Site {
  Term term;
  Term option;
  unsigned steps = 0;

  Term mustBeExact() const { return term[0]; }
  Float exact() const { return {term[1], FloatDetail::unpack(term[1].detail()).format}; }
};

std::optional<Site> siteOf(Term term) {
  if (!term.is(Op::Ite) || !term[1].is(Op::Math) || isApproximation(term[1]) ||
      !hasErrorAnalysis(FloatDetail::unpack(term[1].detail()).function))
    return {};
  Site site{term};
  for (const Term variable : variablesOf(term[2]))
    if (dependsOn(variable, Role::Option) && (!site.option || variable.id() > site.option.id()))
      site.option = variable;
  if (!site.option || site.option.width() > widestTolerance ||
      llvm::is_contained(variablesOf(term[0]), site.option))
    return {};
  for (site.steps = 1; site.steps < 1U << (site.option.width() - 1); ++site.steps) {
    const Term steps = smin(smax(site.option, -int64_t{site.steps}), site.steps);
    if (ite(term[0], site.exact(), stepBy(site.exact(), steps)).bits == term)
      return site;
  }
  return {};
}

/// The sites, operands first. There are none if a rewrite has let one's option out of it.
std::vector<Site> sitesIn(llvm::ArrayRef<Term> roots) {
  const std::vector<Term> terms = postOrder(roots);
  std::vector<Site> sites;
  llvm::DenseSet<unsigned> showsOption;
  llvm::DenseMap<unsigned, Term> optionOf;
  for (const Term term : terms)
    if (const std::optional<Site> site = siteOf(term)) {
      sites.push_back(*site);
      optionOf[term.id()] = site->option;
      if (!showsOption.insert(site->option.id()).second)
        return {};
    }
  const auto shows = [&](Term term) { return showsOption.contains(term.id()); };
  for (const Term term : llvm::ArrayRef(terms).take_front(sites.empty() ? 0 : terms.size()))
    if (std::ranges::any_of(term.operands().drop_back(optionOf.contains(term.id())), shows))
      showsOption.insert(term.id());
  return std::ranges::any_of(roots, shows) ? std::vector<Site>() : sites;
}

/// What an operand is a simple function of, if both sides may have folded that function into others.
Float inputOf(Float operand) {
  for (;;) {
    const Term bits = operand.bits;
    const FloatDetail detail = FloatDetail::unpack(bits.detail());
    if (bits.is(Op::FConvert) && widthOf(detail.from) < bits.width())
      operand = {bits[0], detail.from};
    else if (bits.is(Op::Flush) || isNegation(bits) ||
             (bits.is(Op::And) && bits == fabs(operand.withBits(bits[0])).bits))
      operand.bits = bits[0];
    else if (bits.is(Op::Ite) &&
             inputOf(operand.withBits(bits[1])).bits == inputOf(operand.withBits(bits[2])).bits)
      operand.bits = bits[1];
    else
      return operand;
  }
}

/// Copies the terms that, but for their NaNs, are functions of one float to a graph where it is a variable.
class Formulas {
public:
  /// They may depend on `mode` too.
  Formulas(Float input, Term mode, Graph& into) : mode_(mode), into_(into) {
    copies_[input.bits.id()] = {
        into.input("x" + std::to_string(input.bits.width()), input.bits.width(), Scope::Lane)};
    addParts(input.bits);
  }

  /// No term if it is none of those. Its operands must have been offered.
  Term offer(Term term) {
    if (!copies_.contains(term.id()))
      if (const Copy made = copy(term); made.term && made.depth <= deepestFormula) {
        copies_[term.id()] = made;
        if (term.is(Op::WithNaN) || term.is(Op::Flush) || term.is(Op::Math))
          addParts(term);
      }
    return copies_.lookup(term.id()).term;
  }

private:
  struct Copy {
    Term term;
    unsigned depth = 0;
  };

  Copy copy(Term term) const {
    if (term.isConstant())
      return {into_.constant(term.value())};
    if (isOpaque(term))
      return {term == mode_ ? into_.input("mode", term.width(), Scope::Wave) : Term()};
    llvm::SmallVector<Term, 3> operands;
    unsigned depth = 0;
    for (size_t i = 0; i < term.operands().size(); ++i) {
      const Copy operand = copies_.lookup(term[term.is(Op::WithNaN) ? 0 : i].id());
      if (!operand.term)
        return {};
      operands.push_back(operand.term);
      depth = std::max(depth, operand.depth + 1);
    }
    return {into_.intern(term.op(), term.width(), operands, term.detail()), depth};
  }

  /// The rewrites turn a mask into slices, of which an analysis of numbers could make nothing.
  void addParts(Term whole) {
    if (whole.width() != 32)
      return;
    const Copy copied = copies_.lookup(whole.id());
    const auto add = [&](auto change) {
      copies_.try_emplace((change(Float{whole}).bits & upperPart).id(),
                          Copy{change(Float{copied.term}).bits & upperPart, copied.depth + 1});
    };
    add([](Float x) { return x; });
    add([](Float x) { return fneg(x); });
    add([](Float x) { return fabs(x); });
    add([](Float x) { return fneg(fabs(x)); });
  }

  Term mode_;
  Graph& into_;
  llvm::DenseMap<unsigned, Copy> copies_;
};

bool onlyWhereSpecial(Term condition, Float x) {
  const Term special = isZero(x) | isInfinite(x) | isNaN(x);
  const Term failure = condition & ~special;
  const auto isImpossible = [&](llvm::function_ref<bool(Term)> isLeaf) {
    return decideByDiagram(failure, isLeaf, 20'000).status == Satisfiability::Unsatisfiable;
  };
  return isImpossible(sharedFrontier(condition, special)) || isImpossible(isOpaque);
}

class ErrorFollower {
public:
  ErrorFollower(const Launch& launch, llvm::ArrayRef<Claim> claims, const std::function<Term(Term)>& choices)
      : launch_(launch), normal_(launch.graph->waveSize(), Rewriting::Full),
        translation_(launch, normal_, [](Term) { return Term(); }, {}), back_(*launch.graph),
        fix_(*launch.graph, [this, &choices](Term term, llvm::ArrayRef<Term>) {
          return term.is(Op::Var) ? choices(term) : replacements.lookup(term.id());
        }) {
    std::vector<Term> actual;
    for (const Claim& claim : claims)
      if (claim.lanes == Claim::Lanes::Active)
        actual.push_back(translation_(fix_(claim.actual)));
    inTarget_ = postOrder(actual);
  }

  llvm::DenseMap<unsigned, Term> replacements;

  void follow(const Site& site) {
    const Float exact = site.exact().withBits(translation_(fix_(site.exact().bits)));
    if (!exact.bits.is(Op::Math) || dependsOnChoice(exact.bits))
      return;
    const Float operand = exact.withBits(exact.bits[0]), input = inputOf(operand);
    const Term mustBeExact = translation_(fix_(site.mustBeExact()));
    const bool byOperand = onlyWhereSpecial(mustBeExact, operand);
    if (!byOperand && !onlyWhereSpecial(mustBeExact, exact))
      return;

    const Cone cone = coneOf(exact.bits, [&](Term each) { return each == input.bits; });
    const auto found = std::ranges::find_if(
        cone.inner, [](Term each) { return each.is(Op::Var) && each.width() == modeWidth; });
    const Term mode = found == cone.inner.end() ? Term() : *found;
    Formulas formulas(input, mode, plain_);
    for (const Term term : cone.inner)
      formulas.offer(term);
    const Term function = formulas.offer(exact.bits);
    if (!function)
      return;
    std::vector<Term> candidates;
    for (const Term term : inTarget_)
      if (formulas.offer(term) && term.width() == exact.bits.width() && !dependsOnChoice(term) &&
          (hasTrait(term, OpTraits::Float) || term.is(Op::Ite)))
        candidates.push_back(term);
    for (const Term candidate : llvm::reverse(candidates)) {
      Term result;
      for (int64_t value = 0; value < (mode ? 1 << modeWidth : 1) && (result || value == 0); ++value) {
        Substitution inMode(plain_);
        inMode.replace(plain_.input("mode", modeWidth, Scope::Wave), plain_.constant(modeWidth, value));
        const std::optional<Exceptions>& exceptions = measure(
            inMode(formulas.offer(candidate)), {inMode(function), input.format, site.steps, !byOperand});
        const Term mended = exceptions ? chosen(candidate, exact, input, *exceptions) : Term();
        result = mended && result ? ite(eq(mode, value), mended, result) : mended;
      }
      if (result) {
        // The terms were normalised for a lane that made the call.
        replacements[site.term.id()] = ite(launch_.active(), back_(result), fix_(site.exact().bits));
        return;
      }
    }
  }

private:
  const std::optional<Exceptions>& measure(Term formula, const Tolerance& tolerance) {
    const auto [entry, isNew] =
        measured_.try_emplace({formula.id(), tolerance.exact.id(), tolerance.inputFormat, tolerance.steps,
                               tolerance.exactBySpecialResult});
    if (isNew)
      entry->second = measureAccuracy(formula, tolerance);
    return entry->second;
  }

  /// The formula, mended so that it is within the tolerance everywhere.
  static Term chosen(Term formula, Float exact, Float input, const Exceptions& exceptions) {
    if (exceptions.flushes) {
      const Term denormal = umin(exact.bits, int64_t(leastNormalBits(exact.format) - 1));
      formula = ite(eq(formula, 0), ite(signBit(exact.bits), formula, denormal), formula);
    }
    for (const Exceptions::Range& range : exceptions.ranges) {
      formula = ite(isNaNBits(range.first, input.format)
                        ? isNaN(input)
                        : ule(input.bits - int64_t(range.first), int64_t(range.last - range.first)),
                    int64_t(range.exact), formula);
    }
    return withNaN(exact.withBits(formula), formula.like(int64_t(canonicalNaNBits(exact.format)))).bits;
  }

  const Launch& launch_;
  Graph normal_;
  Graph plain_{64, Rewriting::None};
  Translation translation_;
  Substitution back_;
  Substitution fix_;
  std::vector<Term> inTarget_;
  std::map<std::tuple<unsigned, unsigned, Format, unsigned, bool>, std::optional<Exceptions>> measured_;
};

} // namespace

llvm::DenseMap<unsigned, Term> followTargetsErrors(const Launch& launch, llvm::ArrayRef<Claim> claims,
                                                   llvm::ArrayRef<Term> others,
                                                   const std::function<Term(Term)>& choices) {
  std::vector<Term> roots(others.begin(), others.end());
  for (const Claim& claim : claims)
    roots.insert(roots.end(), {claim.premise, claim.expected, claim.actual});
  std::erase_if(roots, [](Term root) { return !dependsOn(root, Role::Option); });
  const std::vector<Site> sites = sitesIn(roots);
  if (sites.empty())
    return llvm::DenseMap<unsigned, Term>();
  ErrorFollower follower(launch, claims, choices);
  for (const Site& site : sites)
    follower.follow(site);
  return std::move(follower.replacements);
}

} // namespace wavecheck
