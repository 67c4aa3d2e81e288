#pragma once

#include "semantics/ir/operation.h"

namespace wavecheck::ir {

/// The generic opcodes that compute values, most of them by IR's meanings. An operation's results are those
/// of all its definitions in order, and a comparison's predicate is its last operand.
const OperationTable& genericOpcodes();

/// How many of an opcode's first operands are floats, and whether its first result is one.
unsigned floatOperandsOf(std::string_view opcode);
bool givesFloat(std::string_view opcode);

/// Sets the rules from MODE's four denormal bits.
void setDenormalMode(FunctionRules& rules, Term bits);

/// IR lets arithmetic hand on a signalling NaN. The instructions that it becomes do not, and the combiners
/// rely on that. `name` is an opcode or an intrinsic.
Elements withQuietNaNs(std::string_view name, Elements results, const Operation& operation);

/// The structuriser's lane masks, as each lane sees them: all ones where the lane is in the mask.
std::optional<Elements> controlFlowIntrinsic(std::string_view name, const Operation& op);

} // namespace wavecheck::ir
