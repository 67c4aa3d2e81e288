#pragma once

#include "semantics/term/float_format.h"
#include "semantics/term/traverse.h"

namespace wavecheck {

/// Works out which bits of a source value an Arbitrary choice may reach: a NaN's payload, or undef. Tests do
/// not compare those bits. It overestimates, so it can hide a difference but never makes one.
class LooseBits {
public:
  /// Says that `mask` gives the loose bits of a loaded variable.
  void set(Term variable, Term mask) { masks_[variable] = {true, mask}; }
  /// A mask as wide as `term`, or no term if no bit is loose.
  Term operator()(Term term);

private:
  struct Entry {
    bool known = false;
    Term mask;
  };

  Term derive(Term term);

  TermMap<Entry> masks_;
};

} // namespace wavecheck
