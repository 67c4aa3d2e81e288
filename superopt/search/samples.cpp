#include "superopt/search/samples.h"

#include "semantics/term/walk.h"

#include <llvm/ADT/DenseMap.h>

#include <random>

namespace wavecheck::superopt {
namespace {

constexpr size_t drawnInputs = 1024;
constexpr size_t mostVariables = 31;
constexpr size_t inputsBeforeProof = 4096;

/// Draws words that are likely to tell near misses apart.
class WordSource {
public:
  WordSource(const Slice& slice, unsigned seed) : slice_(slice), random_(seed) {}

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
  std::mt19937 random_;
};

/// Any quiet NaN will do for one.
uint32_t careFor(const Slice& slice, uint32_t result) {
  const Slice::Goal& goal = slice.goal();
  uint32_t care = goal.demanded;
  for (unsigned low = 0; goal.format && low < 32; low += widthOf(*goal.format)) {
    auto quietNaN = uint32_t(canonicalNaNBits(*goal.format) << low);
    auto whole = uint32_t((2 * signMask(*goal.format) - 1) << low);
    if ((result & quietNaN) == quietNaN)
      care &= quietNaN | ~whole;
    if (auto sign = uint32_t(signMask(*goal.format) << low);
        slice.ignoresSignOfZero() && (result & whole & ~sign) == 0)
      care &= ~sign;
  }
  return care;
}

std::optional<Aim> aimAt(const Aim& whole, Field field) {
  Aim aim{field};
  aim.probes = whole.probes;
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

Term highWordOf(Term term) {
  return term.width() == 64 ? extract(term, 32, 32) : term.graph().constant(32, 0);
}

/// The places of the terms that Samples runs. Each value has two, for its words.
enum Output : uint8_t { Result, HighResult, Premise, FirstValue };

std::vector<Term> termsOf(const Slice& slice) {
  std::vector<Term> terms{slice.goal().term, highWordOf(slice.goal().term), slice.premise()};
  for (const Slice::Value& value : slice.values())
    llvm::append_range(terms, std::array{value.term, highWordOf(value.term)});
  return terms;
}

} // namespace

/// Terms that are ready to run on tests. Of each, only the low word is given.
class Samples::Program {
public:
  Program(llvm::ArrayRef<Term> terms, llvm::ArrayRef<Term> variables)
      : tape_(terms[0].graph(), bestInstructionSet(), /*independentLanes=*/true) {
    for (Term term : terms)
      outputs_.push_back(tape_.keep(term).planes[0]);
    for (Term variable : std::vector(tape_.variables()))
      leaves_.push_back(
          {variable, size_t(llvm::find(variables, variable) - variables.begin()), tape_.keep(variable)});
    tape_.finish();
  }

  /// A variable that is no input of the slice is a register that a candidate should not have read.
  Table run(const Table& inputs, size_t tests) const {
    Evaluator evaluator(tape_, tests);
    for (const auto& [variable, index, column] : leaves_) {
      const auto mask = llvm::maskTrailingOnes<uint32_t>(std::min(variable.width(), 32U));
      const uint32_t step = variable.is(Op::Var) ? 0x9e3779b9 : 0;
      for (uint32_t plane : column.planes)
        for (size_t test = 0; test < tests; ++test)
          evaluator.plane(plane)[test] =
              (index < inputs.size() ? inputs[index][test] : step * (test + 1)) & mask;
    }
    evaluator.run();
    Table results;
    results.reserve(outputs_.size());
    for (uint32_t plane : outputs_)
      results.emplace_back(evaluator.plane(plane), evaluator.plane(plane) + tests);
    return results;
  }

private:
  struct Leaf {
    Term variable;
    size_t index;
    Column column;
  };
  Tape tape_;
  std::vector<uint32_t> outputs_;
  std::vector<Leaf> leaves_;
};

bool Aim::accepts(const uint32_t* row) const {
  uint32_t wrong = 0;
  for (size_t test = 0; test < rowLength; ++test)
    wrong |= (row[test] ^ wanted[test]) & care[test];
  return wrong == 0;
}

std::array<ProbeSet, 4> movesOf(const uint32_t* row) {
  uint32_t flags[probedTests] = {};
  for (size_t round = 0; round < probeCount / probedTests; ++round) {
    for (size_t test = 0; test < probedTests; ++test) {
      const uint32_t moved = row[firstProbe + probedTests * round + test] ^ row[test];
      flags[test] |= ((moved | ((moved & 0x7f7f7f7f) + 0x7f7f7f7f)) >> 7 & 0x01010101) << round;
    }
  }
  std::array<ProbeSet, 4> moves{};
  for (size_t byte = 0; byte < 4; ++byte)
    for (size_t test = 0; test < probedTests; ++test)
      moves[byte] |= ProbeSet{flags[test] >> 8 * byte & 0xff} << 8 * test;
  return moves;
}

Samples::Samples(const Slice& slice) : slice_(slice), variables_(variablesOf(termsOf(slice))) {
  variables_.resize(std::min(variables_.size(), mostVariables));
  program_ = std::make_unique<Program>(termsOf(slice), variables_);
  Table many = draw(drawnInputs);
  if (!slice.premise().isOnes())
    keepDefined(many);
  const Table rows = program_->run(many, drawnInputs);
  findSupports(many, rows);
  keepMostTelling(many, rows);
  refresh();
}

Samples::~Samples() = default;

Samples::Table Samples::draw(size_t tests) {
  WordSource source(slice_, ++draws_);
  Table many(variables_.size(), std::vector<uint32_t>(tests));
  for (size_t test = 0; test < tests; ++test)
    for (size_t index = 0; index < many.size(); ++index)
      many[index][test] =
          test % 8 == 0 ? source.ordinary() : source.next(many[index == 0 ? 0 : test % index][test]);
  return many;
}

/// Replaces the tests by some on which the result matters, with repeats if there are too few.
void Samples::keepDefined(Table& many) {
  const Table more = draw(inputsBeforeProof);
  const Table rows = program_->run(more, inputsBeforeProof);
  std::vector<size_t> defined;
  for (size_t test = 0; test < inputsBeforeProof; ++test)
    if (rows[Premise][test] != 0)
      defined.push_back(test);
  isUsable_ = defined.size() >= probeCount;
  for (size_t index = 0; index < many.size() && isUsable_; ++index)
    for (size_t test = 0; test < drawnInputs; ++test)
      many[index][test] = more[index][defined[test % defined.size()]];
}

bool Samples::differ(const Table& a, size_t first, const Table& b, size_t second) const {
  const uint32_t x = a[Result][first], y = b[Result][second];
  return a[Premise][first] != 0 && b[Premise][second] != 0 &&
         (a[HighResult][first] != b[HighResult][second] ||
          (x != y && ((x ^ y) & careFor(slice_, x) & careFor(slice_, y)) != 0));
}

void Samples::findSupports(const Table& many, const Table& rows) {
  for (const Slice::Value& value : slice_.values()) {
    std::vector<Term> mentioned = variablesOf(value.term);
    Support& support = supports_.emplace_back();
    for (auto [index, variable] : llvm::enumerate(variables_))
      support |= Support(llvm::is_contained(mentioned, variable)) << index;
  }
  for (size_t index = 0; index < many.size(); ++index) {
    Table changed = many;
    std::ranges::reverse(changed[index]);
    const Table others = program_->run(changed, drawnInputs);
    for (size_t test = 0; test < drawnInputs && (required_ >> index & 1) == 0; ++test)
      required_ |= Support(differ(rows, test, others, test)) << index;
  }
}

/// Tests are classed by which values the result equals and by whether it is a common one, and are taken from
/// the classes in turn. The first is from the class that the fewest wrong candidates pass.
void Samples::keepMostTelling(const Table& many, const Table& rows) {
  const uint32_t demanded = slice_.goal().demanded;
  llvm::DenseMap<uint64_t, unsigned> occurrences;
  for (uint32_t result : rows[Result])
    ++occurrences[result & demanded];
  using Class = std::pair<uint32_t, uint64_t>;
  std::map<Class, unsigned> taken;
  std::vector<std::tuple<unsigned, Class, size_t>> order;
  order.reserve(drawnInputs);
  for (size_t test = 0; test < drawnInputs; ++test) {
    const uint32_t result = rows[Result][test] & demanded;
    Class kind{0, occurrences[result] > drawnInputs / 32 ? uint64_t{result} + 1 : 0};
    for (size_t value = 0; value < slice_.values().size(); ++value)
      kind.first |= uint32_t((rows[FirstValue + 2 * value][test] & demanded) == result) << value;
    const unsigned turn = taken[kind]++;
    order.emplace_back(kind == Class() ? turn / 3 : turn, kind, test);
  }
  std::ranges::sort(order);
  inputs_.assign(many.size(), std::vector<uint32_t>(rowLength));
  for (size_t index = 0; index < many.size(); ++index)
    for (size_t test = 0; test < rowLength; ++test)
      inputs_[index][test] = many[index][std::get<size_t>(order[test])];
}

/// Flips one bit of one input in each probed test in turn, and keeps flips that change the result, each bit
/// once if there are enough. A place for which there is none keeps an ordinary test.
ProbeSet Samples::placeProbes() {
  llvm::SmallVector<size_t> needed;
  for (size_t index = 0; index < inputs_.size(); ++index)
    if ((required_ >> index & 1) != 0)
      needed.push_back(index);
  const size_t flips = 32 * needed.size(), tests = probedTests * (1 + flips);
  Table tried(inputs_.size(), std::vector<uint32_t>(tests));
  for (size_t index = 0; index < inputs_.size(); ++index)
    for (size_t test = 0; test < tests; ++test)
      tried[index][test] = inputs_[index][test % probedTests];
  for (size_t flip = 0; flip < flips; ++flip)
    for (size_t test = 0; test < probedTests; ++test)
      tried[needed[flip % needed.size()]][probedTests * (1 + flip) + test] ^=
          1U << (31 + 13 * (flip / needed.size())) % 32;
  const Table rows = program_->run(tried, tests);

  ProbeSet probes = 0;
  std::vector<bool> isTaken(tests);
  for (size_t pass = 0; pass < 2; ++pass) {
    for (size_t flip = 0; flip < flips; ++flip) {
      for (size_t turn = 0; turn < probedTests; ++turn) {
        const size_t test = (flip + turn) % probedTests, at = probedTests * (1 + flip) + test;
        const size_t round = llvm::popcount(probes >> 8 * test & 0xff);
        if (round == probeCount / probedTests || isTaken[at] || !differ(rows, test, rows, at))
          continue;
        isTaken[at] = true;
        probes |= ProbeSet{1} << (8 * test + round);
        for (size_t index = 0; index < inputs_.size(); ++index)
          inputs_[index][firstProbe + probedTests * round + test] = tried[index][at];
        break;
      }
    }
  }
  return probes;
}

void Samples::refresh() {
  Aim whole;
  whole.probes = placeProbes();
  const Table rows = program_->run(inputs_, rowLength);
  values_.resize(rows.size() - FirstValue);
  for (size_t word = 0; word < values_.size(); ++word)
    std::ranges::copy(rows[FirstValue + word], values_[word].begin());
  std::ranges::copy(rows[HighResult], highResult_.begin());
  for (size_t test = 0; test < rowLength; ++test) {
    whole.wanted[test] = rows[Result][test];
    whole.care[test] = careFor(slice_, whole.wanted[test]);
  }
  aims_ = {whole};
  const Slice::Goal& goal = slice_.goal();
  for (unsigned width = 16; width >= 8 && goal.kind == Kind::Vector; width /= 2) {
    std::optional<Aim> aim;
    for (unsigned low = 0; low < 32 && !aim; low += width)
      for (bool signExtends : {false, true})
        aim = aim ? aim : aimAt(whole, {low, width, signExtends, goal.kept != 0});
    if (aim)
      aims_.push_back(*aim);
  }
}

std::optional<size_t> Samples::findFailure(Term result, const Table& inputs, size_t tests) const {
  const Term wrong = ne(slice_.observable(result), slice_.observable(slice_.goal().term));
  const std::vector<uint32_t> row = Program(wrong, variables_).run(inputs, tests)[0];
  const auto failure = llvm::find(row, 1U);
  return failure == row.end() ? std::nullopt : std::optional<size_t>(failure - row.begin());
}

bool Samples::accepts(Term result) const { return !findFailure(result, inputs_, rowLength); }

bool Samples::refute(Term result) {
  const Table more = draw(inputsBeforeProof);
  const std::optional<size_t> failure = findFailure(result, more, inputsBeforeProof);
  if (failure)
    add([&](Term variable) { return more[llvm::find(variables_, variable) - variables_.begin()][*failure]; });
  return failure.has_value();
}

void Samples::add(llvm::function_ref<uint32_t(Term)> input) {
  for (auto [variable, tests] : llvm::zip(variables_, inputs_)) {
    std::shift_right(tests.begin() + 2, tests.begin() + firstProbe, 1);
    tests[2] = input(variable);
  }
  refresh();
}

} // namespace wavecheck::superopt
