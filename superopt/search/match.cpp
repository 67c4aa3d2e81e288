#include "semantics/isa/constants.h"
#include "superopt/search/plausibility.h"

namespace wavecheck::superopt {
namespace {

using enum OperandType;

Cost leastCost(const Match::Link& link, const Target& target) {
  Cost cost = link.form->cost;
  for (auto [input, type] : llvm::zip(link.inputs, link.form->sources)) {
    bool isLiteral = input.from == Match::Input::From::Constant && type != PackedB16 && type != PackedF16 &&
                     !llvm::is_contained(inlineConstants(type, target.generation), input.index);
    if (isLiteral)
      return link.form->takesLiteral ? cost + Cost{0, 4, 0} : cost + Cost{1, 4, 1};
    if (input.view.weight() > 0 && !target.has("real-true16"))
      cost.bytes = 8;
  }
  return cost;
}

} // namespace

bool Match::assess(const Slice& slice) {
  Cost cost;
  for (const Link& link : links) {
    cost += leastCost(link, slice.machine().target);
    for (const Input& input : link.inputs) {
      weight += input.view.weight() + int(input.from == Input::From::Constant);
      order.push_back(input.index << 2 | uint64_t(input.from));
      order.push_back(input.view(0x8c4a2719));
    }
    weight += link.form->weight;
    order.push_back(link.form->index);
  }
  gain = slice.machine().rank(slice.saving(used) - cost);
  if (gain <= 0 || !isPlausible(*this, cost, slice))
    return false;
  strangeness = strangenessOf(*this, slice);
  return true;
}

bool suits(const Form& form, const Slice& slice) {
  auto isAbsent = [&](OperandType type) {
    std::optional<Format> format = formatOf(type == PackedF16 ? F16 : type);
    return format && !slice.computesWith(*format);
  };
  return (form.operation->unit == AluUnit::Scalar) == (slice.goal().kind == Kind::Scalar) &&
         !isAbsent(form.operation->result) && llvm::none_of(form.sources, isAbsent);
}

} // namespace wavecheck::superopt
