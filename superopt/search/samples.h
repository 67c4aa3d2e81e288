#pragma once

#include "superopt/code/slice.h"
#include "superopt/search/forms.h"

namespace wavecheck::superopt {

/// A bit for each of a slice's inputs.
using Support = uint32_t;

/// The last samples are probes. Each is one of the first tests with a single bit flipped, which changes the
/// result. So an instruction can give the result only if, in every probe, one of its sources changes too.
constexpr size_t probeCount = 64;
constexpr size_t probedTests = 8;
constexpr size_t firstProbe = rowLength - probeCount;
using ProbeSet = uint64_t;

/// For each byte of a value, the probes in which it changes.
std::array<ProbeSet, 4> movesOf(const uint32_t* row);

/// What the last instruction must give, if its result goes to one field of the register.
struct Aim {
  Field field;
  Row wanted;
  Row care;            ///< The bits of each entry that count.
  ProbeSet probes = 0; ///< The places that hold one.

  bool accepts(uint32_t word, size_t test) const { return ((word ^ wanted[test]) & care[test]) == 0; }
  bool accepts(const uint32_t* row) const;
};

/// The test inputs for one slice, the most telling first, and what its values and its result are on them.
class Samples {
public:
  explicit Samples(const Slice& slice);
  ~Samples();

  /// False if the result matters on too few of the inputs that were tried.
  bool isUsable() const { return isUsable_; }
  const Row& value(size_t index, unsigned word = 0) const { return values_[2 * index + word]; }
  Support supportOf(size_t value) const { return supports_[value]; }
  /// The inputs that the result was seen to depend on.
  Support required() const { return required_; }
  /// The whole register first. Of a 64-bit result, they give the low word.
  const std::vector<Aim>& aims() const { return aims_; }
  const Row& highResult() const { return highResult_; }

  /// Whether a term of the slice gives the right result on every input.
  bool accepts(Term result) const;
  /// Tries it on many new inputs, and adds one on which it is wrong, if there is one.
  bool refute(Term result);
  /// Adds an input on which a candidate was wrong.
  void add(llvm::function_ref<uint32_t(Term variable)> input);

private:
  using Table = std::vector<std::vector<uint32_t>>; ///< By variable or term, and then by test.
  class Program;

  Table draw(size_t tests);
  void keepDefined(Table& many);
  bool differ(const Table& a, size_t first, const Table& b, size_t second) const;
  void findSupports(const Table& many, const Table& rows);
  void keepMostTelling(const Table& many, const Table& rows);
  ProbeSet placeProbes();
  void refresh();
  std::optional<size_t> findFailure(Term result, const Table& inputs, size_t tests) const;

  const Slice& slice_;
  std::vector<Term> variables_;
  std::unique_ptr<Program> program_;
  unsigned draws_ = 0;
  bool isUsable_ = true;
  Table inputs_;
  std::vector<Row> values_;
  Row highResult_;
  std::vector<Support> supports_;
  Support required_ = 0;
  std::vector<Aim> aims_;
};

} // namespace wavecheck::superopt
