#include "semantics/ir/operations/tile_loads.h"

#include "codegen/target/alignment.h"
#include "semantics/state/tile_loads.h"
#include "support/errors.h"

#include <llvm/Support/SaveAndRestore.h>

// Loads straight to LDS, and transposing loads.

namespace wavecheck::ir {
namespace {

Place offsetBy(Place place, Term offset) {
  if (offset.isZero())
    return place;
  const Term pointer = place.pointer.bits;
  const unsigned width = indexWidth(pointer);
  place.pointer.bits = insert(pointer, 0, trunc(pointer, width) + sext(offset, width));
  place.facts.alignment = place.facts.baseAlignment = 1;
  return place;
}

Elements loadToLds(const Operation& op) {
  const Term offset = op.scalar(3).bits;
  const unsigned bytes = bytesToLds(op);
  Place place = offsetBy(placeOf(op.operands[0]), offset);
  // The intrinsic stands for one instruction, so the compiler cannot split a misaligned load.
  place.facts.alignment = std::max(place.facts.alignment, globalAlignment(op.context.target, bytes));
  return storeInLds(op, loadBytes(op.context, place, bytes), offset);
}

/// gfx1250's copies between global memory and LDS, in which each lane has both addresses. The variant is the
/// number of bytes.
template <bool ToLds>
Elements copyAsynchronously(const Operation& op) {
  Context& context = op.context;
  context.effects.assume("copies-awaited");
  const unsigned bytes = op.variant;
  Place global = offsetBy(placeOf(op.operands[0]), op.scalar(2).bits);
  Place lds = offsetBy(placeOf(op.operands[1]), op.scalar(2).bits);
  global.facts.alignment = std::max(global.facts.alignment, globalAlignment(context.target, bytes));
  lds.facts.alignment = std::max(lds.facts.alignment, ldsAlignment(context.target, bytes));
  storeBytes(context, ToLds ? lds : global, loadBytes(context, ToLds ? global : lds, bytes));
  return {};
}

/// A load that other work-groups may share, or that starts to watch its address.
Elements loadWithHint(const Operation& op) {
  op.context.effects.assume("hints-unchecked");
  Place place = placeOf(op.operands[0]);
  place.facts.alignment =
      std::max(place.facts.alignment, globalAlignment(op.context.target, op.resultWidth() / 8));
  return load(op.context, place, op.results);
}

Elements loadTransposed(const Operation& op) {
  Context& context = op.context;
  const Transposition& transposition = transpositions()[op.variant];
  if (op.resultWidth() * (transposition.isShared(context.graph.waveSize()) ? 2 : 1) !=
      8 * transposition.bytes)
    throw Unsupported("transposing load whose type does not suit the wave");
  context.effects.assume("transposed-layouts");
  context.requireWholeWave();
  const llvm::SaveAndRestore guard(context.guard, context.guard & transposition.reads(context.graph));
  const unsigned width = transposition.elementWidth;
  const ScalarType unit = op.results[0].width == width ? op.results[0] : ScalarType{8};
  const Elements loaded =
      regroup(load(context, placeOf(op.operands[0]), std::vector(8 * transposition.bytes / unit.width, unit)),
              std::vector(transposition.elements(), ScalarType{width}));
  std::vector<Term> bits, poison;
  for (const Element& element : loaded) {
    bits.push_back(element.bits);
    poison.push_back(element.poison);
  }
  const Term movedBits = transposition.apply(join(bits)), movedPoison = transposition.apply(join(poison));
  Elements column;
  for (unsigned index = 0; index < movedPoison.width(); ++index)
    column.push_back({extract(movedBits, index * width, width), bit(movedPoison, index)});
  return regroup(column, op.results);
}

} // namespace

unsigned bytesToLds(const Operation& op) {
  const uint64_t bytes = op.immediate(2);
  if (!llvm::is_contained({1U, 2U, 4U, 12U, 16U}, bytes))
    throw Unsupported("load of " + std::to_string(bytes) + " bytes straight to LDS");
  return bytes;
}

Elements storeInLds(const Operation& op, Bytes loaded, Term offset) {
  Context& context = op.context;
  context.effects.assume("lds-load-addresses");
  Place place = placeOf(op.operands[1]);
  const Term pointer = context.require(place.pointer), start = readFirstLane(pointer, ballot(context.guard));
  context.undefinedIf(ne(pointer, start));
  const unsigned bytes = loaded.bits.width() / 8, written = std::max(bytes, 4U);
  place.pointer.bits = ldsDestination(start + offset, bytes);
  place.facts.alignment = place.facts.baseAlignment = 1;
  storeBytes(context, place, {zext(loaded.bits, 8 * written), zext(loaded.poison, written)});
  return {};
}

void addTileLoads(OperationTable& table) {
  table.family("Loads straight to LDS, and transposing loads");
  table.whole("llvm.amdgcn.global.load.lds", loadToLds);
  table.whole("llvm.amdgcn.load.to.lds", loadToLds);
  for (const unsigned bytes : {1, 4, 8, 16}) {
    const auto named = [&](const std::string& name) {
      return "llvm.amdgcn." + name + ".b" + std::to_string(8 * bytes);
    };
    table.whole(named("global.load.async.to.lds"), copyAsynchronously<true>, bytes);
    table.whole(named("cluster.load.async.to.lds"), copyAsynchronously<true>, bytes);
    table.whole(named("global.store.async.from.lds"), copyAsynchronously<false>, bytes);
    for (const char* name : {"cluster.load", "global.load.monitor", "flat.load.monitor"})
      if (bytes > 1)
        table.whole(named(name), loadWithHint);
  }
  for (auto [index, transposition] : llvm::enumerate(transpositions()))
    table.whole(std::string("llvm.amdgcn.") + transposition.intrinsic, loadTransposed, index);
}

} // namespace wavecheck::ir
