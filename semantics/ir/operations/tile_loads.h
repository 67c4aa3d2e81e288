#pragma once

#include "semantics/ir/memory.h"

namespace wavecheck::ir {

/// The size operand of a load straight to LDS. Throws Unsupported for one that no instruction has.
unsigned bytesToLds(const Operation& op);
/// Ends a load straight to LDS, whose second operand says where the first lane's bytes go, but for `offset`.
Elements storeInLds(const Operation& op, Bytes loaded, Term offset);

} // namespace wavecheck::ir
