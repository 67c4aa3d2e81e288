#pragma once

#include "verify/proving/claims.h"

namespace wavecheck {

/// The source may err a little in an exponential or a logarithm. Where the target has a formula that always
/// stays within that tolerance, the source can choose that formula's value.
///
/// Gives, by the id of each such result of the source, the term to put in its place. `choices` gives every
/// other Option and Doubt its value. `others` are the terms beside the claims that those results may be in.
llvm::DenseMap<unsigned, Term> followTargetsErrors(const Launch& launch, llvm::ArrayRef<Claim> claims,
                                                   llvm::ArrayRef<Term> others,
                                                   const std::function<Term(Term)>& choices);

} // namespace wavecheck
