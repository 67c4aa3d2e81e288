#include "semantics/prover/lemmas/matcher.h"

#include "semantics/prover/simulate.h"
#include "semantics/term/operators.h"
#include "semantics/term/walk.h"

#include <map>
#include <set>

namespace wavecheck {
namespace {

constexpr unsigned wordBits = 32;

using TermSet = llvm::DenseSet<unsigned>;

TermSet setOf(llvm::ArrayRef<Term> terms) {
  TermSet set;
  for (const Term term : terms)
    set.insert(term.id());
  return set;
}

/// Those of `terms` that depend on `origin`.
std::vector<Term> dependentsOf(Term origin, llvm::ArrayRef<Term> terms) {
  TermSet seen{origin.id()};
  std::vector<Term> dependents;
  for (const Term term : terms)
    if (std::ranges::any_of(term.operands(), [&](Term operand) { return seen.contains(operand.id()); })) {
      seen.insert(term.id());
      dependents.push_back(term);
    }
  return dependents;
}

std::set<std::pair<Op, unsigned>> roundingsIn(llvm::ArrayRef<Term> terms) {
  std::set<std::pair<Op, unsigned>> kinds;
  for (const Term term : terms)
    if (hasTrait(term, OpTraits::Rounds | OpTraits::ToInteger))
      kinds.emplace(term.op(), term.detail());
  return kinds;
}

struct Slice {
  unsigned low, width;
  auto operator<=>(const Slice&) const = default;
  Term of(Term term) const { return extract(term, low, width); }
};

/// Rewriting pushes a slice into the operands, so the whole of a value need not be a term of the code.
std::set<Slice> slicesTaken(llvm::ArrayRef<Term> terms, unsigned width) {
  std::set<Slice> slices{{0, width}};
  for (unsigned start = 0; start < width; start += wordBits) {
    slices.insert({start, std::min(wordBits, width)});
    for (const Term term : terms)
      if (const unsigned low = start + term.detail() % wordBits;
          term.is(Op::Extract) && low + term.width() <= width)
        slices.insert({low, term.width()});
  }
  return slices;
}

/// A lemma on the terms of a question.
struct Instantiation {
  enum class Kind : uint8_t { Major, Minor, Side };
  struct Stage {
    Term value;
    Kind kind;
  };
  Lemma lemma;
  Term approximation; ///< As the lemma spells it.
  std::vector<Stage> stages;
};

/// `name` gives what stands for each stage in those after it.
Instantiation instantiate(const Question& question, Term approximation, const Instance& instance,
                          llvm::function_ref<Term(size_t index, Term value)> name) {
  Instantiation made;
  const auto marker = [&](Instantiation::Kind kind) {
    return [&, kind](Term value) {
      made.stages.push_back({value, kind});
      return name(made.stages.size() - 1, value);
    };
  };
  const auto approximate = [&](MathFunction function, Float operand) {
    made.approximation = approximateMath(function, operand).bits;
    return operand.withBits(approximation);
  };
  const auto withPayload = [&](Float number) {
    const auto found = llvm::find_if(question.terms(), [&](Term term) {
      return term.is(Op::WithNaN) && term[0] == number.bits &&
             FloatDetail::unpack(term.detail()).format == number.format;
    });
    return found == question.terms().end() ? number : number.withBits(*found);
  };
  using enum Instantiation::Kind;
  made.lemma = instance({approximate, marker(Major), marker(Minor), marker(Side), withPayload});
  return made;
}

} // namespace

/// Goes through the code from its inputs upward. A term that is proved equal to a stage of the lemma is
/// replaced by a variable, so that each proof spans only one stage.
class Matcher::Sweep {
public:
  Sweep(Matcher& matcher, const Question& question, Term approximation, const Instance& instance,
        const Instantiation& plain, std::vector<Term> dependents)
      : matcher_(matcher), question_(question), graph_(approximation.graph()), approximation_(approximation),
        instance_(instance), plain_(plain), dependents_(std::move(dependents)) {
    sample();
  }

  Match run(bool withMinorStages, const Deadline& deadline) {
    landmarks_.clear();
    const Instantiation named =
        instantiate(question_, approximation_, instance_, [&](size_t index, Term value) {
          using enum Instantiation::Kind;
          const auto [plain, kind] = plain_.stages[index];
          if (kind == Side)
            landmarks_.push_back({plain, value, value});
          const bool isNamed = kind == Major || (kind == Minor && withMinorStages);
          return isNamed && !value.isConstant() ? addLandmark(plain, value, /*result=*/{}) : value;
        });
    std::vector<Term> roots{named.approximation};
    for (const auto& stage : named.stages)
      roots.push_back(stage.value);
    for (const auto& [index, result] : llvm::enumerate(named.lemma.results)) {
      addLandmark(plain_.lemma.results[index].computed, result.computed, index);
      roots.push_back(result.computed);
    }
    const std::vector<Term> own = postOrder(roots);
    lemmasOwn_ = setOf(own);
    twins_.clear();
    for (const Term term : own)
      if (const uint64_t signature = signatures_.lookup(term.id()); signature != 0 && term.width() > 1)
        twins_.try_emplace(signature, term);

    Match match{.reliance = plain_.lemma.reliance};
    Substitution sweep(graph_, [&](Term term, llvm::ArrayRef<Term> operands) {
      if (term == approximation_ || term.isConstant() || !question_.contains(term))
        return term;
      const Term rebuilt = operands == term.operands() || looksAtWave(term)
                               ? term
                               : graph_.make(term.op(), term.width(), operands, term.detail());
      return deadline.passed() ? rebuilt : recognise(term, rebuilt, match);
    });
    if (!matcher_.areEqual(sweep(approximation_[0]), named.approximation[0], false))
      return {};
    for (const Term term : dependents_)
      sweep(term);
    return match;
  }

private:
  /// A stage or a result.
  struct Landmark {
    Term plain;
    Term definition; ///< In terms of the names of earlier stages.
    Term name;
    Term variable; ///< Stands for the definition. The name has those of its words that the code computes.
    std::optional<size_t> result;
    bool isOfOperands = false; ///< It does not depend on the approximation.
  };
  struct Place {
    Term plain;
    Slice slice;
    bool inverted;
  };

  /// Rewriting joins the zeros on top of a word to those that extend it, and the word itself is gone.
  static bool isExtension(Term word) { return word.is(Op::Concat) && word[0].isConstant(); }

  /// With a wild approximation, no stage agrees with the next by being right already.
  void sample() {
    std::vector<Term> marked;
    marked.reserve(plain_.stages.size() + plain_.lemma.results.size());
    for (const auto& stage : plain_.stages)
      marked.push_back(stage.value);
    for (const auto& result : plain_.lemma.results)
      marked.push_back(result.computed);
    std::vector<std::pair<Term, Place>> slices;
    for (const Term value : marked) {
      for (const Slice slice : slicesTaken(dependents_, value.width()))
        slices.emplace_back(
            slice.width == value.width() ? value : graph_.intern(Op::Extract, slice.width, value, slice.low),
            Place{value, slice, false});
      if (value.width() == 1)
        slices.emplace_back(~value, Place{value, {0, 1}, true});
    }
    std::vector<Term> roots = dependents_;
    roots.push_back(plain_.approximation);
    llvm::append_range(roots, llvm::make_first_range(slices));
    const std::vector<Term> terms = postOrder(roots);

    Graph scratch(graph_.waveSize(), Rewriting::None);
    Substitution copy(scratch);
    const Format format = FloatDetail::unpack(approximation_.detail()).format;
    copy.replace(approximation_, scratch.input("lemma.approximation", approximation_.width(), Scope::Lane,
                                               {.kind = Hint::Kind::Float, .format = format}));
    std::vector<Term> copies(terms.size());
    std::ranges::transform(terms, copies.begin(), std::ref(copy));
    for (const auto& [term, signature] : llvm::zip(terms, signaturesOf(copies))) {
      signatures_[term.id()] = signature >> 1;
      if (question_.contains(term) && !term.isConstant())
        inCode_.insert(signature >> 1);
    }
    for (const auto& [term, place] : slices)
      if (const uint64_t signature = signatures_.lookup(term.id()); signature != 0)
        places_.emplace(signature, place);
  }

  bool isInCode(Term plain, Slice word) const {
    return std::ranges::any_of(places_, [&](const auto& entry) {
      const auto& [signature, place] = entry;
      return place.plain == plain && (place.slice == word || place.slice.width == plain.width()) &&
             inCode_.contains(signature);
    });
  }

  Term addLandmark(Term plain, Term definition, std::optional<size_t> result) {
    const std::string name =
        "lemma." + std::to_string(landmarks_.size()) + "." + std::to_string(plain.width());
    Landmark landmark{.plain = plain,
                      .definition = definition,
                      .variable = graph_.addVariable({name, Role::Internal}, plain.width()),
                      .result = result,
                      .isOfOperands = !llvm::is_contained(postOrder(plain), approximation_)};
    std::vector<Term> words;
    for (unsigned low = 0; low < plain.width(); low += wordBits) {
      const Slice slice{low, std::min(wordBits, plain.width())};
      Term word = slice.of(definition);
      if (result || (isInCode(plain, slice) && !isExtension(word))) {
        word = slice.of(landmark.variable) & int64_t(~word.node().knownZeros);
      } else if (slice.width == wordBits && matcher_.agreeOnProbes(slice.of(plain), word.like(0)) &&
                 matcher_.areEqual(word, word.like(0), true)) {
        word = word.like(0);
      }
      words.push_back(word);
    }
    landmark.name = join(words);
    return landmarks_.emplace_back(landmark).name;
  }

  bool isSliceOf(Term rebuilt, const Landmark& landmark, Term name, Term definition) {
    if (rebuilt == name)
      return true;
    // A high word may be worked out from the low one, and one operand from the other.
    Substitution spell(graph_);
    for (const Landmark& other : landmarks_)
      if (other.variable && (&other == &landmark || (other.isOfOperands && landmark.isOfOperands)))
        spell.replace(other.variable, other.isOfOperands ? other.plain : other.definition);
    const bool selects = landmark.definition.is(Op::Ite) || landmark.definition.width() == 1;
    return matcher_.areEqual(spell(rebuilt), spell(definition), !selects);
  }

  Term recognise(Term term, Term rebuilt, Match& match) {
    const uint64_t signature = signatures_.lookup(term.id());
    const auto [first, last] = places_.equal_range(signature);
    for (const Place& place : llvm::make_second_range(llvm::make_range(first, last)))
      for (const Landmark& landmark : landmarks_) {
        if (landmark.plain != place.plain || place.slice.width != term.width())
          continue;
        const auto part = [&](Term whole) { return place.inverted ? ~whole : place.slice.of(whole); };
        if (!isSliceOf(rebuilt, landmark, part(landmark.name), part(landmark.definition)))
          continue;
        if (landmark.result) {
          match.equalities.push_back(
              {term, part(plain_.lemma.results[*landmark.result].exact), plain_.lemma.condition});
          match.results.push_back(*landmark.result);
        }
        return part(landmark.name);
      }
    if (lemmasOwn_.contains(rebuilt.id()) || rebuilt.isConstant())
      return rebuilt;
    // Code may work hard for a high word that is always zero.
    const bool mayBeZero = signature == 0 && term.width() == wordBits && !term.is(Op::Concat) &&
                           !plain_.stages.empty() && matcher_.agreeOnProbes(term, term.like(0));
    const Term twin = mayBeZero ? term.like(0) : twins_.lookup(signature);
    return twin && twin.width() == term.width() && matcher_.areEqual(rebuilt, twin, mayBeZero) ? twin
                                                                                               : rebuilt;
  }

  Matcher& matcher_;
  const Question& question_;
  Graph& graph_;
  Term approximation_;
  const Instance& instance_;
  const Instantiation& plain_;
  std::vector<Term> dependents_;
  llvm::DenseMap<unsigned, uint64_t> signatures_;
  llvm::DenseSet<uint64_t> inCode_;
  std::multimap<uint64_t, Place> places_;
  std::vector<Landmark> landmarks_;
  TermSet lemmasOwn_;
  llvm::DenseMap<uint64_t, Term> twins_; ///< The lemma's terms that rest on no name, by their signatures.
};

Matcher::Matcher() {
  constexpr uint64_t probes = 4;
  probes_.reserve(probes);
  for (uint64_t seed = 0; seed < probes; ++seed)
    probes_.push_back(randomProbe(seed));
}

bool Matcher::agreeOnProbes(Term a, Term b) {
  return a == b || std::ranges::all_of(probes_, [&](ScalarEvaluator& probe) { return probe(a) == probe(b); });
}

bool Matcher::areEqual(Term a, Term b, bool algebraFirst) {
  const auto [entry, isNew] = equal_.try_emplace({a.id(), b.id()});
  if (isNew)
    entry->second = areEqualCheaply(a, b, algebraFirst);
  return entry->second;
}

Match Matcher::match(const Question& question, Term approximation, const Instance& instance, Effort effort,
                     const Deadline& deadline) {
  const Instantiation plain =
      instantiate(question, approximation, instance, [](size_t, Term value) { return value; });
  const Lemma& lemma = plain.lemma;
  if (plain.approximation.detail() != approximation.detail() || lemma.condition.isZero() ||
      !agreeOnProbes(plain.approximation[0], approximation[0]))
    return {};
  std::vector<Term> dependents = dependentsOf(approximation, question.terms());
  if (!std::ranges::includes(roundingsIn(dependents),
                             roundingsIn(dependentsOf(approximation, postOrder(lemma.results[0].computed)))))
    return {};

  Match match{.reliance = lemma.reliance};
  for (const auto& [index, result] : llvm::enumerate(lemma.results))
    for (const Slice slice : slicesTaken(dependents, result.computed.width()))
      if (const Term term = slice.of(result.computed);
          plain.approximation == approximation && llvm::is_contained(dependents, term)) {
        match.equalities.push_back({term, slice.of(result.exact), lemma.condition});
        match.results.push_back(index);
      }
  if (!match.equalities.empty() || effort == Effort::Spelling || deadline.passed())
    return match;
  Sweep sweep(*this, question, approximation, instance, plain, std::move(dependents));
  match = sweep.run(/*withMinorStages=*/true, deadline);
  return match.equalities.empty() && !plain.stages.empty() ? sweep.run(false, deadline) : match;
}

} // namespace wavecheck
