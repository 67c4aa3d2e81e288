#pragma once

#include "superopt/search/search.h"
#include "superopt/search/tuples.h"

namespace wavecheck::superopt {

/// One of the slice's values, or an instruction on other nodes.
struct Node {
  std::array<uint32_t, quickTests> quick;
  std::array<ProbeSet, 4> moves;
  const Form* form = nullptr;
  Tuple sources;
  const Row* row = nullptr; ///< Kept only for bases.
  Base base;

  /// The probes in which any of these bytes changes.
  ProbeSet movesIn(unsigned bytes) const {
    return ((bytes & 1) != 0 ? moves[0] : 0) | ((bytes & 2) != 0 ? moves[1] : 0) |
           ((bytes & 4) != 0 ? moves[2] : 0) | ((bytes & 8) != 0 ? moves[3] : 0);
  }
};

/// The nodes of one search. The first are the slice's values.
class Nodes {
public:
  Nodes(const Slice& slice, const Samples& samples);

  size_t size() const { return nodes_.size(); }
  Node& operator[](size_t index) { return nodes_[index]; }
  const Node& operator[](size_t index) const { return nodes_[index]; }
  const Node& add(const Form& form, const Tuple& tuple, const uint32_t* row);
  void truncate(size_t size) { nodes_.resize(size); }

  uint32_t quickValue(const Form& form, const Tuple& tuple, size_t source, size_t test) const {
    const Source from = tuple[source];
    if (from.is != Source::Is::Node)
      return from.index;
    const uint32_t word = nodes_[from.index].quick[test];
    return from.view == 0 ? word : form.views[source][from.view](word);
  }
  Row rowOf(const Form& form, const Tuple& tuple, size_t source, Runner& runner) const;
  /// On all samples. The result lasts until the runner runs this form again.
  const uint32_t* evaluate(const Form& form, const Tuple& tuple, Runner& runner) const;
  /// The instructions that a last one needs, and itself. It is yet to be assessed.
  Match matchOf(const Form& form, const Tuple& tuple) const;

private:
  void fill(uint32_t* row, const Form& form, const Tuple& tuple, size_t source, Runner& runner) const;
  uint32_t addLink(Match& match, const Form& form, const Tuple& tuple,
                   std::map<uint32_t, uint32_t>& links) const;

  std::vector<Node> nodes_;
};

} // namespace wavecheck::superopt
