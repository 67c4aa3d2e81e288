#pragma once

#include "superopt/code/slice.h"
#include "superopt/search/forms.h"

namespace wavecheck::superopt {

/// A bit for each of a slice's inputs.
using Support = uint32_t;

/// What the last instruction must give, if its result goes to one field of the register.
struct Aim {
  Field field;
  Row wanted;
  Row care; ///< The bits of each entry that count.

  bool accepts(uint32_t word, size_t test) const { return ((word ^ wanted[test]) & care[test]) == 0; }
  bool accepts(const uint32_t* row) const;
};

/// The test inputs for one slice, the most telling first, and what its values and its result are on them.
class Samples {
public:
  explicit Samples(const Slice& slice);

  const Row& value(size_t index) const { return values_[index]; }
  Support supportOf(size_t value) const { return supports_[value]; }
  /// The inputs that the result was seen to depend on.
  Support required() const { return required_; }
  /// The whole register first.
  const std::vector<Aim>& aims() const { return aims_; }

  /// Whether a term of the slice gives the right result on every input.
  bool accepts(Term result) const;
  /// Adds an input on which a candidate was wrong, given by the inputs' names.
  void add(llvm::function_ref<uint32_t(const std::string& name)> input);

private:
  using Inputs = std::vector<std::vector<uint32_t>>; ///< By variable, and then by test.

  std::vector<std::vector<uint32_t>> evaluate(llvm::ArrayRef<Term> terms, const Inputs& inputs) const;
  std::vector<Term> resultAndValues() const;
  void findSupports(const Inputs& many);
  void keepMostTelling(const Inputs& many);
  void findAims(const std::vector<uint32_t>& results);
  void refresh();

  const Slice& slice_;
  std::vector<Term> variables_;
  Inputs inputs_;
  std::vector<Row> values_;
  std::vector<Support> supports_;
  Support required_ = 0;
  std::vector<Aim> aims_;
};

} // namespace wavecheck::superopt
