#include "superopt/search/synthesis.h"

#include "superopt/edit/equality.h"
#include "superopt/search/encode.h"
#include "support/files.h"
#include "support/json.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>

namespace wavecheck::superopt {
namespace {

/// Part of every key. Raise it when a stage's candidates or the stored form change.
constexpr int cacheVersion = 3;
constexpr double secondsWorthStoring = 0.01;
constexpr double secondsForOneProof = 12;
constexpr size_t mostMatchesEncoded = 48;
constexpr unsigned mostRefutations = 24;
constexpr unsigned mostUndecided = 2;

struct Candidate {
  Recipe recipe;
  Term result;
  int64_t gain = 0;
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
    candidates.insert(std::ranges::upper_bound(candidates, gain, std::greater(), &Candidate::gain),
                      {recipe, result, gain});
    return true;
  };
  for (auto [index, value] : llvm::enumerate(slice.values()))
    if (slice.isAtHome(value) && samples.aims()[0].accepts(samples.value(index).data()))
      consider({{}, 1U << index});
  size_t encoded = 0;
  for (const Match& match : matches) {
    if ((candidates.size() >= enough && candidates[0].gain >= match.gain) ||
        ++encoded > mostMatchesEncoded * (candidates.empty() ? 2 : 1))
      break;
    for (const Recipe& recipe : encode(slice, match))
      if (consider(recipe))
        break;
  }
  return candidates;
}

/// Tests a candidate further, and then proves it. An input on which it is wrong joins the samples.
Satisfiability findFault(const Slice& slice, Samples& samples, Term result, const Deadline& deadline) {
  const Term expected = slice.observable(slice.goal().term), actual = slice.observable(result);
  if (expected != actual && samples.refute(result))
    return Satisfiability::Satisfiable;
  const Answer answer = findDifference(slice.premise(), expected, actual, secondsForProof(deadline));
  if (answer.status != Satisfiability::Satisfiable)
    return answer.status;
  samples.add([&](Term variable) {
    auto found = answer.model.variables.find(variable.graph().variable(variable).name);
    return found == answer.model.variables.end() ? 0 : uint32_t(found->second.getZExtValue());
  });
  // The samples have all lanes alike, so they cannot show every fault.
  return samples.accepts(result) ? Satisfiability::Unknown : answer.status;
}

} // namespace

double secondsForProof(const Deadline& deadline) {
  return std::clamp(deadline.left() / 4, 0.1, secondsForOneProof);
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
  if (answer && answer->recipe &&
      (answer->recipe->used >> slice.values().size() != 0 ||
       (answer->recipe->instructions.empty() && answer->recipe->used == 0)))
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
  if (!samples.isUsable())
    return {};
  unsigned undecided = 0;
  for (unsigned refutations = 0; refutations < mostRefutations;) {
    SearchResult found = search(slice, samples, workshop_, stage, deadline);
    statistics_.candidates += found.candidates;
    unsigned before = refutations;
    for (const Candidate& candidate : candidatesFrom(slice, samples, found.matches)) {
      if (refutations > before && !samples.accepts(candidate.result))
        continue;
      const Satisfiability fault = findFault(slice, samples, candidate.result, deadline);
      if (fault == Satisfiability::Unsatisfiable)
        return {candidate.recipe, found.finished};
      if (fault == Satisfiability::Satisfiable) {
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

/// A damaged entry is searched for again. A wrong one cannot get past the proof of the change.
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
