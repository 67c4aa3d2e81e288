#include "superopt/search/optimizer.h"

#include "codegen/target/cdna5.h"
#include "verify/driver/result_text.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace wavecheck::superopt {
namespace {

/// Every slice goes through a stage before any goes through the next, which takes several times as long.
constexpr Stage stages[] = {{1, 0, 2}, {1, 3, 4}, {2, 0, 1}, {2, 2, 2}, {2, 3, 3}, {2, 4, 4},
                            {1, 5, 6}, {2, 5, 5}, {3, 0, 0}, {2, 6, 6}, {3, 1, 1}, {3, 2, 2}};
/// The rest of a function's time is kept for proving it.
constexpr double searchShare = 0.75;
constexpr size_t mostLines = 20'000;

/// A rewrite, with its instructions by their ids, which are in the order of the original code and then of
/// their making.
struct Change {
  std::map<unsigned, std::string> before, after;
  Cost saving;
};

/// A change that replaces what earlier ones made absorbs them, so each starts from the original code.
void record(std::vector<Change>& changes, const Placement& placed) {
  Change change{.saving = placed.rewrite.saving};
  for (auto [id, text] : llvm::zip(placed.removed, placed.rewrite.before))
    change.before[id] = text;
  for (auto [id, text] : llvm::zip(placed.added, placed.rewrite.after))
    change.after[id] = text;
  llvm::erase_if(changes, [&](const Change& earlier) {
    if (llvm::none_of(placed.removed, [&](unsigned id) { return earlier.after.contains(id); }))
      return false;
    change.before.insert(earlier.before.begin(), earlier.before.end());
    change.saving += earlier.saving;
    for (const auto& line : earlier.after)
      if (change.before.erase(line.first) == 0)
        change.after.insert(line);
    return true;
  });
  changes.push_back(std::move(change));
}

Rewrite rewriteOf(const Change& change) {
  Rewrite rewrite{.saving = change.saving};
  llvm::append_range(rewrite.before, llvm::make_second_range(change.before));
  llvm::append_range(rewrite.after, llvm::make_second_range(change.after));
  return rewrite;
}

/// The search on one function.
class Attempt {
public:
  Attempt(const Task& task, const Options& options, Machine& machine, Synthesiser& synthesiser)
      : task_(task), options_(options), synthesiser_(synthesiser), deadline_(options.seconds),
        searchDeadline_(searchShare * options.seconds),
        proved_{Listing(machine, *task.code, task.liveOut, task.isEntryPoint)}, current_(proved_) {}

  Improvement run() {
    improvement_.before = proved_.listing.measure();
    for (size_t stage = 0; stage < std::size(stages) && !hopeless_;) {
      if (searchDeadline_.passed()) {
        improvement_.finished = false;
        break;
      }
      // A change can open the way for the quicker stages again.
      bool changed = stages[stage].length <= options_.length && runStage(stage);
      if (changed && !commit())
        proveEach_ = true;
      stage = changed ? 0 : stage + 1;
    }
    improvement_.finished &= !searchDeadline_.passed();
    if (!proved_.changes.empty()) {
      improvement_.after = proved_.listing.measure();
      for (const Change& change : proved_.changes)
        improvement_.rewrites.push_back(rewriteOf(change));
      improvement_.reason.clear();
    }
    return improvement_;
  }

private:
  /// A stage, and the ids of a cut's lines.
  using Visit = std::pair<size_t, std::vector<unsigned>>;

  struct Version {
    Listing listing;
    std::vector<Change> changes;
    size_t edits = 0;
    std::set<Visit> visited;
  };

  /// Goes from the last line to the first, so that the largest slices are replaced before their parts are.
  bool runStage(size_t stage) {
    bool changed = false;
    std::optional<Dataflow> flow(current_.listing);
    for (size_t root = current_.listing.lines().size(); root-- > 0 && !searchDeadline_.passed();) {
      for (Cut& cut : cutsAt(*flow, root)) {
        std::optional<Placement> placed = tryCut(*flow, std::move(cut), stage);
        if (!placed || (proveEach_ && !proves(placed->listing)))
          continue;
        size_t fromEnd = current_.listing.lines().size() - root;
        record(current_.changes, *placed);
        ++current_.edits;
        current_.listing = std::move(placed->listing);
        root = current_.listing.lines().size() - std::min(fromEnd - 1, current_.listing.lines().size());
        flow.emplace(current_.listing);
        changed = true;
        break;
      }
    }
    return changed;
  }

  std::optional<Placement> tryCut(const Dataflow& flow, Cut cut, size_t stage) {
    // One instruction is sought in a narrow cut only if the cut is too long to be part of the wide one.
    if (cut.wide ? stages[stage].length > 1 : stages[stage].length == 1 && cut.lines.size() <= 6)
      return std::nullopt;
    Visit visit{2 * stage + size_t(cut.wide), {}};
    for (size_t line : cut.lines)
      visit.second.push_back(flow.listing().lines()[line].id);
    if (searchDeadline_.passed() || !current_.visited.insert(std::move(visit)).second)
      return std::nullopt;
    Slice slice(flow, std::move(cut));
    if (!slice.goal().term)
      return std::nullopt;
    report(stages[stage]);
    std::optional<Recipe> recipe = synthesiser_.improve(slice, stages[stage], searchDeadline_);
    return recipe ? place(flow, slice, *recipe) : std::nullopt;
  }

  void report(Stage stage) {
    if (!options_.progress || !nextReport_.passed())
      return;
    nextReport_ = Deadline(0.25);
    options_.progress("trying " + counted(stage.length, "instruction") + " of weight " +
                      std::to_string(stage.mostWeight) + "; " + counted(current_.changes.size(), "change") +
                      " so far");
  }

  Result check(const MachineFunction& code) const {
    double seconds = std::clamp(deadline_.left() / 2, (1 - searchShare) * options_.seconds, options_.seconds);
    return task_.check(code, {.seconds = seconds, .cacheFolder = options_.cacheFolder});
  }

  bool proves(const Listing& listing) {
    Result result = check(listing.toFunction());
    if (result.verdict == Verdict::Proved)
      improvement_.proof = result;
    else
      improvement_.reason = "cheaper code was not proved: it is " + std::string(nameOf(result.verdict)) +
                            (result.reason.empty() ? "" : ": " + result.reason);
    return result.verdict == Verdict::Proved;
  }

  /// Keeps the changes since the last call if the function is proved with them all, and else takes them back.
  bool commit() {
    if (proveEach_ || proves(current_.listing)) {
      proved_ = current_;
      return true;
    }
    if (current_.edits == proved_.edits + 1)
      proved_.visited = current_.visited;
    current_ = proved_;
    if (proved_.changes.empty() && !searchDeadline_.passed()) {
      Result original = check(*task_.code);
      hopeless_ = original.verdict != Verdict::Proved;
      if (hopeless_)
        improvement_.reason = "cheaper code was found, but even the original is not proved: it is " +
                              std::string(nameOf(original.verdict));
    }
    return false;
  }

  const Task& task_;
  const Options& options_;
  Synthesiser& synthesiser_;
  Deadline deadline_;
  Deadline searchDeadline_;
  Deadline nextReport_{0};
  Version proved_;
  Version current_;
  Improvement improvement_;
  bool proveEach_ = false; ///< Set once changes that were proved apart have failed together.
  bool hopeless_ = false;
};

} // namespace

Optimizer::Bench::Bench(const Task& task, const Options& options)
    : machine(task.target, task.mode, options.metric),
      synthesiser(machine, options.threads,
                  options.cacheFolder.empty() ? "" : options.cacheFolder + "/superopt") {}

Improvement Optimizer::improve(const Task& task) {
  if (isCdna5(task.target))
    throw Unsupported("a search on gfx1250");
  if (task.code->instructions.size() > mostLines)
    throw Unsupported("more than " + std::to_string(mostLines) + " instructions");
  std::string key =
      task.target.processor + " " + std::to_string(task.mode) + " " + llvm::join(task.target.features, ",");
  Bench& bench = benches_.try_emplace(key, task, options_).first->second;
  bench.synthesiser.takeStatistics();
  Improvement improvement = Attempt(task, options_, bench.machine, bench.synthesiser).run();
  improvement.statistics = bench.synthesiser.takeStatistics();
  return improvement;
}

} // namespace wavecheck::superopt
