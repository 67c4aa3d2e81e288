#include "semantics/prover/diagram.h"

#include "semantics/prover/diagram_store.h"
#include "semantics/term/operators.h"

#include <utility>

namespace wavecheck {
namespace {

using Kind = Circuit::Gate::Kind;

/// The gates that the output needs, operands first and the deeper operand before the other. Inputs met in
/// that order run from the low bits of all words to their high bits, which keeps a carry chain linear.
std::vector<uint32_t> deepestFirst(const Circuit& circuit) {
  const std::vector<Circuit::Gate>& gates = circuit.gates();
  std::vector<uint32_t> depth(gates.size()), order, stack{circuit.output() / 2};
  for (size_t i = 1; i < gates.size(); ++i)
    if (gates[i].kind != Kind::Input)
      depth[i] = 1 + std::max(depth[gates[i].a / 2], depth[gates[i].b / 2]);
  std::vector<char> done(gates.size());
  done[0] = 1;
  while (!stack.empty()) {
    const uint32_t index = stack.back();
    uint32_t deep = gates[index].a / 2, shallow = gates[index].b / 2;
    if (depth[deep] < depth[shallow])
      std::swap(deep, shallow);
    if (!done[deep] || !done[shallow]) {
      stack.push_back(done[deep] ? shallow : deep);
      continue;
    }
    stack.pop_back();
    if (!std::exchange(done[index], 1))
      order.push_back(index);
  }
  return order;
}

/// The same gates, but the inputs first, in the order of their places. Those with none go on top.
std::vector<uint32_t> inputsByPlace(const Circuit& circuit, llvm::ArrayRef<int> place,
                                    llvm::ArrayRef<uint32_t> order) {
  std::vector<std::pair<unsigned, size_t>> ranks;
  for (size_t i = 0; i < order.size(); ++i) {
    const bool isInput = circuit.gates()[order[i]].kind == Kind::Input;
    ranks.emplace_back(!isInput ? UINT_MAX : place[order[i]] < 0 ? UINT_MAX - 1 : place[order[i]], i);
  }
  std::ranges::sort(ranks);
  std::vector<uint32_t> sorted(order.size());
  std::ranges::transform(ranks, sorted.begin(), [&](const auto& rank) { return order[rank.second]; });
  return sorted;
}

/// Each input's place in its own word: right for shifts, and for words that are not split.
std::vector<int> placesInLeaves(const Circuit& circuit, const Cone& cone) {
  std::vector<int> place(circuit.gates().size(), -1);
  for (const Term leaf : cone.leaves)
    for (unsigned i = 0; leaf.width() > 1 && i < leaf.width(); ++i)
      place[circuit.bitsOf(leaf)[i] / 2] = int(i);
  return place;
}

/// Each input's place in the sums and comparisons that it enters.
std::vector<int> placesInOperands(const Circuit& circuit, const Cone& cone) {
  std::vector<int> place(circuit.gates().size(), -1);
  // A place is handed down from each word's bits to the gates that make them, from the output backwards.
  for (const Term term : llvm::reverse(cone.inner)) {
    const bool aligns = term.is(Op::Add) || term.is(Op::Sub) || term.is(Op::Carry) || term.is(Op::Eq) ||
                        term.is(Op::Ult) || term.is(Op::Slt) || term.is(Op::Ite) ||
                        (hasTrait(term, OpTraits::Float) && !hasTrait(term, OpTraits::Rounds)) ||
                        hasTrait(term, OpTraits::Opaque) ||
                        (hasTrait(term, OpTraits::Logic) && !term.is(Op::Not));
    for (const Term operand : term.operands()) {
      if (!aligns || operand.width() == 1)
        continue;
      const Circuit::Word& bits = circuit.bitsOf(operand);
      const Circuit::Word& result = circuit.bitsOf(term);
      const int start =
          result.size() == bits.size() ? std::max(0, place[result.back() / 2] - int(bits.size()) + 1) : 0;
      for (size_t i = 0; i < bits.size(); ++i)
        if (int& held = place[bits[i] / 2]; held < 0 && bits[i] > 1)
          held = start + int(i);
    }
  }
  return place;
}

Answer decideInOrder(const Circuit& circuit, const Cone& cone, llvm::ArrayRef<uint32_t> order,
                     size_t mostSteps) {
  Diagrams diagrams(mostSteps);
  std::vector<Literal> values(circuit.gates().size());
  std::vector<uint32_t> inputs{0};
  const auto valueOf = [&](Literal literal) { return values[literal / 2] ^ (literal & 1); };
  for (const uint32_t index : order) {
    const Circuit::Gate& gate = circuit.gates()[index];
    if (gate.kind == Kind::Input) {
      values[index] = diagrams.variable(inputs.size());
      inputs.push_back(index);
    } else {
      values[index] = diagrams.apply(gate.kind, valueOf(gate.a), valueOf(gate.b));
    }
    if (diagrams.gaveUp())
      return {};
  }
  Literal edge = valueOf(circuit.output());
  if (edge == 0)
    return {Satisfiability::Unsatisfiable};

  std::vector<char> isSet(circuit.gates().size());
  while (edge != 1) {
    const Diagrams::Branch branch = diagrams.branchOf(edge);
    isSet[inputs[branch.level]] = char(branch.low == 0);
    edge = branch.low == 0 ? branch.high : branch.low;
  }
  return {Satisfiability::Satisfiable, modelOf(cone, [&](size_t index) {
            const Circuit::Word& bits = circuit.bitsOf(cone.leaves[index]);
            llvm::APInt value(bits.size(), 0);
            for (size_t i = 0; i < bits.size(); ++i)
              value.setBitVal(i, bits[i] == 1 || isSet[bits[i] / 2]);
            return value;
          })};
}

} // namespace

Answer decideByDiagram(Term condition, llvm::function_ref<bool(Term)> isLeaf, size_t mostSteps) {
  constexpr size_t mostInputs = 4096; // The diagram's recursion is as deep as that.
  const Cone cone = coneOf(condition, [&](Term term) { return !Circuit::hasCircuit(term) || isLeaf(term); });
  size_t inputs = 0, bits = 0;
  for (const Term leaf : cone.leaves)
    inputs += leaf.width();
  for (const Term term : cone.inner)
    bits += term.width();
  if (inputs > mostInputs || bits > mostSteps)
    return {};
  const Circuit circuit(condition, cone);
  const std::vector<uint32_t> order = deepestFirst(circuit);
  std::vector<std::vector<uint32_t>> orders{inputsByPlace(circuit, placesInLeaves(circuit, cone), order)};
  if (cone.leaves.size() > 1)
    for (const std::vector<uint32_t>& other :
         {inputsByPlace(circuit, placesInOperands(circuit, cone), order), order})
      if (!llvm::is_contained(orders, other))
        orders.push_back(other);
  // A good order needs a few steps for each gate, and a bad one far more than any limit.
  const size_t few = std::min(mostSteps, 2000 + 12 * order.size());
  for (const size_t steps : {few, mostSteps / orders.size()}) {
    for (const std::vector<uint32_t>& each : orders)
      if (Answer answer = decideInOrder(circuit, cone, each, steps); answer.status != Satisfiability::Unknown)
        return answer;
    if (few >= mostSteps / orders.size())
      break;
  }
  return {};
}

} // namespace wavecheck
