#pragma once

#include "semantics/prover/circuit.h"

#include <utility>

namespace wavecheck {

/// Reduced ordered diagrams with negated edges, written as a circuit's literals are. A higher level is nearer
/// the root.
class Diagrams {
public:
  using Kind = Circuit::Gate::Kind;
  struct Branch {
    uint32_t level = 0;
    Literal low = 0; ///< Never negated.
    Literal high = 0;
  };

  explicit Diagrams(size_t mostSteps) : stepsLeft_(mostSteps), nodes_(1), table_(1024), cache_(1024) {}

  bool gaveUp() const { return stepsLeft_ == 0; }
  /// Lets it go on after it has given up, when its last result means nothing.
  void allow(size_t steps) { stepsLeft_ = steps; }
  Literal variable(uint32_t level) { return node(level, 0, 1); }

  Branch branchOf(Literal edge) const {
    const Branch& node = nodes_[edge / 2];
    return {node.level, node.low ^ (edge & 1), node.high ^ (edge & 1)};
  }

  Literal apply(Kind kind, Literal a, Literal b) {
    Literal flip = 0;
    if (kind == Kind::Xor) {
      flip = (a ^ b) & 1;
      a &= ~1U;
      b &= ~1U;
    }
    if (a > b)
      std::swap(a, b);
    if (kind == Kind::Xor && (a == 0 || a == b))
      return (a == b ? 0 : b) ^ flip;
    if (kind == Kind::And && (a <= 1 || a / 2 == b / 2))
      return a == 1 || a == b ? b : 0;
    const uint64_t key = uint64_t(kind) << 60 | uint64_t{a} << 30 | b;
    if (const Cached& cached = cache_[slotOf(key, cache_.size())]; cached.key == key)
      return cached.result ^ flip;
    if (gaveUp())
      return 0;
    --stepsLeft_;
    Branch x = branchOf(a), y = branchOf(b);
    const uint32_t level = std::max(x.level, y.level);
    x = x.level == level ? x : Branch{level, a, a};
    y = y.level == level ? y : Branch{level, b, b};
    const Literal low = apply(kind, x.low, y.low);
    const Literal result = node(level, low, apply(kind, x.high, y.high));
    if (!gaveUp())
      cache_[slotOf(key, cache_.size())] = {key, result};
    return result ^ flip;
  }

private:
  struct Cached {
    uint64_t key = 0;
    Literal result = 0;
  };

  static size_t slotOf(uint64_t key, size_t size) { return (key * 0x9e3779b97f4a7c15 >> 36) & (size - 1); }

  uint32_t& find(const Branch& wanted) {
    const uint64_t key = (uint64_t{wanted.low} << 32 | wanted.high) + wanted.level * 0xbf58476d1ce4e5b9;
    for (size_t slot = slotOf(key, table_.size());; slot = (slot + 1) & (table_.size() - 1)) {
      const Branch& held = nodes_[table_[slot]];
      if (table_[slot] == 0 ||
          (held.level == wanted.level && held.low == wanted.low && held.high == wanted.high))
        return table_[slot];
    }
  }

  Literal node(uint32_t level, Literal low, Literal high) {
    if (low == high)
      return low;
    if (2 * nodes_.size() > table_.size()) {
      table_.assign(4 * table_.size(), 0);
      cache_.assign(table_.size() / 2, {});
      for (uint32_t i = 1; i < nodes_.size(); ++i)
        find(nodes_[i]) = i;
    }
    const Literal flip = low & 1;
    const Branch wanted{level, low ^ flip, high ^ flip};
    uint32_t& index = find(wanted);
    if (index == 0) {
      index = nodes_.size();
      nodes_.push_back(wanted);
    }
    return 2 * index ^ flip;
  }

  size_t stepsLeft_;
  std::vector<Branch> nodes_;
  std::vector<uint32_t> table_;
  std::vector<Cached> cache_;
};

} // namespace wavecheck
