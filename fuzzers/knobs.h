#pragma once

#include "codegen/compile/compiler.h"
#include "fuzzers/dice.h"

namespace wavecheck {

/// The flags that send the backend down its rarer roads, and the IR passes that are worth running alone.
class Knobs {
public:
  /// Leaves out what `fixed` settles, and the flags that this compiler lacks.
  Knobs(const Compiler& compiler, LlcFlags fixed);

  /// Adds none, one or a few.
  void turn(LlcFlags& flags, const Target& target, Dice& dice) const;
  /// Sometimes makes these the flags of opt, with a pass that the backend runs on IR.
  void maybeChoosePass(LlcFlags& flags, bool forPrograms, Dice& dice) const;

  static bool isKnob(std::string_view name);

private:
  LlcFlags fixed_;
  std::vector<std::string_view> lacked_;
  bool hasOpt_ = false;
};

} // namespace wavecheck
