#include "superopt/search/tuples.h"

namespace wavecheck::superopt {
namespace {

using Is = Source::Is;

/// First chooses what each source is, which most of the rules depend on, and then its view or its bits.
class TupleLister {
public:
  TupleLister(const Form& form, const TupleRules& rules, const ConstantsByType& constants,
              std::vector<Tuple>& tuples)
      : form_(form), rules_(rules), tuples_(tuples), arity_(form.sources.size()) {
    for (size_t source = 0; source < arity_; ++source)
      constants_[source] =
          form.sources[source] == OperandType::Mask ? nullptr : &constants.at(form.sources[source]);
  }

  void choose(size_t source, Support covered, Slice::ValueSet used, int weight) {
    if (weight > rules_.mostWeight)
      return;
    if (source == arity_) {
      if ((rules_.required & ~covered) == 0 && isComplete() && rules_.isWorthwhile(used))
        expand(0, form_.weight);
      return;
    }
    bool isFlag = form_.sources[source] == OperandType::Mask;
    auto take = [&](Is is, uint32_t index) {
      tuple_[source] = {is, 0, index};
      return !swapsWithPrevious(source) ||
             std::pair(tuple_[source - 1].is, tuple_[source - 1].index) <= std::pair(is, index);
    };
    if (!isFlag && take(Is::Constant, 0))
      choose(source + 1, covered, used, weight + 1);
    if (!isFlag && rules_.unknownWeight && count(Is::Unknown, source) == 0 && take(Is::Unknown, 0))
      choose(source + 1, covered, used, weight + *rules_.unknownWeight);
    if (rules_.sweptIsFlag == isFlag && take(Is::Swept, 0))
      choose(source + 1, covered, used, weight);
    for (const Base& base : rules_.bases)
      if (base.isFlag == isFlag && take(Is::Node, base.node))
        choose(source + 1, covered | base.support, used | base.used, weight);
  }

private:
  bool swapsWithPrevious(size_t source) const {
    return source > 0 && form_.sources[source] == form_.sources[source - 1] &&
           form_.operation->has(source == 1 ? Commutes | Symmetric : Symmetric);
  }

  size_t count(Is is, size_t among) const {
    return std::count_if(tuple_.begin(), tuple_.begin() + among,
                         [&](Source source) { return source.is == is; });
  }

  /// Constants alone make a constant, which only a move should.
  bool isComplete() const {
    if (rules_.sweptIsFlag)
      return count(Is::Swept, arity_) > 0;
    return count(Is::Node, arity_) > 0 ||
           (arity_ == 1 && form_.operation->result == OperandType::B32 && rules_.unknownWeight);
  }

  void expand(size_t source, int weight) {
    if (source == arity_) {
      if (weight >= rules_.leastWeight)
        tuples_.push_back(tuple_);
      return;
    }
    Source& current = tuple_[source];
    if (current.is == Is::Unknown) {
      if (weight + *rules_.unknownWeight <= rules_.mostWeight)
        expand(source + 1, weight + *rules_.unknownWeight);
    } else if (current.is == Is::Constant) {
      for (LikelyConstant constant : *constants_[source]) {
        if (weight + constant.weight > rules_.mostWeight)
          break;
        current.index = constant.bits;
        expand(source + 1, weight + constant.weight);
      }
      current.index = 0;
    } else {
      for (auto [index, view] : llvm::enumerate(form_.views[source])) {
        if (weight + view.weight() > rules_.mostWeight)
          break;
        current.view = index;
        expand(source + 1, weight + view.weight());
      }
    }
  }

  const Form& form_;
  const TupleRules& rules_;
  std::vector<Tuple>& tuples_;
  size_t arity_;
  std::array<const std::vector<LikelyConstant>*, 3> constants_{};
  Tuple tuple_;
};

} // namespace

void listTuples(const Form& form, const TupleRules& rules, const ConstantsByType& constants,
                std::vector<Tuple>& tuples) {
  TupleLister(form, rules, constants, tuples).choose(0, 0, 0, form.weight);
}

} // namespace wavecheck::superopt
