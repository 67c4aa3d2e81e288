#pragma once

#include "process/deadline.h"
#include "superopt/search/constants.h"

namespace wavecheck::superopt {

/// Instructions that gave the right result on all samples. The last one gives it.
struct Match {
  struct Input {
    enum class From : uint8_t { Constant, Value, Link };
    From from = From::Constant;
    uint64_t index = 0; ///< A constant's bits, one of the slice's values, or an earlier link.
    View view;
  };
  struct Link {
    const Form* form = nullptr;
    std::vector<Input> inputs;
  };

  std::vector<Link> links;
  Field field;
  Slice::ValueSet used = 0;
  int64_t gain = 0;    ///< An estimate from above, as a rank.
  int strangeness = 0; ///< See strangenessOf.
  int weight = 0;
  std::vector<uint64_t> order; ///< Breaks ties in the same way, whichever thread was first.

  /// Works the last four out. Returns whether it may gain anything that is plausible.
  bool assess(const Slice& slice);
};

/// What all searches on one machine share.
struct Workshop {
  Workshop(Machine& machine, unsigned threads) : forms(machine) {
    for (unsigned runner = 0; runner < 2 * threads; ++runner)
      runners.emplace_back(forms);
  }

  FormSet forms;
  std::deque<Runner> runners; ///< Two for each thread.
  std::vector<std::array<ConstantScreen, 3>>
      screens; ///< By form and source. They are made when first needed.
};

/// One stage of the search: candidates of one length, within a range of weights.
struct Stage {
  unsigned length = 1;
  int leastWeight = 0;
  int mostWeight = 0;
};

struct SearchResult {
  std::vector<Match> matches; ///< The best first.
  uint64_t candidates = 0;
  bool finished = true; ///< False if the deadline cut it short.
};

/// Searches bottom-up. All but the last instruction are merged where they agree on the samples, and the last
/// is tried on many candidates at once, one sample after another, until none is left.
SearchResult search(const Slice& slice, const Samples& samples, Workshop& workshop, Stage stage,
                    const Deadline& deadline);

/// The part of that search which tries single instructions with an operand of 64 bits.
void searchWideForms(const Slice& slice, const Samples& samples, Workshop& workshop, SearchResult& result);

/// Whether a form is of the slice's unit, and computes only with kinds of float that the slice has.
bool suits(const Form& form, const Slice& slice);

} // namespace wavecheck::superopt
