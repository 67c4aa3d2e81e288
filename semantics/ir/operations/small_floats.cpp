#include "semantics/state/small_floats.h"

#include "codegen/target/matrix_unit.h"
#include "semantics/ir/float_rules.h"
#include "semantics/ir/operation.h"
#include "support/errors.h"

// The intrinsics of fp8, bf8, fp6, bf6 and fp4, and of stochastic rounding.

namespace wavecheck::ir {
namespace {

/// The low bit of the byte or half that a selector names.
unsigned partNamedBy(const Operation& op, size_t selector, unsigned width) {
  const uint64_t part = op.immediate(selector);
  if (part >= 32 / width)
    throw Unsupported("selector beyond its word");
  return part * width;
}

/// The operands are the sources, the seed, the scale, and the selectors of the source and of the result. The
/// word that a narrow result goes into comes first, or in the basic conversions just before its selector.
Elements convert(const Operation& op) {
  Context& context = op.context;
  const SmallConversion& conversion = smallConversions().at(op.variant);
  size_t next = conversion.picksResult() && !conversion.isBasic() ? 1 : 0;
  const size_t firstSource = std::exchange(next, next + conversion.sources);
  Term sharedPoison = context.graph.boolean(false);
  const auto take = [&] {
    sharedPoison = sharedPoison | op.scalar(next).poison;
    return op.scalar(next++).bits;
  };
  ConversionOperands operands;
  operands.seed = conversion.stochastic ? take() : Term();
  if (conversion.picksScale) {
    const Element& words = op.scalar(next);
    const auto selected = [&](Term bits) { return selectedScale(conversion, op.immediate(next + 1), bits); };
    operands.scale = shl(zext(selected(words.bits), 32), 23);
    sharedPoison = bit(selected(sext(words.poison | ~context.guard, 32)), 0);
  } else if (conversion.scaled) {
    operands.scale = take();
  }
  const unsigned width = conversion.sourceWidth(), low = conversion.picksSource() && next < op.operands.size()
                                                             ? partNamedBy(op, next, width)
                                                             : 0;
  std::vector<Elements> sources;
  for (size_t index = firstSource; index < firstSource + conversion.sources; ++index) {
    operands.sources.push_back(extract(op.packed(index).bits, low, width));
    sources.push_back(
        regroup(op.operands[index].elements,
                std::vector(conversion.count / conversion.sources, ScalarType{widthOf(conversion.from)})));
  }

  Elements elements;
  for (const Term bits : convertSmall(conversion, operands, matrixUnitOf(context.target),
                                      floatUnitOf(context), context.effects)) {
    const Element& source =
        sources[elements.size() % conversion.sources][elements.size() / conversion.sources];
    const std::optional<Format> format = formatOf(conversion.to);
    elements.push_back({format ? withAnyNaN({bits, *format}, {}).bits : bits, source.poison | sharedPoison});
  }
  if (op.resultWidth() == conversion.resultWidth())
    return regroup(elements, op.results);

  // Programs fill a word part by part, and often start from poison.
  std::vector<Term> old;
  for (const Element& element : op.operands[conversion.isBasic() ? op.operands.size() - 2 : 0].elements)
    old.push_back(context.freeze(element));
  const unsigned elementWidth = widthOf(conversion.to);
  Elements word =
      regroup(context.defined(join(old)), std::vector(32 / elementWidth, ScalarType{elementWidth}));
  llvm::copy(elements,
             word.begin() + partNamedBy(op, op.operands.size() - 1, conversion.resultWidth()) / elementWidth);
  return regroup(word, op.results);
}

/// The variant has the types of the first two operands, a byte each.
Term dot(Site& s) {
  const unsigned types = s.operation.variant;
  const Float sum = smallDotProduct(s[0], ElementType(types >> 8), s[1], ElementType(types & 0xff), s.raw(2),
                                    s.context.effects);
  return withAnyNaN(sum, s.raw(2)).bits;
}

} // namespace

void addSmallFloatOperations(OperationTable& table) {
  table.family("Small floats");
  for (auto [index, conversion] : llvm::enumerate(smallConversions())) {
    std::string name = "llvm.amdgcn." + conversion.name;
    std::ranges::replace(name, '_', '.');
    table.whole(name, convert, index);
  }
  for (const ElementType a : {ElementType::Fp8, ElementType::Bf8})
    for (const ElementType b : {ElementType::Fp8, ElementType::Bf8})
      table.each("llvm.amdgcn.dot4.f32." + std::string(infoOf(a).name) + "." + std::string(infoOf(b).name),
                 dot, unsigned(a) << 8 | unsigned(b));
  table.each("llvm.amdgcn.prng.b32", [](Site& s) { return nextSeed(s[0]); });
}

} // namespace wavecheck::ir
