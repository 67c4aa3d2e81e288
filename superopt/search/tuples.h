#pragma once

#include "superopt/search/constants.h"

namespace wavecheck::superopt {

/// One source of a candidate instruction.
struct Source {
  enum class Is : uint8_t {
    Constant, ///< `index` is its bits.
    Unknown,  ///< A constant that is yet to be solved for. `index` may hold a guess.
    Swept,    ///< Each of many nodes in turn.
    Node,
  };
  Is is = Is::Constant;
  uint8_t view = 0; ///< Among the form's views for this source.
  uint32_t index = 0;

  auto operator<=>(const Source&) const = default;
};

using Tuple = std::array<Source, 3>;

/// A node that sources may name.
struct Base {
  uint32_t node = 0;
  bool isFlag = false;
  Support support = 0;
  Slice::ValueSet used = 0;
};

/// Which tuples are wanted. A weight counts the constants and modifiers in a candidate, and so how unlikely
/// it is; searching in order of weight finds most answers early.
struct TupleRules {
  llvm::ArrayRef<Base> bases;
  Support required = 0; ///< Inputs that the bases of a tuple must cover between them.
  int leastWeight = 0;
  int mostWeight = 0;
  std::optional<bool> sweptIsFlag;  ///< If set, at least one source is Swept.
  std::optional<int> unknownWeight; ///< If set, one source may be Unknown.
  llvm::function_ref<bool(Slice::ValueSet used)> isWorthwhile;
};

using ConstantsByType = std::map<OperandType, std::vector<LikelyConstant>>;

/// Lists a form's sources in all ways that the rules allow, leaving out those that only swap equal sources.
void listTuples(const Form& form, const TupleRules& rules, const ConstantsByType& constants,
                std::vector<Tuple>& tuples);

} // namespace wavecheck::superopt
