#include "superopt/search/samples.h"

#include "semantics/term/walk.h"

#include <random>

namespace wavecheck::superopt {
namespace {

constexpr size_t drawnInputs = 1024;
constexpr size_t mostVariables = 31;

/// Draws words that are likely to tell near misses apart.
class WordSource {
public:
  explicit WordSource(const Slice& slice) : slice_(slice) {}

  /// `other` is what another input holds in the same test.
  uint32_t next(uint32_t other) {
    switch (below(12)) {
    case 0: return other + below(3) - 1;
    case 1:
      return slice_.constants().empty()
                 ? edge()
                 : (slice_.constants()[below(slice_.constants().size())] + below(3) - 1) ^
                       (below(4) == 0 ? 1U << 31 : 0);
    case 2: return edge();
    case 3: return word() >> below(32);
    case 4: return uint32_t(int32_t(word()) >> below(32));
    case 5: return word() << below(32);
    case 6: return halfEdge() << 16 | halfEdge();
    case 7: return slice_.computesWith(Format::Half) ? halfEdge() << 16 | (other & 0xffff) : below(70);
    default: return ordinary();
    }
  }

  /// Random bits, with exponents that make float results depend on every operand.
  uint32_t ordinary() {
    if (slice_.computesWith(Format::Half) && (!slice_.computesWith(Format::Single) || below(2) == 0))
      return (word() & 0x8fff8fff) + 0x34003400;
    return slice_.computesWith(Format::Single) ? (word() & 0x81ffffff) + 0x3e800000 : word();
  }

private:
  uint32_t word() { return random_(); }
  uint32_t below(size_t bound) { return word() % bound; }

  uint32_t edge() {
    static constexpr uint32_t floats[] = {0, 0x00800000, 0x3f800000, 0x7f800000, 0x7fc00000, 0x3f000000};
    if (slice_.computesWith(Format::Single) || below(4) == 0)
      return (floats[below(std::size(floats))] + (below(2) == 0 ? below(3) - 1 : 0)) ^ below(2) << 31;
    uint32_t nearPower = (below(4) == 0 ? 0 : 1U << below(32)) + below(3) - 1;
    return below(3) == 0 ? -nearPower : nearPower;
  }

  uint32_t halfEdge() {
    static constexpr uint32_t edges[] = {0, 0x80, 0x100, 0x400, 0x3c00, 0x7c00, 0x7e00, 0xff00};
    return (below(4) == 0 ? word() : (edges[below(std::size(edges))] + below(3) - 1) ^ below(2) << 15) &
           0xffff;
  }

  const Slice& slice_;
  std::mt19937 random_{1};
};

/// Any quiet NaN will do for one.
uint32_t careFor(const Slice::Goal& goal, uint32_t result) {
  uint32_t care = goal.demanded;
  for (unsigned low = 0; goal.format && low < 32; low += widthOf(*goal.format)) {
    auto quietNaN = uint32_t(canonicalNaNBits(*goal.format) << low);
    auto whole = uint32_t((2 * signMask(*goal.format) - 1) << low);
    if ((result & quietNaN) == quietNaN)
      care &= quietNaN | ~whole;
  }
  return care;
}

std::optional<Aim> aimAt(const Aim& whole, Field field) {
  Aim aim{field};
  uint32_t mask = (1U << field.width) - 1;
  for (size_t test = 0; test < rowLength; ++test) {
    aim.wanted[test] = whole.wanted[test] >> field.low & mask;
    aim.care[test] = whole.care[test] >> field.low & mask;
    uint32_t extended = View{{0, field.width, field.signExtends}}(aim.wanted[test]);
    if (!whole.accepts(extended << field.low, test))
      return std::nullopt;
  }
  return aim;
}

} // namespace

bool Aim::accepts(const uint32_t* row) const {
  uint32_t wrong = 0;
  for (size_t test = 0; test < rowLength; ++test)
    wrong |= (row[test] ^ wanted[test]) & care[test];
  return wrong == 0;
}

Samples::Samples(const Slice& slice) : slice_(slice), variables_(variablesOf(resultAndValues())) {
  variables_.resize(std::min(variables_.size(), mostVariables));
  WordSource source(slice);
  Inputs many(variables_.size(), std::vector<uint32_t>(drawnInputs));
  for (size_t test = 0; test < drawnInputs; ++test)
    for (size_t index = 0; index < many.size(); ++index)
      many[index][test] =
          test % 8 == 0 ? source.ordinary() : source.next(many[index == 0 ? 0 : test % index][test]);
  findSupports(many);
  keepMostTelling(many);
  refresh();
}

std::vector<Term> Samples::resultAndValues() const {
  std::vector<Term> terms{slice_.goal().term};
  for (const Slice::Value& value : slice_.values())
    terms.push_back(value.term);
  return terms;
}

/// A variable that is no input of the slice is a register that a candidate should not have read.
std::vector<std::vector<uint32_t>> Samples::evaluate(llvm::ArrayRef<Term> terms, const Inputs& inputs) const {
  Tape tape(slice_.sandbox().graph(), bestInstructionSet(), /*independentLanes=*/true);
  std::vector<Column> outputs;
  for (Term term : terms)
    outputs.push_back(tape.keep(term));
  std::vector<std::pair<Term, Column>> leaves;
  for (Term variable : std::vector(tape.variables()))
    leaves.emplace_back(variable, tape.keep(variable));
  tape.finish();
  size_t tests = inputs.empty() ? drawnInputs : inputs[0].size();
  Evaluator evaluator(tape, tests);
  for (const auto& [variable, column] : leaves) {
    size_t index = llvm::find(variables_, variable) - variables_.begin();
    auto mask = llvm::maskTrailingOnes<uint32_t>(std::min(variable.width(), 32U));
    for (uint32_t plane : column.planes)
      for (size_t test = 0; test < tests; ++test)
        evaluator.plane(plane)[test] = (index < inputs.size()  ? inputs[index][test]
                                        : variable.is(Op::Var) ? 0x9e3779b9 * (test + 1)
                                                               : 0) &
                                       mask;
  }
  evaluator.run();
  std::vector<std::vector<uint32_t>> results;
  results.reserve(outputs.size());
  for (const Column& column : outputs)
    results.emplace_back(evaluator.plane(column.planes[0]), evaluator.plane(column.planes[0]) + tests);
  return results;
}

void Samples::findSupports(const Inputs& many) {
  for (const Slice::Value& value : slice_.values()) {
    std::vector<Term> mentioned = variablesOf(value.term);
    Support& support = supports_.emplace_back();
    for (auto [index, variable] : llvm::enumerate(variables_))
      support |= Support(llvm::is_contained(mentioned, variable)) << index;
  }
  Term result = slice_.observable(slice_.goal().term);
  auto usual = evaluate(result, many);
  for (size_t index = 0; index < many.size(); ++index) {
    Inputs changed = many;
    std::ranges::reverse(changed[index]);
    required_ |= Support(evaluate(result, changed) != usual) << index;
  }
}

/// Tests are classed by which values the result equals and by whether it is a common one, and are taken from
/// the classes in turn. The first is from the class that the fewest wrong candidates pass.
void Samples::keepMostTelling(const Inputs& many) {
  auto rows = evaluate(resultAndValues(), many);
  uint32_t demanded = slice_.goal().demanded;
  std::map<uint32_t, unsigned> occurrences;
  for (uint32_t result : rows[0])
    ++occurrences[result & demanded];
  using Class = std::pair<uint32_t, uint64_t>;
  std::map<Class, unsigned> taken;
  std::vector<std::tuple<unsigned, Class, size_t>> order;
  for (size_t test = 0; test < drawnInputs; ++test) {
    uint32_t result = rows[0][test] & demanded;
    Class kind{0, occurrences[result] > drawnInputs / 32 ? uint64_t{result} + 1 : 0};
    for (size_t value = 1; value < rows.size(); ++value)
      kind.first |= uint32_t((rows[value][test] & demanded) == result) << value;
    unsigned turn = taken[kind]++;
    order.emplace_back(kind == Class() ? turn / 3 : turn, kind, test);
  }
  std::ranges::sort(order);
  inputs_.resize(many.size());
  for (size_t index = 0; index < many.size(); ++index)
    for (size_t test = 0; test < rowLength; ++test)
      inputs_[index].push_back(many[index][std::get<size_t>(order[test])]);
}

void Samples::refresh() {
  auto rows = evaluate(resultAndValues(), inputs_);
  values_.resize(rows.size() - 1);
  for (size_t value = 0; value < values_.size(); ++value)
    std::copy_n(rows[value + 1].begin(), rowLength, values_[value].begin());
  findAims(rows[0]);
}

void Samples::findAims(const std::vector<uint32_t>& results) {
  const Slice::Goal& goal = slice_.goal();
  Aim whole;
  for (size_t test = 0; test < rowLength; ++test) {
    whole.wanted[test] = results[test];
    whole.care[test] = careFor(goal, results[test]);
  }
  aims_ = {whole};
  for (unsigned width = 16; width >= 8 && goal.kind == Kind::Vector; width /= 2) {
    std::optional<Aim> aim;
    for (unsigned low = 0; low < 32 && !aim; low += width)
      for (bool signExtends : {false, true})
        aim = aim ? aim : aimAt(whole, {low, width, signExtends, goal.kept != 0});
    if (aim)
      aims_.push_back(*aim);
  }
}

bool Samples::accepts(Term result) const { return aims_[0].accepts(evaluate(result, inputs_)[0].data()); }

void Samples::add(llvm::function_ref<uint32_t(const std::string&)> input) {
  for (auto [variable, tests] : llvm::zip(variables_, inputs_)) {
    tests.pop_back();
    tests.insert(tests.begin() + 2, input(variable.graph().variable(variable).name));
  }
  refresh();
}

} // namespace wavecheck::superopt
