#include "semantics/ir/float_rules.h"
#include "semantics/ir/operation.h"

#include <bit>

namespace wavecheck::ir {
namespace {

/// Works on aggregates too. The flags speak of the chosen value alone.
Elements select(const Operation& op) {
  const Elements& conditions = op.operands[0].elements;
  Elements results;
  for (size_t index = 0; index < op.results.size(); ++index) {
    const Element& condition = conditions[conditions.size() == 1 ? 0 : index];
    Element chosen = choose(condition.bits, op.operands[1].elements[index], op.operands[2].elements[index]);
    chosen.poison = chosen.poison | condition.poison;
    results.push_back(withValueFlags(chosen, op.results[index], op.flags));
  }
  return results;
}

Elements freeze(const Operation& op) {
  Elements results;
  for (const Element& element : op.operands[0].elements)
    results.push_back({op.context.freeze(element), op.context.graph.boolean(false), element.origin});
  return results;
}

/// An index that is wide enough to be compared with `count`.
Term widened(Term index, size_t count) {
  return zext(index, std::max<unsigned>(index.width(), std::bit_width(count)));
}

Term isBadIndex(const Element& index, size_t count) {
  return index.poison | uge(widened(index.bits, count), int64_t(count));
}

Elements extractElement(const Operation& op) {
  const Elements& vector = op.operands[0].elements;
  const Term index = widened(op.scalar(1).bits, vector.size());
  Element result = vector[0];
  if (index.isConstant())
    result = vector[index.value().getLimitedValue(vector.size() - 1)];
  else
    for (size_t position = 1; position < vector.size(); ++position)
      result = choose(eq(index, int64_t(position)), vector[position], result);
  result.poison = result.poison | isBadIndex(op.scalar(1), vector.size());
  return {result};
}

Elements insertElement(const Operation& op) {
  Elements results = op.operands[0].elements;
  const Term index = widened(op.scalar(2).bits, results.size());
  const Term bad = isBadIndex(op.scalar(2), results.size());
  if (bad.isZero() && index.isConstant()) {
    results[index.value().getZExtValue()] = op.scalar(1);
    return results;
  }
  op.context.effects.indexEscapesIf(bad);
  for (size_t position = 0; position < results.size(); ++position) {
    results[position] = choose(eq(index, int64_t(position)), op.scalar(1), results[position]);
    results[position].poison = results[position].poison | bad;
  }
  return results;
}

/// The third operand is the mask, with -1 for poison.
Elements shuffle(const Operation& op) {
  const size_t count = op.operands[0].elements.size();
  Elements results;
  for (const Element& selector : op.operands[2].elements) {
    const int64_t index = selector.bits.value().getSExtValue();
    results.push_back(index < 0 ? op.context.poison(op.results[0].width)
                                : op.operands[index / count].elements[index % count]);
  }
  return results;
}

Elements extractVector(const Operation& op) {
  const auto first = op.operands[0].elements.begin() + ptrdiff_t(op.immediate(1));
  return {first, first + ptrdiff_t(op.results.size())};
}

Elements insertVector(const Operation& op) {
  Elements results = op.operands[0].elements;
  std::ranges::copy(op.operands[1].elements, results.begin() + ptrdiff_t(op.immediate(2)));
  return results;
}

Elements reverse(const Operation& op) {
  return {op.operands[0].elements.rbegin(), op.operands[0].elements.rend()};
}

Elements steps(const Operation& op) {
  Elements results;
  for (const ScalarType& type : op.results)
    results.push_back(op.context.defined(op.context.graph.constant(type.width, results.size())));
  return results;
}

struct Reduction {
  const char* name;
  const char* step;
};

constexpr std::array<Reduction, 15> reductions{{{"add", "add"},
                                                {"mul", "mul"},
                                                {"and", "and"},
                                                {"or", "or"},
                                                {"xor", "xor"},
                                                {"umin", "llvm.umin"},
                                                {"umax", "llvm.umax"},
                                                {"smin", "llvm.smin"},
                                                {"smax", "llvm.smax"},
                                                {"fadd", "fadd"},
                                                {"fmul", "fmul"},
                                                {"fmin", "llvm.minnum"},
                                                {"fmax", "llvm.maxnum"},
                                                {"fminimum", "llvm.minimum"},
                                                {"fmaximum", "llvm.maximum"}}};

/// In another order, a signalling NaN would wipe out other elements: any one of them may be left, or a NaN.
Term inAnyOrder(const Operation& op, Term inOrder, Term signals) {
  const Float any{op.context.freeze({inOrder, signals}), formatOf(op.results[0])};
  const Flushing flushing = flushingOf(op.context, any.format);
  const auto seen = [&](Float a) { return ite(flushing.inputs | flushing.outputs, flush(a), a); };
  Term possible = isNaN(any);
  for (const Element& element : op.operands[0].elements)
    possible = possible | fequal(seen(any), seen(any.withBits(element.bits)));
  return ite(possible, any.bits, inOrder);
}

/// In order, from the start value if there is one.
Elements reduce(const Operation& op) {
  const std::string_view step = reductions.at(op.variant).step;
  std::optional<Element> result;
  Term signals = op.context.graph.boolean(false);
  for (const Operand& operand : op.operands)
    for (const Element& element : operand.elements) {
      result = result ? performOn(step, op.context, op.results[0], {*result, element}, op.flags) : element;
      if (step.ends_with("num"))
        signals = signals | isSignalling({element.bits, formatOf(operand.type)});
    }
  if (!signals.isZero())
    result->bits = inAnyOrder(op, result->bits, signals);
  return {*result};
}

} // namespace

void addVectorOperations(OperationTable& table) {
  table.family("Vectors and values of any type");
  table.whole("select", select);
  table.whole("freeze", freeze);
  table.whole("bitcast", [](const Operation& op) { return regroup(op.operands[0].elements, op.results); });
  table.whole("extractelement", extractElement);
  table.whole("insertelement", insertElement);
  table.whole("shufflevector", shuffle);
  table.whole("llvm.vector.extract", extractVector);
  table.whole("llvm.vector.insert", insertVector);
  table.whole("llvm.vector.reverse", reverse);
  table.whole("llvm.stepvector", steps);
  for (unsigned index = 0; index < reductions.size(); ++index)
    table.whole(std::string("llvm.vector.reduce.") + reductions.at(index).name, reduce, index);
}

} // namespace wavecheck::ir
