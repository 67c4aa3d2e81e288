#include "semantics/term/graph.h"

#include "semantics/term/operators.h"
#include "semantics/term/rewrite.h"
#include "semantics/term/scalar.h"
#include "support/errors.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <array>
#include <deque>

namespace wavecheck {
namespace {

constexpr size_t mostTerms = 3'000'000;
/// Deeper chains of rewrites stop, to protect the stack.
constexpr unsigned deepestRewrite = 400;

struct Key {
  uint32_t operands[3] = {};
  uint32_t width = 0;
  uint32_t detail = 0;
  Op op = Op::Const;

  Key() = default;
  Key(Op op, unsigned width, llvm::ArrayRef<Term> terms, uint32_t detail)
      : width(width), detail(detail), op(op) {
    for (size_t i = 0; i < terms.size(); ++i)
      operands[i] = terms[i].id();
  }
  bool operator==(const Key&) const = default;

  static Key getEmptyKey() { return {}; }
  static Key getTombstoneKey() { return {Op::Var, 0, {}, 0}; }
  static bool isEqual(const Key& a, const Key& b) { return a == b; }
  static unsigned getHashValue(const Key& key) {
    uint64_t hash = uint64_t(key.op) | uint64_t{key.width} << 8 | uint64_t{key.detail} << 32;
    for (const uint32_t operand : key.operands)
      hash = (hash ^ hash >> 29 ^ operand) * 0x9e3779b97f4a7c15;
    return hash >> 32;
  }
};

bool comesAfter(Term a, Term b) {
  return a.isConstant() != b.isConstant() ? a.isConstant() : a.id() > b.id();
}

/// An approximation of a constant stays open, since a proof must hold for every value within its bound.
bool folds(Op op, uint32_t detail) {
  return !hasTrait(op, OpTraits::Opaque) && !(op == Op::Math && FloatDetail::unpack(detail).approximate);
}

const std::vector<const Rule*>& rulesFor(Op op) {
  static const auto byOperator = [] {
    std::array<std::vector<const Rule*>, operators.size()> table;
    for (const Rule* rule : allRules())
      for (const Op each : rule->ops)
        table[size_t(each)].push_back(rule);
    return table;
  }();
  return byOperator[size_t(op)];
}

} // namespace

std::vector<const Rule*> allRules() {
  std::vector<const Rule*> rules;
  for (const auto family : {logicRules(), arithmeticRules(), sliceRules(), floatRules(), laneRules()})
    for (const Rule& rule : family)
      rules.push_back(&rule);
  return rules;
}

struct Graph::Storage {
  struct Entry {
    Term exact;
    Term rewritten;
  };

  std::deque<Node> nodes;
  llvm::DenseMap<Key, Entry, Key> operators;
  llvm::DenseMap<llvm::APInt, Term> wideConstants;
  std::vector<Variable> variables;
  llvm::StringMap<Term> named;
  std::vector<Term> takenAsUniform;
  unsigned depth = 0;

  Node& add(Graph& graph, Op op, unsigned width) {
    assert(width > 0);
    if (nodes.size() >= mostTerms)
      throw Unsupported("function too large: over 3 million terms");
    Node& node = nodes.emplace_back();
    node.op = op;
    node.width = width;
    node.id = nodes.size() - 1;
    node.graph = &graph;
    return node;
  }
};

Graph::Graph(unsigned waveSize, Rewriting rewriting)
    : storage_(std::make_unique<Storage>()), waveSize_(waveSize), rewriting_(rewriting) {}

Graph::~Graph() = default;

size_t Graph::size() const { return storage_->nodes.size(); }

Term Graph::constant(const llvm::APInt& value) {
  const unsigned width = value.getBitWidth();
  Key key(Op::Const, width, {}, 0);
  key.operands[0] = uint32_t(value.getRawData()[0]);
  key.operands[1] = value.getRawData()[0] >> 32;
  Term& found = width <= 64 ? storage_->operators[key].exact : storage_->wideConstants[value];
  if (!found) {
    Node& node = storage_->add(*this, Op::Const, width);
    node.value = value;
    deriveKnownBits(node);
    found = Term(&node);
  }
  return found;
}

Term Graph::constant(unsigned width, uint64_t value) {
  return constant(llvm::APInt(width, value, /*isSigned=*/false, /*implicitTrunc=*/true));
}

Term Graph::addVariable(Variable variable, unsigned width) {
  if (const Term found = storage_->named.lookup(variable.name)) {
    assert(found.width() == width);
    return found;
  }
  Node& node = storage_->add(*this, Op::Var, width);
  node.perLane = variable.scope == Scope::Lane;
  node.roles = 1U << unsigned(variable.role);
  node.detail = storage_->variables.size();
  variable.term = Term(&node);
  storage_->named[variable.name] = variable.term;
  return storage_->variables.emplace_back(std::move(variable)).term;
}

Term Graph::input(std::string_view name, unsigned width, Scope scope, Hint hint) {
  return addVariable({std::string(name), Role::Input, scope, hint}, width);
}

Term Graph::junk(unsigned width, Scope scope) {
  return input("junk." + std::to_string(variables().size()), width, scope);
}

Term Graph::option(unsigned width) {
  if (choicesAreInputs_)
    return junk(width, Scope::Lane);
  return addVariable({"option." + std::to_string(variables().size()), Role::Option, Scope::Wave}, width);
}

Term Graph::arbitrary(unsigned width) {
  if (choicesAreInputs_)
    return junk(width, Scope::Lane);
  return addVariable({"any." + std::to_string(variables().size()), Role::Arbitrary, Scope::Wave}, width);
}

Term Graph::doubt(std::string_view id, Term likely, Term otherwise) {
  if (likely == otherwise)
    return likely;
  const std::string name = std::string(id) + "?" + std::to_string(variables().size());
  return ite(addVariable({name, Role::Doubt, Scope::Wave}, 1), otherwise, likely);
}

const Variable& Graph::variable(Term term) const {
  assert(term.is(Op::Var));
  return storage_->variables[term.detail()];
}

const std::vector<Variable>& Graph::variables() const { return storage_->variables; }

const std::vector<Term>& Graph::takenAsUniform() const { return storage_->takenAsUniform; }

Term Graph::intern(Op op, unsigned width, llvm::ArrayRef<Term> operands, uint32_t detail) {
  Term& found = storage_->operators[Key(op, width, operands, detail)].exact;
  if (found)
    return found;
  Node& node = storage_->add(*this, op, width);
  node.detail = detail;
  node.arity = operands.size();
  for (size_t i = 0; i < operands.size(); ++i) {
    assert(&operands[i].graph() == this);
    node.operands[i] = operands[i];
    node.perLane |= operands[i].perLane();
    node.roles |= operands[i].node().roles;
  }
  if (op == Op::LaneId || op == Op::LaneBit || (op == Op::InitialByte && detail != 0))
    node.perLane = true;
  else if (op == Op::Ballot)
    node.perLane = false;
  else if (op == Op::ReadLane)
    node.perLane = operands[1].perLane();
  deriveKnownBits(node);
  return found = Term(&node);
}

Term Graph::make(Op op, unsigned width, llvm::ArrayRef<Term> operands, uint32_t detail) {
  Term ordered[3];
  std::ranges::copy(operands, ordered);
  if (hasTrait(op, OpTraits::Commutes) && comesAfter(ordered[0], ordered[1]))
    std::swap(ordered[0], ordered[1]);
  operands = llvm::ArrayRef(ordered, operands.size());

  if (folds(op, detail) && std::ranges::all_of(operands, &Term::isConstant)) {
    llvm::APInt values[3];
    std::ranges::transform(operands, values, &Term::value);
    return constant(applyOperator(op, width, detail, llvm::ArrayRef(values, operands.size())));
  }
  if (rewriting_ == Rewriting::None || storage_->depth >= deepestRewrite)
    return intern(op, width, operands, detail);

  const Key key(op, width, operands, detail);
  if (const Term known = storage_->operators.lookup(key).rewritten)
    return known;

  for (Term operand : hasTrait(op, OpTraits::AcrossLanes) ? operands : llvm::ArrayRef<Term>()) {
    // A selection's condition may be moved out on its own.
    if (operand.perLane() && operand.is(Op::Ite))
      operand = operand[0];
    if (!operand.perLane() && (dependsOn(operand, Role::Arbitrary) || dependsOn(operand, Role::Option)))
      storage_->takenAsUniform.push_back(operand);
  }
  const Candidate candidate{*this, op, width, detail, ordered[0], ordered[1], ordered[2]};
  Term result;
  ++storage_->depth;
  for (const Rule* rule : rulesFor(op)) {
    result = rule->level <= rewriting_ ? rule->apply(candidate) : Term();
    if (result)
      break;
  }
  --storage_->depth;
  if (!result) {
    result = intern(op, width, operands, detail);
    if (width <= 64 && leastValue(result) == greatestValue(result))
      result = constant(width, leastValue(result));
  }
  assert(result.width() == width);
  return storage_->operators[key].rewritten = result;
}

} // namespace wavecheck
