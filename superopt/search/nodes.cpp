#include "superopt/search/nodes.h"

namespace wavecheck::superopt {

using Is = Source::Is;

Nodes::Nodes(const Slice& slice, const Samples& samples) {
  nodes_.reserve(slice.values().size());
  for (auto [index, value] : llvm::enumerate(slice.values())) {
    const Row& row = samples.value(index);
    Node& node = nodes_.emplace_back(
        Node{.moves = movesOf(row.data()),
             .row = &row,
             .base = {uint32_t(index), value.kind == Kind::Mask, samples.supportOf(index), 1U << index}});
    std::copy_n(row.begin(), quickTests, node.quick.begin());
  }
}

const Node& Nodes::add(const Form& form, const Tuple& tuple, const uint32_t* row) {
  Node node{.moves = movesOf(row),
            .form = &form,
            .sources = tuple,
            .base = {uint32_t(size()), form.result == OperandType::Mask}};
  std::copy_n(row, quickTests, node.quick.begin());
  for (Source source : llvm::ArrayRef(tuple).take_front(form.sources.size())) {
    if (source.is == Is::Node) {
      node.base.support |= nodes_[source.index].base.support;
      node.base.used |= nodes_[source.index].base.used;
    }
  }
  return nodes_.emplace_back(node);
}

void Nodes::fill(uint32_t* row, const Form& form, const Tuple& tuple, size_t source, Runner& runner) const {
  const Source from = tuple[source];
  if (from.is != Is::Node) {
    std::fill_n(row, rowLength, from.index);
    return;
  }
  const Node& node = nodes_[from.index];
  const uint32_t* words = node.row ? node.row->data() : evaluate(*node.form, node.sources, runner);
  if (from.view == 0)
    std::copy_n(words, rowLength, row);
  else
    std::transform(words, words + rowLength, row, View(form.views[source][from.view]));
}

Row Nodes::rowOf(const Form& form, const Tuple& tuple, size_t source, Runner& runner) const {
  Row row;
  fill(row.data(), form, tuple, source, runner);
  return row;
}

/// A source that must be computed first may be of this very form, so it is made before any input is filled.
const uint32_t* Nodes::evaluate(const Form& form, const Tuple& tuple, Runner& runner) const {
  std::optional<Row> computed[3];
  for (size_t source = 0; source < form.sources.size(); ++source)
    if (tuple[source].is == Is::Node && !nodes_[tuple[source].index].row)
      computed[source] = rowOf(form, tuple, source, runner);
  for (size_t source = 0; source < form.sources.size(); ++source) {
    if (computed[source])
      std::ranges::copy(*computed[source], runner.input(form, source));
    else
      fill(runner.input(form, source), form, tuple, source, runner);
  }
  return runner.run(form);
}

Match Nodes::matchOf(const Form& form, const Tuple& tuple) const {
  Match match;
  std::map<uint32_t, uint32_t> links;
  addLink(match, form, tuple, links);
  return match;
}

/// Adds an instruction to a match after those that it needs, and returns its place.
uint32_t Nodes::addLink(Match& match, const Form& form, const Tuple& tuple,
                        std::map<uint32_t, uint32_t>& links) const {
  using From = Match::Input::From;
  Match::Link link{&form};
  for (size_t source = 0; source < form.sources.size(); ++source) {
    const Source from = tuple[source];
    Match::Input input{From::Constant, from.index, form.views[source][from.view]};
    if (from.is == Is::Node) {
      const Node& node = nodes_[from.index];
      if (node.form && !links.contains(from.index))
        links.emplace(from.index, addLink(match, *node.form, node.sources, links));
      input.from = node.form ? From::Link : From::Value;
      input.index = node.form ? links[from.index] : from.index;
      match.used |= node.base.used;
    }
    link.inputs.push_back(input);
  }
  match.links.push_back(std::move(link));
  return match.links.size() - 1;
}

} // namespace wavecheck::superopt
