#pragma once

#include "semantics/isa/wave.h"
#include "semantics/state/float_unit.h"

namespace wavecheck {

/// What the matrix instructions of all processors read alike.
class MatrixReader {
protected:
  MatrixReader(Wave& wave, const Instruction& instruction)
      : wave_(wave), instruction_(instruction), operands_(instruction.operands) {}

  /// One element of a modifier's list.
  bool flag(std::string_view name, size_t position) const {
    const Modifier* modifier = instruction_.modifier(name);
    if (modifier && !modifier->text.starts_with('['))
      wave_.malformed(modifier->name + " needs a list");
    return modifier && position < modifier->values.size() && modifier->values[position] != 0;
  }

  FloatUnit floatUnit() const {
    const FloatUnit unit(wave_.mode(), wave_.generation());
    wave_.effects().unmodelledIf(wave_.guard() & unit.saturatesHalves(),
                                 "a matrix instruction under FP16_OVFL");
    return unit;
  }

  Wave& wave_;
  const Instruction& instruction_;
  const std::vector<Operand>& operands_;
};

} // namespace wavecheck
