#include "superopt/search/trial.h"

#include <set>

namespace wavecheck::superopt {
namespace {

using Is = Source::Is;

constexpr size_t survivorBatch = 16 * rowLength;
/// Fewer nodes than this are not worth a row of their own.
constexpr size_t fewNodes = 32;

Tuple with(Tuple tuple, uint32_t node) {
  for (Source& source : tuple)
    if (source.is == Is::Swept)
      source = {Is::Node, source.view, node};
  return tuple;
}

} // namespace

std::optional<size_t> Trial::unknownIn(const Tuple& tuple) const {
  for (size_t source = 0; source < form.sources.size(); ++source)
    if (tuple[source].is == Is::Unknown)
      return source;
  return std::nullopt;
}

/// The probes in which none of the sources that are chosen already changes.
ProbeSet Trial::unexplained(const Tuple& tuple) const {
  ProbeSet probes = aim.probes;
  for (size_t source = 0; source < form.sources.size(); ++source)
    if (tuple[source].is == Is::Node)
      probes &= ~nodes_[tuple[source].index].movesIn(form.bytesSeen[source][tuple[source].view]);
  return probes;
}

void Trial::attempt(const Tuple& tuple) {
  ++candidates;
  if (unexplained(tuple) != 0)
    return;
  if (unknownIn(tuple))
    solve(tuple, true);
  else
    survivors_.push_back({tuple, allBits});
  if (survivors_.size() >= survivorBatch)
    sift();
}

const Selection& Trial::select(const Tuple& tuple, llvm::ArrayRef<uint32_t> bucket) {
  const ProbeSet probes = unexplained(tuple);
  unsigned bytes = 0;
  for (size_t source = 0; source < form.sources.size() && probes != 0; ++source)
    if (tuple[source].is == Is::Swept)
      bytes |= form.bytesSeen[source][tuple[source].view];
  auto [entry, isNew] = hand_.selections.try_emplace({probes, uint64_t{bucket[0]} << 4 | bytes});
  Selection& selection = entry->second;
  for (uint32_t node : isNew ? bucket : llvm::ArrayRef<uint32_t>()) {
    if ((probes & ~nodes_[node].movesIn(bytes)) == 0) {
      selection.nodes.push_back(node);
      selection.words.push_back(nodes_[node].quick[0]);
    }
  }
  return selection;
}

void Trial::sweep(const Tuple& tuple, llvm::ArrayRef<uint32_t> bucket) {
  candidates += bucket.size();
  const Selection& selection = select(tuple, bucket);
  const std::optional<size_t> unknown = unknownIn(tuple);
  if (!unknown) {
    sweepNodes(tuple, selection, allBits);
  } else if (const ConstantScreen& screen = screens_[*unknown];
             screen.constants.size() >= std::max(fewNodes, std::min(selection.nodes.size(), rowLength))) {
    for (uint32_t node : selection.nodes)
      sweepGuesses(with(tuple, node), *unknown);
  } else {
    for (Tuple guess = tuple; uint32_t constant : screen.constants) {
      guess[*unknown].index = constant;
      sweepNodes(guess, selection, screen.bits);
    }
  }
  if (survivors_.size() >= survivorBatch)
    sift();
}

void Trial::fillFixed(const Tuple& tuple) {
  for (size_t source = 0; source < form.sources.size(); ++source)
    if (tuple[source].is != Is::Swept)
      std::fill_n(hand_.runner.input(form, source), rowLength, nodes_.quickValue(form, tuple, source, 0));
}

void Trial::runFirstTest(size_t count, uint32_t bits, llvm::function_ref<void(size_t)> passed) {
  constexpr size_t stretch = 32;
  const uint32_t* results = hand_.runner.run(form);
  const uint32_t care = aim.care[0] & bits, wanted = aim.wanted[0] & care;
  for (size_t start = 0; start < count; start += stretch) {
    uint32_t hits = 0;
    for (size_t index = 0; index < stretch; ++index)
      hits |= uint32_t((results[start + index] & care) == wanted);
    for (size_t index = start; index < std::min(count, start + stretch) && hits != 0; ++index)
      if ((results[index] & care) == wanted)
        passed(index);
  }
}

/// The inner loop: one tuple on the first sample, with a row of nodes in its swept sources.
void Trial::sweepNodes(const Tuple& tuple, const Selection& selection, uint32_t bits) {
  const size_t size = selection.nodes.size();
  if (size < fewNodes) {
    for (uint32_t node : selection.nodes)
      survivors_.push_back({with(tuple, node), bits});
    return;
  }
  fillFixed(tuple);
  for (size_t start = 0; start < size; start += rowLength) {
    const size_t count = std::min(rowLength, size - start);
    const uint32_t* words = selection.words.data() + start;
    for (size_t source = 0; source < form.sources.size(); ++source) {
      if (tuple[source].is != Is::Swept)
        continue;
      uint32_t* input = hand_.runner.input(form, source);
      if (tuple[source].view == 0)
        std::copy_n(words, count, input);
      else
        std::transform(words, words + count, input, View(form.views[source][tuple[source].view]));
    }
    runFirstTest(count, bits, [&](size_t index) {
      survivors_.push_back({with(tuple, selection.nodes[start + index]), bits});
    });
  }
}

/// The same with one node, and a row of guesses at the constant.
void Trial::sweepGuesses(Tuple tuple, size_t unknown) {
  const ConstantScreen& screen = screens_[unknown];
  fillFixed(tuple);
  std::ranges::copy(screen.constants, hand_.runner.input(form, unknown));
  runFirstTest(screen.constants.size(), screen.bits, [&](size_t index) {
    tuple[unknown].index = screen.constants[index];
    survivors_.push_back({tuple, screen.bits});
  });
}

/// Tries the survivors on one quick test after another, and what is left of them on all samples. The first
/// test comes last, since many of them have passed it.
void Trial::sift() {
  for (size_t turn = 1; turn <= quickTests && !survivors_.empty(); ++turn) {
    const size_t test = turn % quickTests;
    size_t kept = 0;
    for (size_t start = 0; start < survivors_.size(); start += rowLength) {
      const size_t count = std::min(rowLength, survivors_.size() - start);
      for (size_t source = 0; source < form.sources.size(); ++source) {
        uint32_t* input = hand_.runner.input(form, source);
        for (size_t index = 0; index < count; ++index)
          input[index] = nodes_.quickValue(form, survivors_[start + index].tuple, source, test);
      }
      const uint32_t* results = hand_.runner.run(form);
      for (size_t index = 0; index < count; ++index)
        if (((results[index] ^ aim.wanted[test]) & aim.care[test] & survivors_[start + index].bits) == 0)
          survivors_[kept++] = survivors_[start + index];
    }
    survivors_.resize(kept);
  }
  std::set<Tuple> solved;
  for (Survivor& survivor : survivors_) {
    Tuple& tuple = survivor.tuple;
    if (const std::optional<size_t> unknown = unknownIn(tuple)) {
      tuple[*unknown].index = 0;
      if (solved.insert(tuple).second)
        solve(tuple, false);
    } else if (aim.accepts(nodes_.evaluate(form, tuple, hand_.runner))) {
      found_(*this, tuple);
    }
  }
  survivors_.clear();
}

void Trial::solve(Tuple tuple, bool thorough) {
  const size_t unknown = *unknownIn(tuple);
  auto quick = [&](size_t source, size_t test) { return nodes_.quickValue(form, tuple, source, test); };
  auto row = [&](size_t source) { return nodes_.rowOf(form, tuple, source, hand_.spare); };
  if (std::optional<uint32_t> constant =
          solveForConstant(hand_.runner, {form, unknown, aim, quick, row}, thorough)) {
    tuple[unknown] = {Is::Constant, 0, *constant};
    found_(*this, tuple);
  }
}

} // namespace wavecheck::superopt
