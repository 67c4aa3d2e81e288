#include "superopt/search/synthesis.h"

#include "superopt/search/encode.h"
#include "support/files.h"
#include "support/json.h"
#include "verify/core/comparison.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>

namespace wavecheck::superopt {
namespace {

/// Part of every key. Raise it when a stage's candidates or the stored form change.
constexpr int cacheVersion = 1;
constexpr double secondsWorthStoring = 0.01;
constexpr double secondsForOneProof = 12;
constexpr size_t mostMatchesEncoded = 48;
constexpr unsigned mostRefutations = 24;
constexpr unsigned mostUndecided = 2;

class TermComparison : public Comparison {
public:
  TermComparison(Term expected, Term actual)
      : launch_(plainLaunch(expected.graph())), expected_(expected), actual_(actual) {}

  const Launch& launch() const override { return launch_; }
  const std::vector<Described>& arguments() const override { return arguments_; }
  Outcome runSource(Effects&) override { return outcomeOf(expected_); }
  Outcome runTarget(Effects&) override { return outcomeOf(actual_); }

private:
  static Outcome outcomeOf(Term term) {
    return {{"result", "i" + std::to_string(term.width()), {term}, {std::nullopt}}};
  }

  Launch launch_;
  std::vector<Described> arguments_;
  Term expected_;
  Term actual_;
};

struct Candidate {
  Recipe recipe;
  Term result;
  int64_t gain = 0; ///< Doubled, to leave room for a tie-break.
};

/// Matches as real instructions that save something, the best first.
std::vector<Candidate> candidatesFrom(const Slice& slice, const Samples& samples,
                                      llvm::ArrayRef<Match> matches) {
  constexpr size_t enough = 6;
  Machine& machine = slice.machine();
  std::vector<Candidate> candidates;
  auto consider = [&](const Recipe& recipe) {
    int64_t gain =
        machine.rank(slice.saving(recipe.used) - *machine.assembler.costOfAll(recipe.instructions));
    Term result = gain > 0 ? resultOf(slice, recipe) : Term();
    if (!result || !samples.accepts(result))
      return false;
    // Swapped sources can give another NaN, which assembly without IR must not, so the very same term wins a
    // tie.
    bool same = (result & slice.goal().demanded) == (slice.goal().term & slice.goal().demanded);
    gain = 2 * gain + int(same);
    candidates.insert(std::ranges::upper_bound(candidates, gain, std::greater(), &Candidate::gain),
                      {recipe, result, gain});
    return same || !slice.goal().format;
  };
  for (auto [index, value] : llvm::enumerate(slice.values()))
    if (value.home.touch.location == slice.goal().home && value.kind == slice.goal().kind &&
        samples.aims()[0].accepts(samples.value(index).data()))
      consider({{}, 1U << index});
  size_t encoded = 0;
  for (const Match& match : matches) {
    if ((candidates.size() >= enough && candidates[0].gain >= 2 * match.gain) ||
        ++encoded > mostMatchesEncoded * (candidates.empty() ? 8 : 1))
      break;
    for (const Recipe& recipe : encode(slice, match))
      if (consider(recipe))
        break;
  }
  return candidates;
}

void learnFrom(const Counterexample& counterexample, Samples& samples) {
  samples.add([&](const std::string& name) -> uint32_t {
    auto found = counterexample.witness.inputs.find(name);
    if (found == counterexample.witness.inputs.end() || found->second.empty())
      return 0;
    return found->second[counterexample.lane % found->second.size()].getZExtValue();
  });
}

} // namespace

Result compareResults(const Slice& slice, Term expected, Term actual, double seconds) {
  TermComparison comparison(slice.observable(expected), slice.observable(actual));
  return decide(comparison, {.seconds = seconds});
}

Synthesiser::Synthesiser(Machine& machine, unsigned threads, std::string cacheFolder)
    : workshop_(machine, threads), cacheFolder_(std::move(cacheFolder)) {}

std::optional<Recipe> Synthesiser::improve(const Slice& slice, Stage stage, const Deadline& deadline) {
  std::string key = slice.key() + workshop_.forms.fingerprint() + slice.machine().target.processor;
  for (int number :
       {cacheVersion, int(stage.length), stage.leastWeight, stage.mostWeight, int(slice.machine().metric)})
    key += " " + std::to_string(number);
  std::string name = llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(key)), true);
  ++statistics_.searches;
  if (auto known = answers_.find(name); known != answers_.end()) {
    ++statistics_.cacheHits;
    return known->second;
  }
  std::optional<Answer> answer = load(name);
  if (answer && answer->recipe && answer->recipe->used >> slice.values().size() != 0)
    answer.reset();
  statistics_.cacheHits += answer.has_value();
  if (!answer) {
    Deadline quick(secondsWorthStoring);
    answer = synthesise(slice, stage, deadline);
    if (answer->final && quick.passed())
      store(name, answer->recipe);
  }
  if (answer->final || !deadline.passed())
    answers_[name] = answer->recipe;
  return answer->recipe;
}

/// A counterexample may split nodes that the search had merged, so the search starts again after one.
Synthesiser::Answer Synthesiser::synthesise(const Slice& slice, Stage stage, const Deadline& deadline) {
  Samples samples(slice);
  unsigned undecided = 0;
  for (unsigned refutations = 0; refutations < mostRefutations;) {
    SearchResult found = search(slice, samples, workshop_, stage, deadline);
    statistics_.candidates += found.candidates;
    unsigned before = refutations;
    for (const Candidate& candidate : candidatesFrom(slice, samples, found.matches)) {
      if (refutations > before && !samples.accepts(candidate.result))
        continue;
      Result verdict = compareResults(slice, slice.goal().term, candidate.result,
                                      std::clamp(deadline.left() / 3, 0.5, secondsForOneProof));
      if (verdict.verdict == Verdict::Proved)
        return {candidate.recipe, found.finished};
      if (verdict.counterexample) {
        learnFrom(*verdict.counterexample, samples);
        ++refutations;
        ++statistics_.refuted;
      } else if (++undecided == mostUndecided) {
        return {std::nullopt, false};
      }
    }
    if (refutations == before || deadline.passed())
      return {std::nullopt, found.finished && refutations == before && undecided == 0};
  }
  return {};
}

/// A damaged entry is searched for again. A wrong one cannot get past the proof of the whole function.
std::optional<Synthesiser::Answer> Synthesiser::load(const std::string& name) const {
  std::string path = cacheFolder_ + "/" + name + ".json";
  if (cacheFolder_.empty() || !llvm::sys::fs::exists(path))
    return std::nullopt;
  llvm::Expected<llvm::json::Value> json = llvm::json::parse(readFile(path));
  if (!json) {
    llvm::consumeError(json.takeError());
    return std::nullopt;
  }
  if (json->kind() == llvm::json::Value::Null)
    return Answer();
  Recipe recipe;
  int used = 0;
  llvm::json::Path::Root root;
  llvm::json::ObjectMapper fields(*json, root);
  if (!fields || !fields.map("instructions", recipe.instructions) || !fields.map("used", used))
    return std::nullopt;
  recipe.used = used;
  return Answer{recipe};
}

void Synthesiser::store(const std::string& name, const std::optional<Recipe>& recipe) const {
  if (cacheFolder_.empty())
    return;
  llvm::json::Value json = nullptr;
  if (recipe)
    json = llvm::json::Object{{"instructions", recipe->instructions}, {"used", recipe->used}};
  try {
    makeFolder(cacheFolder_);
    writeFile(cacheFolder_ + "/" + name + ".json", printJson(json));
  } catch (const InputError&) {
    return; // A cache that cannot be written costs only time.
  }
}

} // namespace wavecheck::superopt
