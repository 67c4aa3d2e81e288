#include "semantics/ir/float_rules.h"

#include "support/errors.h"

#include <bit>
#include <cmath>

namespace wavecheck::ir {

void requireDefaultRounding(Context& context) {
  if (context.changedMode)
    throw Unsupported("float arithmetic after a change of MODE");
  if (const Term rounding = trunc(context.launch.floatMode, 4); !rounding.isConstant())
    context.undefinedIf(ne(rounding, 0));
}

Flushing flushingOf(Context& context, Format format) {
  const FunctionRules& rules = context.rules;
  if (!rules.floatObstacle.empty())
    throw Unsupported(rules.floatObstacle);
  requireDefaultRounding(context);
  if (format != Format::BFloat)
    return format == Format::Single ? rules.single : rules.others;
  const auto disputed = [&](Term single, Term others) {
    return single == others ? single : context.graph.doubt("bfloat-mode", single, others);
  };
  return {disputed(rules.single.inputs, rules.others.inputs),
          disputed(rules.single.outputs, rules.others.outputs)};
}

FloatUnit floatUnitOf(Context& context) {
  const Flushing single = flushingOf(context, Format::Single);
  const Flushing others = flushingOf(context, Format::Double);
  const Generation generation = context.target.generation;
  const Term keeps = ~join({single.inputs, single.outputs, others.inputs, others.outputs});
  return {insert(FloatUnit(context.launch, generation).mode(), 4, keeps), generation};
}

Float either(Float usual, Float other) {
  return usual.bits == other.bits ? usual : ite(usual.bits.graph().option(1), other, usual);
}

Float asInput(Context& context, Float a) {
  const Term flushes = flushingOf(context, a.format).inputs;
  if (flushes.isZero() || flush(a).bits == a.bits)
    return a;
  const Term flushed = context.graph.doubt("inputs-flushed", flush(a).bits, either(a, flush(a)).bits);
  return ite(flushes, a.withBits(flushed), a);
}

Float asOutput(Context& context, Float result) {
  const Term flushes = flushingOf(context, result.format).outputs;
  return flushes.isZero() ? result : ite(flushes, either(flush(result), result), result);
}

Float rounded(Context& context, Format format, llvm::function_ref<Float(FloatMode)> operation) {
  const Term flushes = flushingOf(context, format).outputs;
  const Float kept = operation({});
  if (flushes.isZero())
    return kept;
  const Float late = operation({.underflow = Underflow::FlushAfterRounding});
  const Float early = operation({.underflow = Underflow::FlushBeforeRounding});
  return ite(flushes, either(late, either(kept, early)), kept);
}

Float within(Context& context, Float result, unsigned ulps, Term exact) {
  if (ulps == 0 || exact.isOnes())
    return result;
  const Term choice = context.graph.option(std::bit_width(ulps) + 1);
  const Term steps = smin(smax(choice, -int64_t(ulps)), ulps);
  return ite(exact, result, stepBy(result, steps));
}

Term isSpecial(Float a) { return isZero(a) | eq(exponentField(a), exponentField(a.like(INFINITY))); }

Float unlessRewritten(Context& context, Float result, bool rewritable) {
  if (!rewritable)
    return result;
  if (context.effects.estimatesRewrites())
    return within(context, result, 3, isSpecial(result));
  Graph& graph = result.bits.graph();
  return result.withBits(
      graph.doubt("no-fast-math-rewrites", result.bits, graph.arbitrary(result.bits.width())));
}

Float orFlushedByRewrite(Context& context, Float a, bool rewritable) {
  // Without instructions of their own, halves and bfloats are computed as floats. Only a bfloat is then tiny.
  const bool flushes = a.format == Format::Single || a.format == Format::BFloat;
  return rewritable && flushes && context.effects.estimatesRewrites() ? either(a, flush(a)) : a;
}

Float withLooseZero(Float a, const Flags& flags) {
  if (!flags.noSignedZeros || isZero(a).isZero())
    return a;
  return ite(isZero(a) & a.bits.graph().option(1), fneg(a), a);
}

Term breaksFlags(Float a, const Flags& flags) {
  const Term no = a.bits.graph().boolean(false);
  return (flags.noNaNs ? isNaN(a) : no) | (flags.noInfinities ? isInfinite(a) : no);
}

Element withValueFlags(Element result, const ScalarType& type, const Flags& flags) {
  if (!type.format)
    return result;
  const Float value{result.bits, *type.format};
  return {withLooseZero(value, flags).bits, result.poison | breaksFlags(value, flags), result.origin};
}

bool prefersFusing(Context& context, Format format) {
  const Target& target = context.target;
  const Flushing flushing = flushingOf(context, format);
  const bool flushes = flushing.inputs.isOnes() && flushing.outputs.isOnes();
  switch (format) {
  case Format::Double: return true;
  case Format::Half: return target.generation >= Generation::Gfx8 && !flushes;
  case Format::BFloat: return false;
  case Format::Single:
    if (!target.has("mad-mac-f32-insts"))
      return target.has("fast-fmaf");
    return flushes ? target.has("fast-fmaf") && target.has("dl-insts")
                   : target.has("fast-fmaf") || target.has("dl-insts");
  }
  return false;
}

} // namespace wavecheck::ir
