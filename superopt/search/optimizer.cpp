#include "superopt/search/optimizer.h"

#include "codegen/target/cdna5.h"
#include "superopt/edit/peepholes.h"
#include "superopt/search/placement.h"
#include "verify/driver/result_text.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck::superopt {
namespace {

/// One stage of the search, over the roots of some part of a function.
struct Round {
  Stage stage;
  enum class Part : uint8_t { All, Loops, Rest } part = Part::All;
  bool usesLeeway = false;
};
using enum Round::Part;

/// Each stage takes several times as long as the one before. Loops get it while the rest is a stage behind.
constexpr Round rounds[] = {
    {{1, 0, 2}},        {{1, 3, 4}, Loops}, {{2, 0, 1}, Loops}, {{1, 3, 4}, Rest}, {{1, 0, 4}, All, true},
    {{2, 2, 2}, Loops}, {{2, 0, 1}, Rest},  {{2, 3, 3}, Loops}, {{2, 2, 2}, Rest}, {{2, 0, 2}, All, true},
    {{2, 4, 4}, Loops}, {{2, 3, 3}, Rest},  {{1, 5, 6}, Loops}, {{2, 4, 4}, Rest}, {{2, 5, 6}, Loops},
    {{1, 5, 6}, Rest},  {{3, 0, 0}, Loops}, {{2, 5, 6}, Rest},  {{3, 0, 0}, Rest}, {{3, 1, 1}},
    {{3, 2, 2}}};
/// Of a function's time. Pairs are made after the search, and the rest is for checking the whole function.
constexpr double searchShare = 0.7;
constexpr double pairingShare = 0.1;
constexpr double mostSecondsForWhole = 10;
constexpr size_t mostLines = 20'000;
constexpr size_t mostLinesWithLeeway = 100;

Patch patchBetween(const MachineFunction& original, const MachineFunction& changed) {
  Patch patch, old;
  for (const Instruction& instruction : original.instructions) {
    old[instruction.line].push_back(instruction.text);
    patch[instruction.line];
  }
  for (const Instruction& instruction : changed.instructions)
    patch[instruction.line].push_back(instruction.text);
  std::erase_if(patch, [&](const auto& line) { return line.second == old[line.first]; });
  return patch;
}

/// The search on one function.
class Attempt {
public:
  Attempt(const Task& task, const Options& options, Machine& machine, Synthesiser& synthesiser)
      : task_(task), options_(options), synthesiser_(synthesiser), deadline_(options.seconds),
        searchDeadline_(searchShare * options.seconds),
        editor_(Listing(machine, *task.code, task.boundary), task.waits) {}

  Improvement run() {
    Improvement improvement{.before = measure(listing())};
    tidy(searchDeadline_);
    for (size_t round = 0; round < std::size(rounds) && !searchDeadline_.passed();) {
      // A change can open the way for the quicker stages again.
      const bool changed = rounds[round].stage.length <= options_.length && runRound(rounds[round]);
      if (changed)
        tidy(deadline_);
      round = changed ? 0 : round + 1;
    }
    improvement.finished = !searchDeadline_.passed();
    applyEverywhere(proposePairs,
                    Deadline(std::max(searchDeadline_.left(), 0.0) + pairingShare * options_.seconds));
    if (!editor_.rewrites().empty())
      conclude(improvement);
    return improvement;
  }

private:
  const Listing& listing() const { return editor_.flow().listing(); }

  /// Visits the lines as they are now, those in the deepest loops first, and each depth from last to first,
  /// so that the largest slices are replaced before their parts are. Returns whether any visit made a change.
  bool forEachLine(const Deadline& deadline, llvm::function_ref<bool(size_t line)> visit) {
    std::vector<std::tuple<unsigned, size_t, unsigned>> order;
    llvm::DenseMap<unsigned, size_t> places;
    for (size_t line = 0; line < listing().size(); ++line) {
      if (listing()[line].isComputable)
        order.emplace_back(listing()[line].loopDepth, line, listing()[line].id);
      places[listing()[line].id] = line;
    }
    std::ranges::sort(order, std::greater());
    bool changed = false;
    for (const auto& [depth, oldPlace, id] : order) {
      if (deadline.passed())
        break;
      if (auto place = places.find(id); place == places.end() || !visit(place->second))
        continue;
      changed = true;
      places.clear();
      for (size_t line = 0; line < listing().size(); ++line)
        places[listing()[line].id] = line;
    }
    return changed;
  }

  bool attemptAny(llvm::ArrayRef<Edit> edits, Editor::WholeProof proveWhole = {}) {
    return llvm::any_of(edits, [&](const Edit& edit) {
      return editor_.attempt(edit, secondsForProof(deadline_), proveWhole);
    });
  }

  using Proposer = std::vector<Edit> (*)(const Dataflow&, size_t);

  bool applyEverywhere(Proposer propose, const Deadline& deadline) {
    return forEachLine(deadline, [&](size_t line) {
      std::vector<Edit> edits = propose(editor_.flow(), line);
      return !edits.empty() && proposed_.emplace(listing()[line].id, propose).second && attemptAny(edits);
    });
  }

  void tidy(const Deadline& deadline) {
    applyEverywhere(proposeDppFold, deadline);
    while (applyEverywhere(proposeRemoval, deadline)) {
    }
  }

  bool runRound(const Round& round) {
    if (round.usesLeeway && (!task_.leeway || listing().size() > mostLinesWithLeeway))
      return false;
    return forEachLine(searchDeadline_, [&](size_t root) {
      if ((round.part != All && (listing()[root].loopDepth > 0) != (round.part == Loops)) ||
          (round.usesLeeway && original_ && original_->verdict != Verdict::Proved))
        return false;
      report(round.stage);
      return llvm::any_of(cutsFor(round.stage, root), [&](const Cut& cut) { return tryCut(cut, round); });
    });
  }

  /// One instruction is sought in a narrow cut only if the cut is too long to be part of the wide one. Pairs
  /// of registers are sought only in the first stage.
  std::vector<Cut> cutsFor(Stage stage, size_t root) const {
    constexpr size_t withinWide = 6;
    std::vector<Cut> cuts = stage.length == 1 ? wideCutsAt(editor_.flow(), root) : std::vector<Cut>();
    llvm::erase_if(cuts, [&](const Cut& cut) { return cut.partner && stage.leastWeight > 0; });
    for (Cut& cut : narrowCutsAt(editor_.flow(), root))
      if (stage.length > 1 || cut.lines.size() > withinWide)
        cuts.push_back(std::move(cut));
    return cuts;
  }

  bool tryCut(const Cut& cut, const Round& round) {
    std::vector<unsigned> visit{unsigned(&round - rounds), unsigned(cut.wide),
                                unsigned(cut.partner.has_value())};
    for (size_t line : cut.lines)
      visit.push_back(listing()[line].id);
    if (searchDeadline_.passed() || !visited_.insert(std::move(visit)).second)
      return false;
    Slice slice(editor_.flow(), cut, round.usesLeeway ? &*task_.leeway : nullptr);
    const Slice::Goal& goal = slice.goal();
    const bool isFirst = round.stage.length == 1 && round.stage.leastWeight == 0;
    if (!goal.term || (goal.term.width() == 64 && !isFirst))
      return false;
    if (round.usesLeeway)
      return (goal.format || !slice.premise().isOnes()) && searchSlice(slice, round);
    return (isFirst && reuseValue(slice)) || searchSlice(slice, round) ||
           (slice.moveToScalarUnit() && searchSlice(slice, round));
  }

  /// Has the readers of a result take it from a register that holds it already.
  bool reuseValue(const Slice& slice) {
    const Slice::Goal& goal = slice.goal();
    for (auto [index, value] : llvm::enumerate(slice.values()))
      if (value.term.width() == goal.term.width() &&
          slice.observable(value.term) == slice.observable(goal.term) &&
          attemptAny(place(editor_.flow(), slice, {{}, 1U << index})))
        return true;
    return false;
  }

  bool searchSlice(const Slice& slice, const Round& round) {
    const std::optional<Recipe> recipe = options_.proposer
                                             ? options_.proposer(slice)
                                             : synthesiser_.improve(slice, round.stage, searchDeadline_);
    if (!recipe)
      return false;
    std::vector<Edit> edits = place(editor_.flow(), slice, *recipe);
    if (!round.usesLeeway)
      return attemptAny(edits);
    edits.resize(std::min<size_t>(edits.size(), 1));
    return attemptAny(edits, [&](const Listing& changed) {
      return checkOriginal().verdict == Verdict::Proved &&
             check(changed.toFunction()).verdict == Verdict::Proved;
    });
  }

  void report(Stage stage) {
    if (!options_.progress || !nextReport_.passed())
      return;
    nextReport_ = Deadline(0.25);
    options_.progress("trying " + counted(stage.length, "instruction") + " of weight " +
                      std::to_string(stage.mostWeight));
  }

  Result check(const MachineFunction& code) const {
    const double seconds = std::min((1 - searchShare - pairingShare) * options_.seconds, mostSecondsForWhole);
    return task_.check(code, {.seconds = seconds, .cacheFolder = options_.cacheFolder});
  }

  const Result& checkOriginal() {
    if (!original_)
      original_ = check(*task_.code);
    return *original_;
  }

  /// The changes are proved. The check of the whole function guards against a fault in those proofs.
  void conclude(Improvement& improvement) {
    const MachineFunction changed = withDelayHints(listing());
    Result whole = check(changed);
    if (whole.verdict > Verdict::Tested && whole.verdict != checkOriginal().verdict) {
      improvement.reason = "cheaper code was found, but the whole function is then " +
                           std::string(nameOf(whole.verdict)) +
                           (whole.reason.empty() ? "" : ": " + whole.reason);
      return;
    }
    improvement.after = measure(listing());
    improvement.rewrites = editor_.rewrites();
    improvement.whole = std::move(whole);
    improvement.patch = patchBetween(*task_.code, changed);
  }

  const Task& task_;
  const Options& options_;
  Synthesiser& synthesiser_;
  Deadline deadline_;
  Deadline searchDeadline_;
  Deadline nextReport_{0};
  Editor editor_;
  std::set<std::vector<unsigned>> visited_; ///< A round, a kind of cut, and the ids of its lines.
  std::set<std::pair<unsigned, Proposer>> proposed_;
  std::optional<Result> original_;
};

} // namespace

Optimizer::Bench::Bench(const Task& task, const Options& options)
    : machine(task.target, task.mode, options.metric),
      synthesiser(machine, options.threads,
                  options.cacheFolder.empty() ? "" : options.cacheFolder + "/superopt") {}

Optimizer::Bench& Optimizer::benchFor(const Task& task) {
  const std::string key =
      task.target.processor + " " + std::to_string(task.mode) + " " + llvm::join(task.target.features, ",");
  return benches_.try_emplace(key, task, options_).first->second;
}

Improvement Optimizer::improve(const Task& task) {
  if (isCdna5(task.target))
    throw Unsupported("a search on gfx1250");
  if (task.code->instructions.size() > mostLines)
    throw Unsupported("more than " + std::to_string(mostLines) + " instructions");
  Bench& bench = benchFor(task);
  bench.synthesiser.takeStatistics();
  Improvement improvement = Attempt(task, options_, bench.machine, bench.synthesiser).run();
  improvement.statistics = bench.synthesiser.takeStatistics();
  return improvement;
}

} // namespace wavecheck::superopt
