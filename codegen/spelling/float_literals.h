#pragma once

#include "codegen/spelling/tokens.h"

namespace wavecheck {

/// Rewrites the float literals that LLVM 22 refuses as its hexadecimal ones: `f0x3C01`, `+inf`, `-snan(0x1)`,
/// `0x1.8p1`, and decimals that their type cannot hold. One that is ill-formed is left for the parser to
/// refuse.
void respellFloatLiterals(Tokens& tokens);

} // namespace wavecheck
