#pragma once

#include "verify/core/result.h"
#include "verify/proving/claims.h"

#include <map>

namespace wavecheck {

/// A proof first makes each of the source's choices one way for all inputs. But the sign of a zero, the
/// effect of a signalling NaN or a NaN's bits may have to depend on the input. Each counterexample that other
/// choices explain therefore adds an alternative, and a claim need then hold only where no alternative does.
class Alternatives {
public:
  /// `open` are the claims with their choices still in them, and `usual` gives what each was first taken as.
  /// The choices in `pinned` are left as they are.
  Alternatives(std::vector<Claim> open, std::vector<Term> pinned, std::function<Term(Term variable)> usual)
      : open_(std::move(open)), pinned_(std::move(pinned)), usual_(std::move(usual)) {}

  /// Looks for choices that make `claims` hold on an input that refutes them, and weakens them by those.
  bool explain(const Witness& witness, unsigned lane, std::vector<Claim>& claims);

private:
  /// Claims that share no varied choice with any other.
  struct Group {
    std::vector<size_t> claims;
    std::vector<Term> choices;
    unsigned alternatives = 0;
  };

  void findGroups();

  std::vector<Claim> open_;
  std::vector<Term> pinned_;
  std::function<Term(Term)> usual_;
  std::optional<std::vector<Group>> groups_;
  std::map<unsigned, Term> nanOf_; ///< For each choice of a NaN, by its id, the result that it belongs to.
};

/// The terms whose choices a lane cannot make for itself, since the claims rest on their being what they
/// were.
std::vector<Term> pinnedTerms(const SymbolicEffects& source, const SymbolicEffects& target);

} // namespace wavecheck
