#include "superopt/code/slice.h"

#include <set>

namespace wavecheck::superopt {
namespace {

constexpr size_t mostWideLines = 10;
constexpr size_t mostWideInputs = 7;
constexpr size_t mostNarrowLines = 48;
constexpr size_t mostNarrowInputs = 3;
constexpr size_t mostNarrowCuts = 5;
constexpr unsigned mostCutsVisited = 300;

using Lines = std::vector<size_t>;

bool isConstant(const Line& line) { return line.pure && line.reads.empty(); }

/// Whether exactly one word or one mask of a line's results is live.
bool hasOneResult(const Dataflow& flow, size_t root) {
  const Line& line = flow.listing().lines()[root];
  std::vector<Location> live;
  for (auto [write, demanded] : llvm::zip(line.writes, flow[root].demanded))
    if ((write.bits & demanded) != 0)
      live.push_back(write.location);
  bool pairOfScalars =
      live.size() == 2 && live[0] >= firstScalar && live[0] % 2 == 0 && live[1] == live[0] + 1;
  return !live.empty() && live.back() != sccLocation &&
         (live.size() == 1 || (pairOfScalars && flow.listing().machine().maskWords() == 2));
}

class CutFinder {
public:
  explicit CutFinder(const Dataflow& flow) : flow_(flow), lines_(flow.listing().lines()) {}

  /// Grows breadth first, so that the nearest values are the ones on offer.
  Lines wide(size_t root) const {
    Lines cut{root};
    for (size_t next = 0; next < cut.size(); ++next) {
      for (size_t producer : producersOf(cut[next])) {
        if (llvm::is_contained(cut, producer) || isConstant(lines_[producer]) || cut.size() == mostWideLines)
          continue;
        cut.push_back(producer);
        if (inputCount(cut) > mostWideInputs)
          cut.pop_back();
      }
    }
    return withConstants(cut);
  }

  /// The largest, and then the smallest, since those are the likeliest to have a short equivalent.
  std::vector<Lines> narrow(size_t root) {
    Lines cut{root};
    if (inputCount(cut) <= mostNarrowInputs)
      found_.push_back(withConstants(cut));
    grow(cut, root);
    llvm::erase_if(found_, [&](const Lines& lines) { return !isDearerThanTwo(lines); });
    std::ranges::sort(found_, {}, &Lines::size);
    if (!found_.empty())
      std::rotate(found_.begin(), found_.end() - 1, found_.end());
    found_.resize(std::min(found_.size(), mostNarrowCuts));
    return found_;
  }

private:
  std::set<size_t> producersOf(size_t line) const {
    std::set<size_t> producers;
    for (const Use& use : flow_[line].uses)
      for (unsigned half : {0, 1})
        if (int producer = use.producers[half];
            producer != onEntry && (use.touch.bits & halfBits[half]) != 0 && lines_[producer].pure)
          producers.insert(producer);
    return producers;
  }

  size_t inputCount(const Lines& cut) const {
    std::set<std::pair<Location, int>> inputs;
    for (size_t line : cut) {
      for (const Use& use : flow_[line].uses) {
        for (unsigned half : {0, 1}) {
          int producer = use.producers[half];
          bool inside = producer != onEntry &&
                        (llvm::is_contained(cut, size_t(producer)) || isConstant(lines_[producer]));
          if ((use.touch.bits & halfBits[half]) != 0 && !inside && use.touch.location != vccLocation + 1)
            inputs.emplace(use.touch.location, producer);
        }
      }
    }
    return inputs.size();
  }

  Lines withConstants(const Lines& cut) const {
    std::set<size_t, std::greater<>> all(cut.begin(), cut.end());
    for (size_t line : cut)
      for (size_t producer : producersOf(line))
        if (isConstant(lines_[producer]) && all.size() < 8 * sizeof(Slice::LineSet))
          all.insert(producer);
    return {all.begin(), all.end()};
  }

  bool isDearerThanTwo(const Lines& cut) const {
    Machine& machine = flow_.listing().machine();
    Cost cost;
    for (size_t line : cut)
      cost += lines_[line].cost;
    Cost move = machine.assembler
                    .costOf(lines_[cut[0]].description.isVectorAlu() ? "v_mov_b32 v0, 0" : "s_mov_b32 s0, 0")
                    .value();
    return leadingFigure(cost, machine.metric) > leadingFigure(move + move, machine.metric);
  }

  bool onlyFeeds(size_t line, const Lines& cut) const {
    return !flow_[line].escapes && llvm::all_of(flow_[line].consumers, [&](size_t consumer) {
      return llvm::is_contained(cut, consumer);
    });
  }

  /// Visits each cut once, by deciding on producers from the last to the first.
  void grow(Lines& cut, size_t below) {
    std::optional<size_t> next;
    for (size_t line : cut)
      for (size_t producer : producersOf(line))
        if (producer < below && producer >= next.value_or(0) && !isConstant(lines_[producer]) &&
            onlyFeeds(producer, cut))
          next = producer;
    if (!next || cut.size() == mostNarrowLines || ++visited_ > mostCutsVisited)
      return;
    cut.push_back(*next);
    if (inputCount(cut) <= mostNarrowInputs)
      found_.push_back(withConstants(cut));
    grow(cut, *next);
    cut.pop_back();
    grow(cut, *next);
  }

  const Dataflow& flow_;
  const std::vector<Line>& lines_;
  std::vector<Lines> found_;
  unsigned visited_ = 0;
};

} // namespace

std::vector<Cut> cutsAt(const Dataflow& flow, size_t root) {
  const Line& line = flow.listing().lines()[root];
  if (!line.pure || isConstant(line) || !hasOneResult(flow, root))
    return {};
  CutFinder finder(flow);
  std::vector<Cut> cuts{{finder.wide(root), true}};
  for (Lines& lines : finder.narrow(root))
    cuts.push_back({std::move(lines), false});
  return cuts;
}

} // namespace wavecheck::superopt
