#include "semantics/ir/memory.h"

#include "semantics/ir/host.h"

#include "semantics/state/flow.h"
#include "support/errors.h"

#include <llvm/Support/SaveAndRestore.h>

namespace wavecheck::ir {
namespace {

/// Longer copies and fills become loops.
constexpr uint64_t longestUnrolled = 2048;
constexpr unsigned chunkBytes = 16;

Term castPointer(Site& s) {
  const Term result = castAddress(s.context, s[0], *s.typeOf(0).addressSpace, *s.type.addressSpace);
  if (result)
    return result;
  // No pointer is valid in both address spaces.
  s.poisonIf(s.context.graph.boolean(true));
  return s.context.graph.constant(s.type.width, 0);
}

Term castNonNull(Site& s) {
  s.poisonIf(eq(s[0], s.typeOf(0).addressSpace == address_space::flat ? 0 : -1));
  return castPointer(s);
}

Term maskPointer(Site& s) { return insert(s[0], 0, trunc(s[0], s[1].width()) & s[1]); }

/// Runs `body` for each number below `count`, which may differ between lanes.
void repeat(Context& context, Term count, const std::function<void(Term index)>& body) {
  const Term outer = context.guard;
  const auto meaning = [&](size_t block, Term guard, State state) -> std::vector<Edge> {
    if (block == 0)
      return {{1, ne(count, 0), {count.like(0)}}, {2, eq(count, 0), {Term()}}};
    context.guard = guard;
    body(state[0]);
    const Term next = state[0] + 1;
    return {{1, ne(next, count), {next}}, {2, eq(next, count), {Term()}}};
  };
  walkBlocks({{1}, {1}}, {outer, {Term()}}, meaning, context.effects);
  context.guard = outer;
}

bool isShort(Term length) { return length.isConstant() && length.value().ule(longestUnrolled); }

Place target(const Operation& op, size_t operand) {
  Place place = placeOf(op.operands[operand]);
  place.isVolatile = op.immediate(3) != 0;
  // The pieces in which it runs here have no order that an expansion must keep.
  if (const Term length = op.scalar(2).bits; !length.isConstant() || length.value().ugt(chunkBytes))
    place.rigour = Rigour::Counted;
  return place;
}

/// No object wraps round the end of a buffer's offsets.
void requireNoWrap(Context& context, const Place& place, Term length) {
  if (place.addressSpace != address_space::bufferFatPointer)
    return;
  const Term wraps = carry(trunc(place.pointer.bits, 32), zext(length, 32), context.graph.boolean(false));
  if (!wraps.isZero())
    context.effects.assume("buffer-copies-do-not-wrap");
  context.undefinedIf(wraps);
}

Elements copy(const Operation& op) {
  Context& context = op.context;
  const Place to = target(op, 0);
  const Place from = target(op, 1);
  const Term length = context.require(op.scalar(2));
  for (const Place* place : {&to, &from})
    requireNoWrap(context, *place, length);
  Term backwards = context.graph.boolean(false);
  if (const auto pointers = comparable(context, to, from)) {
    const Term distance = pointers->first - pointers->second;
    const Term size = zext(length, distance.width());
    if (op.variant != 0)
      backwards = ult(distance, size);
    else
      context.undefinedIf(ne(distance, 0) & (ult(distance, size) | ult(-distance, size)));
  }
  if (isShort(length)) {
    const uint64_t bytes = length.value().getZExtValue();
    std::vector<Bytes> chunks;
    for (uint64_t offset = 0; offset < bytes; offset += chunkBytes)
      chunks.push_back(loadBytes(context, from.plus(offset), std::min<uint64_t>(chunkBytes, bytes - offset)));
    for (size_t index = 0; index < chunks.size(); ++index)
      storeBytes(context, to.plus(index * chunkBytes), chunks[index]);
    return {};
  }
  for (const Place& place : {to, from})
    context.undefinedIf(ne(length, 0) & ne(place.pointer.bits & (place.facts.alignment - 1), 0));
  repeat(context, length, [&](Term index) {
    const Term offset = ite(backwards, length - 1 - index, index);
    storeBytes(context, to.plus(offset), loadBytes(context, from.plus(offset), 1));
  });
  return {};
}

Elements fill(const Operation& op) {
  Context& context = op.context;
  const Place to = target(op, 0);
  const Term length = context.require(op.scalar(2));
  if (isShort(length)) {
    const uint64_t bytes = length.value().getZExtValue();
    for (uint64_t offset = 0; offset < bytes; offset += chunkBytes)
      store(context, to.plus(offset), Elements(std::min<uint64_t>(chunkBytes, bytes - offset), op.scalar(1)));
    return {};
  }
  context.undefinedIf(ne(length, 0) & ne(to.pointer.bits & (to.facts.alignment - 1), 0));
  repeat(context, length, [&](Term index) { store(context, to.plus(index), op.scalar(1)); });
  return {};
}

/// Runs `access` for each element of a masked operation, under that element's condition.
void forEachEnabled(const Operation& op, size_t pointer, size_t mask, unsigned width,
                    const std::function<void(size_t index, const Place&, Term enabled)>& access) {
  if (op.variant == 0 && width % 8 != 0)
    throw Unsupported("masked access to elements that are not whole bytes");
  const Term outer = op.context.guard;
  const Operand& pointers = op.operands[pointer];
  for (size_t index = 0; index < op.operands[mask].elements.size(); ++index) {
    const Term enabled = op.context.require(op.operands[mask].elements[index]);
    op.context.guard = outer & enabled;
    access(index, op.variant != 0 ? placeOf(pointers, index) : placeOf(pointers).plus(index * width / 8),
           enabled);
    op.context.guard = outer;
  }
}

Elements maskedLoad(const Operation& op) {
  Elements results = op.operands[2].elements;
  forEachEnabled(op, 0, 1, op.results[0].width, [&](size_t index, const Place& place, Term enabled) {
    results[index] = choose(enabled, load(op.context, place, op.results[0])[0], results[index]);
  });
  return results;
}

Elements maskedStore(const Operation& op) {
  forEachEnabled(op, 1, 2, op.operands[0].type.width,
                 [&](size_t index, const Place& place, Term /*enabled*/) {
                   store(op.context, place, op.operands[0].elements[index]);
                 });
  return {};
}

constexpr std::array<std::pair<const char*, const char*>, 6> atomicIntrinsics{
    {{"global.atomic.csub", "usub_sat"},
     {"atomic.cond.sub.u32", "usub_cond"},
     {"global.atomic.fmin.num", "fmin"},
     {"global.atomic.fmax.num", "fmax"},
     {"flat.atomic.fmin.num", "fmin"},
     {"flat.atomic.fmax.num", "fmax"}}};

Elements atomicIntrinsic(const Operation& op) {
  Place place = placeOf(op.operands[0]);
  place.facts.alignment = op.resultWidth() / 8;
  // The intrinsic is the instruction, which cannot reach 64 bits of private memory.
  if (place.addressSpace == address_space::flat && op.resultWidth() == 64)
    op.context.undefinedIf(liesIn(op.context, place.pointer.bits, address_space::scratch));
  const AtomicUpdate update =
      atomicUpdate(op.context, atomicIntrinsics.at(op.variant).second, op.operands[1]);
  return op.unpacked(op.context.defined(atomic(op.context, place, op.resultWidth(), update)));
}

Elements lifetimeMarker(const Operation& op) {
  op.context.effects.assume("lifetimes");
  return {};
}

/// The first lane moves a counter by the number of lanes, and all get its old value.
template <int direction>
Elements countLanes(const Operation& op) {
  Context& context = op.context;
  Place counter = placeOf(op.operands[0]);
  counter.pointer = asUniform(context, counter.pointer);
  counter.facts.alignment = 4;
  counter.isVolatile = op.immediate(1) != 0;
  const Term exec = ballot(context.guard), count = zext(popcount(exec), 32);
  const llvm::SaveAndRestore guard(context.guard,
                                   context.guard & eq(laneId(context.graph), zext(trailingZeros(exec), 32)));
  const Term old = atomic(context, counter, 32, [&](Term now) { return now + count * direction; });
  return {context.defined(readFirstLane(old, exec))};
}

} // namespace

void addMemoryOperations(OperationTable& table) {
  table.family("Pointers and memory");
  table.each("addrspacecast", castPointer);
  table.each("ptrtoint", [](Site& s) { return zext(s[0], s.type.width); });
  table.each("ptrtoaddr", [](Site& s) { return zext(s[0], s.type.width); });
  table.each("inttoptr", [](Site& s) { return zext(s[0], s.type.width); });
  table.each("llvm.ptrmask", maskPointer);
  table.each("llvm.amdgcn.addrspacecast.nonnull", castNonNull);
  table.each("llvm.amdgcn.is.shared", [](Site& s) { return liesIn(s.context, s[0], address_space::local); });
  table.each("llvm.amdgcn.is.private",
             [](Site& s) { return liesIn(s.context, s[0], address_space::scratch); });
  table.whole("llvm.memcpy", copy);
  table.whole("llvm.memcpy.inline", copy);
  table.whole("llvm.memmove", copy, 1);
  table.whole("llvm.memset", fill);
  table.whole("llvm.memset.inline", fill);
  table.whole("llvm.masked.load", maskedLoad);
  table.whole("llvm.masked.gather", maskedLoad, 1);
  table.whole("llvm.masked.store", maskedStore);
  table.whole("llvm.masked.scatter", maskedStore, 1);
  table.whole("llvm.lifetime.start", lifetimeMarker);
  table.whole("llvm.lifetime.end", lifetimeMarker);
  for (unsigned index = 0; index < atomicIntrinsics.size(); ++index)
    table.whole(std::string("llvm.amdgcn.") + atomicIntrinsics.at(index).first, atomicIntrinsic, index);
  table.whole("llvm.amdgcn.ds.append", countLanes<1>);
  table.whole("llvm.amdgcn.ds.consume", countLanes<-1>);
}

} // namespace wavecheck::ir
