#include "superopt/code/cuts.h"

#include <set>

namespace wavecheck::superopt {
namespace {

constexpr size_t mostWideLines = 10;
constexpr size_t mostWideInputs = 7;
constexpr size_t mostNarrowLines = 48;
constexpr size_t mostNarrowInputs = 3;
constexpr size_t mostNarrowCuts = 5;
constexpr unsigned mostCutsVisited = 300;
constexpr size_t farthestPartner = 24;

using Lines = std::vector<size_t>;

bool isConstant(const Line& line) { return line.pure && line.reads.empty(); }

/// Whether one word or one pair of a line's results is live, and no more.
bool hasOneResult(const Dataflow& flow, size_t root) {
  const auto live = liveResultsOf(flow, root);
  return flow.listing()[root].pure && !live.empty() && live.back() != sccLocation &&
         (live.size() == 1 ||
          (live.size() == 2 && live[1] == live[0] + 1 && startsPair(flow.listing().machine(), live[0])));
}

/// The last lines before the root to write the registers beside its own, if one instruction might do both.
Lines partnersOf(const Dataflow& flow, size_t root) {
  const Listing& listing = flow.listing();
  const auto results = liveResultsOf(flow, root);
  auto writesMask = [&](size_t line) { return listing[line].pure->result == OperandType::Mask; };
  Lines partners;
  if (results.size() != 1 || writesMask(root) || bitsTouched(listing[root].writes, results[0]) != allBits)
    return partners;
  const LiveBits live = flow.liveAfter(root);
  const size_t first = std::max(flow.regionOf(root).start, root - std::min(root, farthestPartner));
  for (Location other : {results[0] - 1, results[0] + 1}) {
    if (other >= vccLocation || !startsPair(listing.machine(), std::min(other, results[0])) ||
        live[other] == 0)
      continue;
    size_t line = root;
    while (line > first && bitsTouched(listing[line].writes, other) == 0)
      --line;
    if (line != root && listing[line].pure && !writesMask(line) &&
        bitsTouched(listing[line].writes, other) == allBits && widthOf(listing[line].pure->result) <= 32)
      partners.push_back(line);
  }
  return partners;
}

class CutFinder {
public:
  explicit CutFinder(const Dataflow& flow) : flow_(flow), lines_(flow.listing()) {}

  /// Grows breadth first, so that the nearest values are the ones on offer.
  Lines wide(Lines cut) const {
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
    llvm::SmallVector<std::pair<Location, int>, 16> inputs;
    for (size_t line : cut) {
      for (const Use& use : flow_[line].uses) {
        for (unsigned half : {0, 1}) {
          int producer = use.producers[half];
          bool inside = producer != onEntry &&
                        (llvm::is_contained(cut, size_t(producer)) || isConstant(lines_[producer]));
          std::pair input(use.touch.location, producer);
          if ((use.touch.bits & halfBits[half]) != 0 && !inside && use.touch.location != vccLocation + 1 &&
              !llvm::is_contained(inputs, input))
            inputs.push_back(input);
        }
      }
    }
    return inputs.size();
  }

  Lines withConstants(const Lines& cut) const {
    std::set<size_t, std::greater<>> all(cut.begin(), cut.end());
    for (size_t line : cut)
      for (size_t producer : producersOf(line))
        if (isConstant(lines_[producer]) && all.size() < mostCutLines)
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
  const Listing& lines_;
  std::vector<Lines> found_;
  unsigned visited_ = 0;
};

} // namespace

llvm::SmallVector<Location, 4> liveResultsOf(const Dataflow& flow, size_t line) {
  llvm::SmallVector<Location, 4> live;
  for (auto [write, demanded] : llvm::zip(flow.listing()[line].writes, flow[line].demanded))
    if ((write.bits & demanded) != 0)
      live.push_back(write.location);
  return live;
}

bool startsPair(const Machine& machine, Location location) {
  return location % 2 == 0 || (location + 1 < firstScalar && !machine.target.has("gfx90a-insts"));
}

std::vector<Cut> wideCutsAt(const Dataflow& flow, size_t root) {
  std::vector<Cut> cuts;
  if (!hasOneResult(flow, root))
    return cuts;
  const CutFinder finder(flow);
  for (size_t partner : partnersOf(flow, root))
    cuts.push_back({finder.wide({root, partner}), true, partner});
  if (!isConstant(flow.listing()[root]))
    cuts.push_back({finder.wide({root}), true});
  return cuts;
}

std::vector<Cut> narrowCutsAt(const Dataflow& flow, size_t root) {
  std::vector<Cut> cuts;
  if (hasOneResult(flow, root) && !isConstant(flow.listing()[root]))
    for (Lines& lines : CutFinder(flow).narrow(root))
      cuts.push_back({std::move(lines)});
  return cuts;
}

} // namespace wavecheck::superopt
