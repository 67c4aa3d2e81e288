#include "semantics/prover/search.h"

#include "semantics/prover/axioms.h"
#include "semantics/prover/clauses.h"
#include "semantics/term/operators.h"
#include "semantics/term/scalar.h"
#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"

#include <llvm/ADT/DenseSet.h>

#include <array>
#include <map>

namespace wavecheck {
namespace {

using llvm::APInt;
using Kind = Circuit::Gate::Kind;

// What other work costs, in the solver's steps.
constexpr int64_t stepsPerGate = 12;
constexpr int64_t stepsPerValue = 10;

bool isLeaf(Term term) { return !term.isConstant() && !Circuit::hasCircuit(term); }

/// Values that keep pointers, and the operands of different float operations, apart where nothing says
/// otherwise. Integers are small, so that a model's loops are short.
APInt usualValue(Term leaf) {
  const auto truncated = [&](uint64_t bits) { return APInt(64, bits).zextOrTrunc(leaf.width()); };
  APInt scattered = truncated((leaf.id() + 1) * 0x9e3779b97f4a7c15 >> (leaf.width() < 48 ? 20 : 0));
  if (!leaf.is(Op::Var))
    return leaf.is(Op::InitialByte) || hasTrait(leaf, OpTraits::Float) || leaf.is(Op::Mix) ? scattered
                                                                                           : truncated(0);
  const Hint& hint = leaf.graph().variable(leaf).hint;
  switch (hint.kind) {
  case Hint::Kind::Float: return scattered;
  case Hint::Kind::GlobalPointer:
  case Hint::Kind::FlatPointer: return truncated(uint64_t{leaf.detail() + 1} << 24);
  case Hint::Kind::LocalPointer:
  case Hint::Kind::PrivatePointer: return truncated(uint64_t{leaf.detail() + 1} << 9);
  case Hint::Kind::LaneMask: return APInt::getAllOnes(leaf.width());
  case Hint::Kind::Fixed: return truncated(hint.number);
  default: return truncated(0);
  }
}

class Search {
public:
  Search(Term condition, llvm::ArrayRef<Term> facts, int64_t mostSteps)
      : condition_(condition), facts_(facts), stepsLeft_(mostSteps) {
    literals_.push_back(solver_.addVariable(false));
    solver_.addClause({literals_[0] ^ 1});
  }

  SearchResult run() {
    for (std::vector<Term> pending{condition_}; !pending.empty(); pending = whatModelBreaks()) {
      for (const Term each : pending)
        if (!require(each))
          return result_;
      const Satisfiability status = solver_.solve(stepsLeft_);
      if (status != Satisfiability::Satisfiable) {
        result_.answer.status = status;
        return result_;
      }
    }
    Model model = realModel();
    ScalarEvaluator evaluate(model);
    result_.needsArithmetic = !evaluate(condition_).isOne() ||
                              !std::ranges::all_of(facts_, [&](Term fact) { return evaluate(fact).isOne(); });
    if (!result_.needsArithmetic)
      result_.answer = {Satisfiability::Satisfiable, std::move(model)};
    return result_;
  }

private:
  /// Returns false if the circuit would be too large.
  bool require(Term condition) {
    const Cone cone = coneOf(condition, [&](Term term) { return isLeaf(term) || circuit_.holds(term); });
    int64_t bits = 0;
    for (const Term term : cone.inner)
      bits += term.width();
    if (stepsPerGate * bits > stepsLeft_)
      return false;
    const size_t before = circuit_.gates().size();
    circuit_.extend(cone);
    stepsLeft_ -= stepsPerGate * int64_t(circuit_.gates().size() - before);
    literals_.resize(circuit_.gates().size(), none);
    for (const Term leaf : cone.leaves)
      if (isLeaf(leaf) && isInCircuit_.insert(leaf.id()).second)
        addInputs(leaf);
    required_.push_back(condition);
    const Literal output = circuit_.bitsOf(condition)[0];
    addGates(output / 2);
    solver_.addClause({literalOf(output)});
    return true;
  }

  void addInputs(Term leaf) {
    leaves_.push_back(leaf);
    const APInt preferred = values_.contains(leaf.id()) ? values_.at(leaf.id()) : usualValue(leaf);
    const Circuit::Word& bits = circuit_.bitsOf(leaf);
    for (unsigned i = 0; i < bits.size(); ++i)
      if (bits[i] > 1)
        literals_[bits[i] / 2] = solver_.addVariable(preferred[i]);
  }

  Literal literalOf(Literal gate) const { return literals_[gate / 2] ^ (gate & 1); }

  /// If the gate is the negation of `c ? t : e`, those three. Its two inner gates then need no variables.
  std::optional<std::array<Literal, 3>> asSelection(const Circuit::Gate& gate) const {
    const Circuit::Gate &x = circuit_.gates()[gate.a / 2], &y = circuit_.gates()[gate.b / 2];
    if (gate.kind != Kind::And || (gate.a & gate.b & 1) == 0 || x.kind != Kind::And || y.kind != Kind::And)
      return {};
    for (const auto& [condition, then] : {std::pair(x.a, x.b), std::pair(x.b, x.a)})
      if (y.a == (condition ^ 1) || y.b == (condition ^ 1))
        return std::array{condition, then, y.a == (condition ^ 1) ? y.b : y.a};
    return {};
  }

  void addGates(uint32_t root) {
    for (std::vector<uint32_t> stack{root}; !stack.empty();) {
      const uint32_t index = stack.back();
      if (literals_[index] != none) {
        stack.pop_back();
        continue;
      }
      const Circuit::Gate& gate = circuit_.gates()[index];
      const auto selection = asSelection(gate);
      const std::array inputs = selection.value_or(std::array{gate.a, gate.b, gate.b});
      for (const Literal input : inputs)
        if (literals_[input / 2] == none)
          stack.push_back(input / 2);
      if (stack.back() != index)
        continue;
      const Literal a = literalOf(inputs[0]), b = literalOf(inputs[1]);
      if (selection)
        literals_[index] = select(a, b, literalOf(inputs[2])) ^ 1;
      else
        literals_[index] = gate.kind == Kind::Xor ? select(a, b ^ 1, b) : both(a, b);
    }
  }

  Literal both(Literal a, Literal b) {
    const Literal out = solver_.addVariable(solver_.valueOf(a) && solver_.valueOf(b));
    solver_.addClause({out ^ 1, a});
    solver_.addClause({out ^ 1, b});
    solver_.addClause({out, a ^ 1, b ^ 1});
    return out;
  }

  Literal select(Literal condition, Literal then, Literal otherwise) {
    const Literal out = solver_.addVariable(solver_.valueOf(solver_.valueOf(condition) ? then : otherwise));
    for (const Literal flip : {0, 1}) {
      solver_.addClause({condition ^ 1, then ^ flip, out ^ flip ^ 1});
      solver_.addClause({condition, otherwise ^ flip, out ^ flip ^ 1});
      solver_.addClause({then ^ flip, otherwise ^ flip, out ^ flip ^ 1});
    }
    return out;
  }

  /// In the solver's model. A leaf that the solver has not seen takes a value that fits.
  const APInt& valueOf(Term root) {
    visitOperandsFirst(
        root, [&](Term term) { return values_.contains(term.id()); },
        [&](Term term) {
          APInt value = compute(term);
          values_[term.id()] = std::move(value);
          stepsLeft_ -= stepsPerValue;
        });
    return values_.find(root.id())->second;
  }

  APInt compute(Term term) {
    if (term.isConstant())
      return term.value();
    llvm::SmallVector<APInt, 3> operands;
    for (const Term operand : term.operands())
      operands.push_back(values_.at(operand.id()));
    if (isInCircuit_.contains(term.id())) {
      APInt value(term.width(), 0);
      for (unsigned i = 0; i < term.width(); ++i)
        value.setBitVal(i, solver_.valueOf(literalOf(circuit_.bitsOf(term)[i])));
      return value;
    }
    switch (term.op()) {
    case Op::Var:
    case Op::LaneId: return usualValue(term);
    case Op::InitialByte: return {8, operands[0].getZExtValue() * 0x9e3779b97f4a7c15 >> 56};
    case Op::LaneBit: return operands[0].extractBits(1, valueOf(laneId(term.graph())).getZExtValue());
    case Op::Ballot: return operands[0].sext(term.width());
    case Op::ReadLane: return operands[0];
    case Op::Matrix: return APInt::getZero(term.width());
    default: return applyOperator(term.op(), term.width(), term.detail(), operands);
    }
  }

  /// The same for uses of one operator that an axiom may relate in this model.
  uint64_t keyOf(Term leaf) {
    uint64_t key = 0;
    for (const Term operand : leaf.operands()) {
      APInt value = valueOf(operand);
      if (relatesMagnitudes(leaf))
        value.clearSignBit();
      const uint64_t mixed = (value.getRawData()[0] + 1) * 0x9e3779b97f4a7c15;
      key += (mixed ^ mixed >> 31) * 0xbf58476d1ce4e5b9;
    }
    return key + (uint64_t(leaf.op()) << 32) + (uint64_t{leaf.width()} << 40) +
           (leaf.is(Op::InitialByte) ? 0 : leaf.detail());
  }

  void keepBroken(llvm::ArrayRef<Term> axioms, Term about, std::vector<Term>& broken) {
    for (const Term axiom : axioms)
      if (!valueOf(axiom).isOne()) {
        broken.push_back(axiom);
        result_.usedContext |= isOpaque(about);
      }
  }

  std::vector<Term> brokenPairAxioms() {
    constexpr size_t mostPartners = 3;
    std::vector<Term> broken;
    std::map<uint64_t, std::vector<Term>> alike;
    const auto compare = [&](Term leaf) {
      std::vector<Term>& earlier = alike[keyOf(leaf)];
      for (const Term other : llvm::ArrayRef(earlier).take_front(mostPartners))
        if (const APInt value = valueOf(leaf);
            !APInt::isSameValue(value, valueOf(other)) || relatesMagnitudes(leaf))
          keepBroken(axiomsOf(other, leaf), leaf, broken);
      if (isInCircuit_.contains(leaf.id()))
        earlier.push_back(leaf);
    };
    for (const Term leaf : leaves_)
      if (!leaf.operands().empty())
        compare(leaf);
    for (const Term term : postOrder(required_))
      if (isLeaf(term) && !term.operands().empty() && !isInCircuit_.contains(term.id()))
        compare(term);
    return broken;
  }

  /// Of the facts that the model breaks, those that bring in the fewest new leaves.
  std::vector<Term> brokenFacts() {
    std::vector<Term> broken[3];
    for (const Term fact : facts_) {
      if (valueOf(fact).isOne())
        continue;
      const std::vector<Term> leaves = coneOf(fact, isLeaf).leaves;
      const auto known =
          size_t(std::ranges::count_if(leaves, [&](Term leaf) { return isInCircuit_.contains(leaf.id()); }));
      broken[known == leaves.size() ? 0 : known > 0 ? 1 : 2].push_back(fact);
    }
    const std::vector<Term>& chosen = broken[!broken[0].empty() ? 0 : !broken[1].empty() ? 1 : 2];
    llvm::append_range(result_.factsUsed, chosen);
    result_.usedContext |= !chosen.empty();
    return chosen;
  }

  std::vector<Term> whatModelBreaks() {
    values_.clear();
    std::vector<Term> broken = brokenPairAxioms();
    if (broken.empty())
      broken = brokenFacts();
    if (broken.empty())
      for (const Term leaf : leaves_)
        keepBroken(axiomsOf(leaf), leaf, broken);
    return broken;
  }

  Model realModel() {
    Model model;
    std::vector<Term> roots = required_;
    llvm::append_range(roots, facts_);
    for (const Term term : postOrder(roots))
      if (term.is(Op::Var)) {
        model.variables[term.graph().variable(term).name] = valueOf(term);
      } else if (term.is(Op::LaneId)) {
        model.lane = valueOf(term).getZExtValue();
      } else if (term.is(Op::InitialByte)) {
        const uint64_t address = valueOf(term[0]).getZExtValue();
        model.memory.try_emplace(address, valueOf(term).getZExtValue());
      }
    return model;
  }

  static constexpr Literal none = UINT32_MAX;

  Term condition_;
  llvm::ArrayRef<Term> facts_;
  int64_t stepsLeft_;
  SearchResult result_;
  Circuit circuit_;
  ClauseSolver solver_;
  std::vector<Literal> literals_; ///< The solver's literal for each gate.
  std::vector<Term> required_;
  std::vector<Term> leaves_;
  llvm::DenseSet<unsigned> isInCircuit_; ///< The ids of `leaves_`.
  llvm::DenseMap<unsigned, APInt> values_;
};

} // namespace

SearchResult search(Term condition, llvm::ArrayRef<Term> facts, int64_t mostSteps) {
  return Search(condition, facts, mostSteps).run();
}

} // namespace wavecheck
