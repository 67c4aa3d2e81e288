#pragma once

#include "semantics/term/term.h"

#include <stdexcept>

namespace wavecheck {

/// The prover has called something impossible that then happened: a fault in wavecheck.
struct FailedAudit : std::logic_error {
  using std::logic_error::logic_error;
};

/// Evaluates a one-bit condition, with no rewrite, on whole waves of random inputs. Throws FailedAudit, which
/// names `what`, if it holds in some lane of a wave that has `given` in all.
void auditImpossible(Term condition, Term given, std::string_view what);

} // namespace wavecheck
