#include "superopt/search/search.h"

#include "semantics/isa/constants.h"
#include "superopt/search/tuples.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/xxhash.h>

#include <atomic>
#include <mutex>
#include <thread>

namespace wavecheck::superopt {
namespace {

using enum OperandType;
using Is = Source::Is;

constexpr size_t mostNodes = 1 << 20;
constexpr size_t mostMatches = 4096;
constexpr size_t survivorBatch = 16 * rowLength;
constexpr int mostInnerWeight = 4;
/// Marks what is computed from the first of three instructions.
constexpr Support usesFirstStep = 1U << 31;

/// One of the slice's values, or an instruction on other nodes.
struct Node {
  std::array<uint32_t, quickTests> quick;
  const Form* form = nullptr;
  Tuple sources;
  const Row* row = nullptr; ///< Kept only for bases.
  Base base;
  int weight = 0;
};

/// Nodes that can stand for each other in a tuple.
struct Bucket {
  bool isFlag;
  int weight;
  Support support;
  auto operator<=>(const Bucket&) const = default;
};
using Buckets = std::map<Bucket, std::vector<uint32_t>>;

bool isWithin(const Form& form, const Slice& slice) {
  auto isAbsent = [&](OperandType type) {
    std::optional<Format> format = formatOf(type == PackedF16 ? F16 : type);
    return format && !slice.computesWith(*format);
  };
  return (form.operation->unit == AluUnit::Scalar) == (slice.goal().kind == Kind::Scalar) &&
         !isAbsent(form.result) && llvm::none_of(form.sources, isAbsent);
}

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

class Search {
public:
  Search(const Slice& slice, const Samples& samples, Workshop& workshop, const Deadline& deadline)
      : slice_(slice), samples_(samples), machine_(slice.machine()), deadline_(deadline),
        runners_(workshop.runners) {
    for (const Form& form : workshop.forms.all())
      if (isWithin(form, slice))
        forms_.push_back(&form);
    for (OperandType type : {B16, F16, B32, F32, PackedB16, PackedF16})
      constants_[type] = likelyConstants(slice, samples, type);
    for (auto [index, value] : llvm::enumerate(slice.values())) {
      Node& node = nodes_.emplace_back(
          Node{.row = &samples.value(index),
               .base = {uint32_t(index), value.kind == Kind::Mask, samples.supportOf(index), 1U << index}});
      std::copy_n(node.row->begin(), quickTests, node.quick.begin());
      if (slice.goal().kind != Kind::Scalar || value.kind == Kind::Scalar)
        bases_.push_back(node.base);
    }
  }

  SearchResult run(Stage stage) {
    Support reachable = 0;
    for (const Base& base : bases_)
      reachable |= base.support;
    if ((samples_.required() & ~reachable) != 0 || forms_.empty())
      return {};
    if (stage.length == 1)
      searchOne(stage);
    else if (stage.length == 2)
      searchTwo(stage, samples_.required(), {});
    else
      searchThree(stage);
    std::ranges::sort(matches_, [](const Match& a, const Match& b) {
      return std::tie(a.gain, b.weight, b.order) > std::tie(b.gain, a.weight, a.order);
    });
    return {std::move(matches_), candidates_, !late_};
  }

private:
  /// What one thread needs while it tries one form as the last instruction.
  struct Trial {
    const Form& form;
    const Aim& aim;
    Runner& runner;
    Runner& spare; ///< For work that must not disturb the inputs of the other.
    std::vector<Tuple> survivors;
    uint64_t candidates = 0;
    uint64_t nextCheck = 1 << 12;
  };

  bool shouldStop() {
    if (!late_ && deadline_.passed())
      late_ = true;
    return late_ || full_;
  }

  uint32_t quickValue(const Form& form, const Tuple& tuple, size_t source, size_t test) const {
    Source from = tuple[source];
    if (from.is == Is::Constant)
      return from.index;
    uint32_t word = nodes_[from.index].quick[test];
    return from.view == 0 ? word : form.views[source][from.view](word);
  }

  Row rowOf(const Form& form, const Tuple& tuple, size_t source, Runner& runner) const {
    Row row;
    if (tuple[source].is == Is::Constant) {
      row.fill(tuple[source].index);
      return row;
    }
    const Node& node = nodes_[tuple[source].index];
    std::copy_n(node.row ? node.row->data() : evaluate(*node.form, node.sources, runner), rowLength,
                row.begin());
    if (tuple[source].view != 0)
      std::ranges::transform(row, row.begin(), form.views[source][tuple[source].view]);
    return row;
  }

  /// On all samples. The result lasts until the runner runs this form again.
  const uint32_t* evaluate(const Form& form, const Tuple& tuple, Runner& runner) const {
    Row rows[3];
    for (size_t source = 0; source < form.sources.size(); ++source)
      rows[source] = rowOf(form, tuple, source, runner);
    for (size_t source = 0; source < form.sources.size(); ++source)
      std::ranges::copy(rows[source], runner.input(form, source));
    return runner.run(form);
  }

  static uint64_t signatureOf(const uint32_t* row, bool isFlag) {
    return (llvm::xxh3_64bits({reinterpret_cast<const uint8_t*>(row), sizeof(Row)}) + uint64_t(isFlag)) >> 1;
  }

  /// Adds a node for each function of the bases that one instruction computes and no lighter one does.
  Buckets grow(int mostWeight, Cost others) {
    Buckets buckets;
    llvm::DenseSet<uint64_t> seen;
    for (const Base& base : bases_)
      seen.insert(signatureOf(nodes_[base.node].row->data(), base.isFlag));
    std::vector<Tuple> tuples;
    for (int weight = 0; weight <= std::min(mostWeight, mostInnerWeight); ++weight) {
      for (const Form* form : forms_) {
        if (shouldStop() || nodes_.size() > mostNodes)
          return buckets;
        auto isWorthwhile = [&](Slice::ValueSet used) {
          return machine_.rank(slice_.saving(used) - form->cost - others) > 0;
        };
        tuples.clear();
        listTuples(
            *form,
            {.bases = bases_, .leastWeight = weight, .mostWeight = weight, .isWorthwhile = isWorthwhile},
            constants_, tuples);
        for (const Tuple& tuple : tuples) {
          const uint32_t* row = evaluate(*form, tuple, runners_[0]);
          if (std::equal(row, row + rowLength - 1, row + 1) ||
              !seen.insert(signatureOf(row, form->result == Mask)).second)
            continue;
          const Base& base = addNode(*form, tuple, row, weight).base;
          buckets[{base.isFlag, weight, base.support}].push_back(base.node);
        }
      }
    }
    return buckets;
  }

  const Node& addNode(const Form& form, const Tuple& tuple, const uint32_t* row, int weight) {
    Node node{.form = &form,
              .sources = tuple,
              .base = {uint32_t(nodes_.size()), form.result == Mask},
              .weight = weight};
    std::copy_n(row, quickTests, node.quick.begin());
    for (Source source : llvm::ArrayRef(tuple).take_front(form.sources.size())) {
      if (source.is == Is::Node) {
        node.base.support |= nodes_[source.index].base.support;
        node.base.used |= nodes_[source.index].base.used;
      }
    }
    return nodes_.emplace_back(node);
  }

  /// Calls `attempt` for each form that may come last, with each aim and the weight that the aim adds.
  void forEachEnding(size_t threads, llvm::function_ref<void(Trial&, int weight)> attempt) {
    std::atomic<size_t> next = 0;
    auto work = [&](size_t thread) {
      for (size_t index = next++; index < forms_.size() && !late_ && !full_; index = next++) {
        for (const Aim& aim : samples_.aims()) {
          if (std::optional<int> weight = weightOfEnding(*forms_[index], aim, slice_.goal())) {
            Trial trial{*forms_[index], aim, runners_[2 * thread], runners_[2 * thread + 1]};
            attempt(trial, *weight);
            sift(trial);
            candidates_ += trial.candidates;
          }
        }
      }
    };
    std::vector<std::jthread> helpers;
    for (size_t thread = 1; thread < threads; ++thread)
      helpers.emplace_back(work, thread);
    work(0);
  }

  void searchOne(Stage stage) {
    forEachEnding(1, [&](Trial& trial, int weight) {
      if (trial.form.index % 16 == 0 && shouldStop())
        return;
      auto isWorthwhile = [&](Slice::ValueSet used) {
        return machine_.rank(slice_.saving(used) - trial.form.cost) > 0;
      };
      std::vector<Tuple> tuples;
      listTuples(trial.form,
                 {bases_,
                  samples_.required(),
                  stage.leastWeight - weight,
                  stage.mostWeight - weight,
                  {},
                  2,
                  isWorthwhile},
                 constants_, tuples);
      for (const Tuple& tuple : tuples) {
        if (++trial.candidates >= trial.nextCheck && shouldStop(trial))
          return;
        if (unknownIn(trial.form, tuple))
          solve(trial, tuple, true);
        else
          trial.survivors.push_back(tuple);
      }
    });
  }

  void searchTwo(Stage stage, Support required, Cost first) {
    constexpr size_t nodesWorthThreads = 2000;
    size_t oldNodes = nodes_.size();
    Cost others = first + forms_[0]->cost;
    Buckets buckets = grow(stage.mostWeight, others);
    forEachEnding(nodes_.size() - oldNodes < nodesWorthThreads ? 1 : runners_.size() / 2,
                  [&](Trial& trial, int weight) {
                    auto isWorthwhile = [&](Slice::ValueSet used) {
                      return machine_.rank(slice_.saving(used) - trial.form.cost - others) > 0;
                    };
                    std::vector<Tuple> tuples;
                    for (const auto& [bucket, nodes] : buckets) {
                      int spent = weight + bucket.weight;
                      tuples.clear();
                      listTuples(trial.form,
                                 {bases_, required & ~bucket.support, stage.leastWeight - spent,
                                  stage.mostWeight - spent, bucket.isFlag, 3, isWorthwhile},
                                 constants_, tuples);
                      for (size_t start = 0; start < nodes.size() && !tuples.empty(); start += rowLength) {
                        if (trial.candidates >= trial.nextCheck && shouldStop(trial))
                          return;
                        sweep(trial, tuples, llvm::ArrayRef(nodes).slice(start).take_front(rowLength));
                      }
                    }
                  });
    nodes_.resize(oldNodes);
  }

  /// Reading the clock is a system call, so it is done only now and then.
  bool shouldStop(Trial& trial) {
    trial.nextCheck = trial.candidates + (1 << 16);
    return shouldStop();
  }

  /// Each first instruction becomes one more value, which the other two must use.
  void searchThree(Stage stage) {
    Cost cheapest = forms_[0]->cost;
    for (const auto& [bucket, nodes] : grow(stage.mostWeight, cheapest + cheapest)) {
      for (uint32_t index : nodes) {
        if (shouldStop() || !matches_.empty())
          return;
        Row row;
        std::copy_n(evaluate(*nodes_[index].form, nodes_[index].sources, runners_[0]), rowLength,
                    row.begin());
        nodes_[index].row = &row;
        nodes_[index].base.support |= usesFirstStep;
        bases_.push_back(nodes_[index].base);
        searchTwo({2, stage.leastWeight - bucket.weight, stage.mostWeight - bucket.weight},
                  samples_.required() | usesFirstStep, nodes_[index].form->cost);
        bases_.pop_back();
        nodes_[index].row = nullptr;
      }
    }
  }

  static std::optional<size_t> unknownIn(const Form& form, const Tuple& tuple) {
    for (size_t source = 0; source < form.sources.size(); ++source)
      if (tuple[source].is == Is::Unknown)
        return source;
    return std::nullopt;
  }

  static Tuple with(Tuple tuple, uint32_t node) {
    for (Source& source : tuple)
      if (source.is == Is::Swept)
        source = {Is::Node, source.view, node};
    return tuple;
  }

  /// The inner loop: each tuple on the first sample, with a row of nodes in its swept sources.
  void sweep(Trial& trial, llvm::ArrayRef<Tuple> tuples, llvm::ArrayRef<uint32_t> nodes) {
    const Form& form = trial.form;
    Row swept{};
    for (auto [index, node] : llvm::enumerate(nodes))
      swept[index] = nodes_[node].quick[0];
    std::array<std::optional<Source>, 3> loaded;
    for (const Tuple& tuple : tuples) {
      trial.candidates += nodes.size();
      if (unknownIn(form, tuple)) {
        for (uint32_t node : nodes)
          solve(trial, with(tuple, node), false);
        loaded = {};
        continue;
      }
      for (size_t source = 0; source < form.sources.size(); ++source) {
        if (std::exchange(loaded[source], tuple[source]) == tuple[source])
          continue;
        uint32_t* input = trial.runner.input(form, source);
        if (tuple[source].is == Is::Swept)
          std::ranges::transform(swept, input, View(form.views[source][tuple[source].view]));
        else
          std::fill_n(input, rowLength, quickValue(form, tuple, source, 0));
      }
      collect(trial, tuple, nodes, trial.runner.run(form));
      if (trial.survivors.size() >= survivorBatch) {
        sift(trial);
        loaded = {};
      }
    }
  }

  static void collect(Trial& trial, const Tuple& tuple, llvm::ArrayRef<uint32_t> nodes,
                      const uint32_t* results) {
    uint32_t care = trial.aim.care[0];
    uint32_t wanted = trial.aim.wanted[0] & care;
    uint32_t hits = 0;
    for (size_t index = 0; index < rowLength; ++index)
      hits |= uint32_t((results[index] & care) == wanted);
    for (size_t index = 0; index < nodes.size() && hits != 0; ++index)
      if ((results[index] & care) == wanted)
        trial.survivors.push_back(with(tuple, nodes[index]));
  }

  /// Tries the survivors on one quick test after another, and what is left of them on all samples.
  void sift(Trial& trial) {
    const Form& form = trial.form;
    std::vector<Tuple>& tuples = trial.survivors;
    for (size_t test = 1; test < quickTests && !tuples.empty(); ++test) {
      size_t kept = 0;
      for (size_t start = 0; start < tuples.size(); start += rowLength) {
        size_t count = std::min(rowLength, tuples.size() - start);
        for (size_t source = 0; source < form.sources.size(); ++source) {
          uint32_t* input = trial.runner.input(form, source);
          for (size_t index = 0; index < count; ++index)
            input[index] = quickValue(form, tuples[start + index], source, test);
        }
        const uint32_t* results = trial.runner.run(form);
        for (size_t index = 0; index < count; ++index) {
          tuples[kept] = tuples[start + index];
          kept += size_t(trial.aim.accepts(results[index], test));
        }
      }
      tuples.resize(kept);
    }
    for (const Tuple& tuple : std::exchange(tuples, {}))
      if (!full_ && trial.aim.accepts(evaluate(form, tuple, trial.runner)))
        record(trial, tuple);
  }

  void solve(Trial& trial, Tuple tuple, bool thorough) {
    size_t unknown = *unknownIn(trial.form, tuple);
    auto quick = [&](size_t source, size_t test) { return quickValue(trial.form, tuple, source, test); };
    auto row = [&](size_t source) { return rowOf(trial.form, tuple, source, trial.spare); };
    if (std::optional<uint32_t> constant =
            solveForConstant(trial.runner, {trial.form, unknown, trial.aim, quick, row}, thorough)) {
      tuple[unknown] = {Is::Constant, 0, *constant};
      record(trial, tuple);
    }
  }

  /// Adds an instruction to a match after those that it needs, and returns its place.
  uint32_t addStep(Match& match, const Form& form, const Tuple& tuple,
                   std::map<uint32_t, uint32_t>& links) const {
    using From = Match::Input::From;
    Match::Link link{&form};
    for (size_t source = 0; source < form.sources.size(); ++source) {
      Source from = tuple[source];
      Match::Input input{From::Constant, from.index, form.views[source][from.view]};
      if (from.is == Is::Node) {
        const Node& node = nodes_[from.index];
        if (node.form && !links.contains(from.index))
          links.emplace(from.index, addStep(match, *node.form, node.sources, links));
        input.from = node.form ? From::Link : From::Value;
        input.index = node.form ? links[from.index] : from.index;
        match.used |= node.base.used;
      }
      match.weight += input.view.weight() + int(from.is == Is::Constant);
      match.order.push_back(input.index << 8 | from.view);
      link.inputs.push_back(input);
    }
    match.weight += form.weight;
    match.order.push_back(form.index);
    match.links.push_back(std::move(link));
    return match.links.size() - 1;
  }

  Cost leastCost(const Match::Link& link) const {
    Cost cost = link.form->cost;
    for (auto [input, type] : llvm::zip(link.inputs, link.form->sources)) {
      bool isLiteral = input.from == Match::Input::From::Constant && type != PackedB16 && type != PackedF16 &&
                       !llvm::is_contained(inlineConstants(type, machine_.target.generation), input.index);
      if (isLiteral)
        return link.form->takesLiteral ? cost + Cost{0, 4, 0} : cost + Cost{1, 4, 1};
      if (input.view.weight() > 0 && !machine_.target.has("real-true16"))
        cost.bytes = 8;
    }
    return cost;
  }

  void record(const Trial& trial, const Tuple& tuple) {
    Match match{.field = trial.aim.field};
    std::map<uint32_t, uint32_t> links;
    addStep(match, trial.form, tuple, links);
    Cost gain = slice_.saving(match.used);
    for (const Match::Link& link : match.links)
      gain = gain - leastCost(link);
    match.gain = machine_.rank(gain);
    if (match.gain <= 0)
      return;
    std::scoped_lock lock(mutex_);
    matches_.push_back(std::move(match));
    full_ = matches_.size() >= mostMatches;
  }

  const Slice& slice_;
  const Samples& samples_;
  const Machine& machine_;
  const Deadline& deadline_;
  std::deque<Runner>& runners_;
  std::vector<const Form*> forms_;
  ConstantsByType constants_;
  std::vector<Node> nodes_;
  std::vector<Base> bases_;
  std::mutex mutex_;
  std::vector<Match> matches_;
  std::atomic<uint64_t> candidates_ = 0;
  std::atomic<bool> late_ = false;
  std::atomic<bool> full_ = false;
};

} // namespace

SearchResult search(const Slice& slice, const Samples& samples, Workshop& workshop, Stage stage,
                    const Deadline& deadline) {
  return Search(slice, samples, workshop, deadline).run(stage);
}

} // namespace wavecheck::superopt
