#include "superopt/search/search.h"

#include "superopt/search/trial.h"

#include <llvm/ADT/DenseSet.h>

#include <atomic>
#include <mutex>
#include <thread>

namespace wavecheck::superopt {
namespace {

using enum OperandType;

constexpr size_t mostNodes = 1 << 20;
constexpr size_t mostMatches = 4096;
constexpr int mostInnerWeight = 4;
constexpr size_t nodesWorthThreads = 2000;
/// What a constant weighs that is solved for, in a single instruction and in the last of several.
constexpr int unknownAlone = 2;
constexpr int unknownInLast = 3;
/// Marks what is computed from the first of three instructions.
constexpr Support usesFirstStep = 1U << 31;

/// Nodes that can stand for each other in a tuple.
struct Bucket {
  bool isFlag;
  int weight;
  Support support;
  auto operator<=>(const Bucket&) const = default;
};
using Buckets = std::map<Bucket, std::vector<uint32_t>>;

/// The extra weight of ending with this form and this aim, if that makes sense at all.
std::optional<int> weightOfEnding(const Form& form, const Aim& aim, const Slice::Goal& goal) {
  if ((form.result == Mask) != (goal.kind == Kind::Mask))
    return std::nullopt;
  bool computesFloat =
      formatOf(form.operation->result) || form.result == PackedF16 || form.operation->has(TakesSign);
  int unlikely = goal.format && !computesFloat ? 2 : 0;
  if (widthOf(form.result) == 16 && aim.field.width == 16)
    return unlikely;
  if (aim.field.width == 32)
    return goal.kept == 0 && (widthOf(form.result) != 16 || goal.kind == Kind::Scalar)
               ? std::optional(unlikely)
               : std::nullopt;
  return form.takesSdwa ? std::optional(unlikely + 1) : std::nullopt;
}

/// Sixteen simple hashes side by side, which the compiler can vectorise.
uint64_t signatureOf(const uint32_t* row, bool isFlag) {
  constexpr size_t ways = 16;
  uint32_t sums[ways] = {};
  for (size_t start = 0; start < rowLength; start += ways) {
    for (size_t way = 0; way < ways; ++way) {
      uint32_t sum = sums[way] + row[start + way];
      sum += sum << 10;
      sums[way] = sum ^ sum >> 6;
    }
  }
  auto signature = uint64_t(isFlag);
  for (uint32_t sum : sums)
    signature = (std::rotl(signature, 29) + sum) * 0x9e3779b97f4a7c15;
  return signature >> 1;
}

/// What is saved by each choice of values, as a rank. Each thread needs its own.
class Savings {
public:
  explicit Savings(const Slice& slice) : slice_(slice) {}

  bool exceed(Slice::ValueSet used, int64_t price) {
    auto [entry, isNew] = ranks_.try_emplace(used);
    if (isNew)
      entry->second = slice_.machine().rank(slice_.saving(used));
    return entry->second > price;
  }

private:
  const Slice& slice_;
  llvm::DenseMap<Slice::ValueSet, int64_t> ranks_;
};

class Search {
public:
  Search(const Slice& slice, const Samples& samples, Workshop& workshop, const Deadline& deadline)
      : slice_(slice), samples_(samples), machine_(slice.machine()), deadline_(deadline), workshop_(workshop),
        nodes_(slice, samples) {
    for (const Form& form : workshop.forms.all())
      if (!form.isWide && suits(form, slice))
        forms_.push_back(&form);
    for (OperandType type : {B16, F16, B32, F32, PackedB16, PackedF16})
      constants_[type] = likelyConstants(slice, samples, type);
    for (auto [index, value] : llvm::enumerate(slice.values()))
      if (value.term.width() <= 32 && (slice.goal().kind != Kind::Scalar || value.kind == Kind::Scalar))
        bases_.push_back(nodes_[index].base);
    // Probes tell more than supports do, and fewer buckets make fuller rows.
    if (llvm::popcount(samples.aims()[0].probes) >= int(probeCount / 2))
      presumed_ = ~usesFirstStep;
    for (size_t thread = 0; thread < workshop.runners.size() / 2; ++thread)
      savings_.emplace_back(slice);
  }

  SearchResult run(Stage stage) {
    Support reachable = 0;
    for (const Base& base : bases_)
      reachable |= base.support;
    if ((samples_.required() & ~reachable) != 0 || forms_.empty() || slice_.goal().term.width() == 64)
      return {};
    if (stage.length > 1 && stage.mostWeight >= unknownInLast && workshop_.screens.empty())
      makeScreens();
    if (stage.length == 1)
      searchOne(stage);
    else if (stage.length == 2)
      searchLast(stage, grow(stage.mostWeight, 0, forms_[0]->cost), samples_.required(), forms_[0]->cost);
    else
      searchThree(stage);
    return {std::move(matches_), candidates_, !late_};
  }

private:
  bool shouldStop() {
    if (!late_ && deadline_.passed())
      late_ = true;
    return late_ || full_;
  }

  void makeScreens() {
    workshop_.screens.resize(workshop_.forms.all().size());
    for (const Form& form : workshop_.forms.all())
      for (size_t source = 0; source < form.sources.size() && !form.isWide; ++source)
        workshop_.screens[form.index][source] = screenFor(workshop_.runners[0], form, source);
  }

  /// Adds a node for each function of the bases that one instruction computes and no lighter one does.
  Buckets grow(int mostWeight, Support required, Cost others) {
    constexpr size_t tuplesBetweenChecks = 4096;
    Buckets buckets;
    llvm::DenseSet<uint64_t> seen;
    for (const Base& base : bases_)
      seen.insert(signatureOf(nodes_[base.node].row->data(), base.isFlag));
    std::vector<Tuple> tuples;
    size_t unchecked = 0;
    for (int weight = 0; weight <= std::min(mostWeight, mostInnerWeight); ++weight) {
      for (const Form* form : forms_) {
        const int64_t price = machine_.rank(form->cost + others);
        auto isWorthwhile = [&](Slice::ValueSet used) { return savings_[0].exceed(used, price); };
        if (form->operation->has(Accumulates) || !isWorthwhile(0))
          continue;
        tuples.clear();
        listTuples(*form, {bases_, required, weight, weight, {}, {}, isWorthwhile}, constants_, tuples);
        if (unchecked += tuples.size(); unchecked > tuplesBetweenChecks) {
          unchecked = 0;
          if (shouldStop() || nodes_.size() > mostNodes)
            return buckets;
        }
        for (const Tuple& tuple : tuples) {
          const uint32_t* row = nodes_.evaluate(*form, tuple, workshop_.runners[0]);
          if (std::equal(row, row + rowLength - 1, row + 1) ||
              !seen.insert(signatureOf(row, form->result == Mask)).second)
            continue;
          const Base& base = nodes_.add(*form, tuple, row).base;
          buckets[{base.isFlag, weight, base.support | presumed_}].push_back(base.node);
        }
      }
    }
    return buckets;
  }

  /// A source that is also the destination must be the value that lies there.
  bool admits(const Form& form, const Tuple& tuple) const {
    const Source last = tuple[form.operation->sources.size() - 1];
    return !form.operation->has(Accumulates) ||
           (last.is == Source::Is::Node && last.index < slice_.values().size() &&
            slice_.isAtHome(slice_.values()[last.index]));
  }

  using IsWorthwhile = llvm::function_ref<bool(Slice::ValueSet)>;
  using Attempt = llvm::function_ref<void(Trial&, int weight, IsWorthwhile)>;

  /// Calls `attempt` for each form that may come last, with each aim and the weight that the aim adds.
  void forEachEnding(size_t threads, Cost others, Attempt attempt) {
    std::atomic<size_t> next = 0;
    auto found = [&](const Trial& trial, const Tuple& tuple) { record(trial, tuple); };
    auto work = [&](size_t thread) {
      Hand hand{workshop_.runners[2 * thread], workshop_.runners[2 * thread + 1]};
      for (size_t index = next++; index < forms_.size() && !late_ && !full_; index = next++) {
        const Form& form = *forms_[index];
        const int64_t price = machine_.rank(form.cost + others);
        auto isWorthwhile = [&](Slice::ValueSet used) { return savings_[thread].exceed(used, price); };
        for (const Aim& aim : samples_.aims()) {
          if (std::optional<int> weight = weightOfEnding(form, aim, slice_.goal());
              weight && isWorthwhile(0)) {
            Trial trial(nodes_, form, aim, hand,
                        workshop_.screens.empty() ? nullptr : workshop_.screens[form.index].data(), found);
            attempt(trial, *weight, isWorthwhile);
            trial.sift();
            candidates_ += trial.candidates;
          }
        }
      }
    };
    std::vector<std::jthread> helpers;
    helpers.reserve(threads);
    for (size_t thread = 1; thread < threads; ++thread)
      helpers.emplace_back(work, thread);
    work(0);
  }

  /// Reading the clock is a system call, so it is done only once in so many candidates.
  bool shouldStop(const Trial& trial, uint64_t& checked, uint64_t interval) {
    if (trial.candidates < checked + interval)
      return false;
    checked = trial.candidates;
    return shouldStop();
  }

  void searchOne(Stage stage) {
    std::vector<Tuple> tuples;
    forEachEnding(1, {}, [&](Trial& trial, int weight, IsWorthwhile isWorthwhile) {
      tuples.clear();
      listTuples(trial.form,
                 {bases_,
                  samples_.required(),
                  stage.leastWeight - weight,
                  stage.mostWeight - weight,
                  {},
                  unknownAlone,
                  isWorthwhile},
                 constants_, tuples);
      for (uint64_t checked = 0; const Tuple& tuple : tuples)
        if (admits(trial.form, tuple) && !late_ && !shouldStop(trial, checked, 1 << 12))
          trial.attempt(tuple);
    });
  }

  /// Tries a last instruction on the bases and one node of the buckets.
  void searchLast(Stage stage, const Buckets& buckets, Support required, Cost others) {
    size_t nodes = 0;
    for (const auto& [bucket, members] : buckets)
      nodes += members.size();
    const size_t threads = nodes < nodesWorthThreads ? 1 : savings_.size();
    forEachEnding(threads, others, [&](Trial& trial, int weight, IsWorthwhile isWorthwhile) {
      std::vector<Tuple> tuples;
      uint64_t checked = 0;
      for (const auto& [bucket, members] : buckets) {
        const int spent = weight + bucket.weight;
        if (bucket.isFlag && !trial.form.operation->has(ReadsFlag))
          continue;
        tuples.clear();
        listTuples(trial.form,
                   {bases_, required & ~bucket.support, stage.leastWeight - spent, stage.mostWeight - spent,
                    bucket.isFlag, unknownInLast, isWorthwhile},
                   constants_, tuples);
        for (const Tuple& tuple : tuples) {
          if (shouldStop(trial, checked, 1 << 18))
            return;
          if (admits(trial.form, tuple))
            trial.sweep(tuple, members);
        }
      }
    });
  }

  /// Each first instruction becomes one more value, which the second or the last must use.
  void searchThree(Stage stage) {
    const Cost cheapest = forms_[0]->cost;
    const Buckets firsts = grow(stage.mostWeight, 0, cheapest + cheapest);
    const size_t oldNodes = nodes_.size();
    for (const auto& [bucket, members] : firsts) {
      const Stage rest{2, stage.leastWeight - bucket.weight, stage.mostWeight - bucket.weight};
      for (uint32_t first : members) {
        if (shouldStop() || !matches_.empty())
          return;
        Row row;
        std::copy_n(nodes_.evaluate(*nodes_[first].form, nodes_[first].sources, workshop_.runners[0]),
                    rowLength, row.begin());
        nodes_[first].row = &row;
        bases_.push_back(nodes_[first].base);
        bases_.back().support |= usesFirstStep;
        const Cost others = nodes_[first].form->cost + cheapest;
        Buckets seconds;
        for (auto& [later, nodes] : grow(rest.mostWeight, usesFirstStep, others))
          seconds[{later.isFlag, later.weight, later.support | usesFirstStep}] = std::move(nodes);
        // Of two instructions that do not feed each other, the heavier is taken as the first.
        for (const auto& [other, nodes] : firsts)
          if (other.weight <= std::min(rest.mostWeight, bucket.weight))
            seconds[other] = nodes;
        searchLast(rest, seconds, samples_.required() | usesFirstStep, others);
        bases_.pop_back();
        nodes_[first].row = nullptr;
        nodes_.truncate(oldNodes);
      }
    }
  }

  void record(const Trial& trial, const Tuple& tuple) {
    if (full_)
      return;
    Match match = nodes_.matchOf(trial.form, tuple);
    match.field = trial.aim.field;
    if (!match.assess(slice_))
      return;
    std::scoped_lock lock(mutex_);
    matches_.push_back(std::move(match));
    full_ = matches_.size() >= mostMatches;
  }

  const Slice& slice_;
  const Samples& samples_;
  const Machine& machine_;
  const Deadline& deadline_;
  Workshop& workshop_;
  std::vector<const Form*> forms_;
  ConstantsByType constants_;
  Nodes nodes_;
  std::vector<Base> bases_;
  Support presumed_ = 0;        ///< The inputs that every node is taken to depend on.
  std::deque<Savings> savings_; ///< One for each thread.
  std::mutex mutex_;
  std::vector<Match> matches_;
  std::atomic<uint64_t> candidates_ = 0;
  std::atomic<bool> late_ = false;
  std::atomic<bool> full_ = false;
};

} // namespace

SearchResult search(const Slice& slice, const Samples& samples, Workshop& workshop, Stage stage,
                    const Deadline& deadline) {
  SearchResult result = Search(slice, samples, workshop, deadline).run(stage);
  if (stage.length == 1 && stage.leastWeight == 0)
    searchWideForms(slice, samples, workshop, result);
  std::ranges::sort(result.matches, [](const Match& a, const Match& b) {
    return std::tie(a.gain, b.strangeness, b.weight, b.order) >
           std::tie(b.gain, a.strangeness, a.weight, a.order);
  });
  return result;
}

} // namespace wavecheck::superopt
