#include "semantics/ir/memory.h"

#include "codegen/target/cdna5.h"
#include "semantics/state/flat_scratch.h"
#include "support/errors.h"

#include <bit>

namespace wavecheck::ir {
namespace {

using namespace address_space;

bool isSegment(unsigned space) { return space == local || space == scratch; }
bool isWide(unsigned space) {
  return space == flat || space == global || space == constant || space > bufferStridedPointer;
}

Term apertureOf(const Context& context, unsigned space) {
  return space == local ? context.launch.sharedAperture : context.launch.privateAperture;
}

/// A width in which `value` surely fits as a signed number.
unsigned signedWidth(Term value) {
  if (value.is(Op::SExt))
    return value[0].width();
  if (value.width() > 64)
    return value.width();
  const unsigned zeros = std::countl_one(value.node().knownZeros << (64 - value.width()));
  return std::min(value.width(), value.width() - zeros + 1);
}

} // namespace

unsigned indexWidth(Term pointer) { return pointer.width() > 128 ? 32 : pointer.width(); }

Element scaleIndex(const Element& index, uint64_t stride, unsigned width, const Flags& flags) {
  const Term narrow = sext(index.bits, width);
  const bool truncates = index.bits.width() > width;
  Term poison = index.poison;
  if (flags.noSignedWrap && truncates)
    poison = poison | ne(sext(narrow, index.bits.width()), index.bits);
  if (flags.noUnsignedWrap && truncates)
    poison = poison | ne(zext(narrow, index.bits.width()), index.bits);
  const uint64_t largest = llvm::maxUIntN(std::min(width, 64U));
  if (flags.noSignedWrap && stride > 1 && signedWidth(narrow) + std::bit_width(stride) > width)
    poison = poison | sgt(narrow, int64_t(largest / 2 / stride)) |
             slt(narrow, -int64_t((largest / 2 + 1) / stride));
  if (flags.noUnsignedWrap && stride > 1)
    poison = poison | ugt(narrow, int64_t(largest / stride));
  return {narrow * int64_t(stride), poison};
}

Element advance(Context& context, const Element& pointer, unsigned addressSpace, const Element& offset,
                const Flags& flags) {
  Term poison = pointer.poison | offset.poison;
  if (offset.bits.isZero())
    return {pointer.bits, poison};
  const Term base = trunc(pointer.bits, offset.bits.width());
  const Term moved = base + offset.bits;
  if (flags.noSignedWrap)
    poison = poison | (ult(moved, base) ^ signBit(offset.bits));
  if (flags.noUnsignedWrap)
    poison = poison | ult(moved, base);
  // No object straddles the edge of an aperture.
  if (flags.inBounds && addressSpace == flat)
    for (const unsigned segment : {local, scratch})
      poison = poison | (liesIn(context, base, segment) ^ liesIn(context, moved, segment));
  return {insert(pointer.bits, 0, moved), poison};
}

Term liesIn(Context& context, Term flatAddress, unsigned addressSpace) {
  if (addressSpace == scratch && isCdna5(context.target))
    return flat_scratch::holds(flatAddress);
  if (isSegment(addressSpace))
    return eq(extract(flatAddress, 32, 32), apertureOf(context, addressSpace));
  return ~liesIn(context, flatAddress, local) & ~liesIn(context, flatAddress, scratch);
}

Term castAddress(Context& context, Term pointer, unsigned from, unsigned to) {
  if (from == to || (isWide(from) && isWide(to)))
    return pointer;
  if (isCdna5(context.target) && from == scratch && to == flat)
    return ite(eq(pointer, -1), 0, flat_scratch::toFlat(pointer));
  if (isCdna5(context.target) && from == flat && to == scratch)
    return ite(eq(pointer, 0), -1, flat_scratch::toPrivate(pointer));
  if (isSegment(from) && to == flat)
    return ite(eq(pointer, -1), 0, concat(apertureOf(context, from), pointer));
  if (from == flat && isSegment(to))
    return ite(eq(pointer, 0), -1, trunc(pointer, 32));
  if (from == constant32 && isWide(to))
    return concat(pointer.like(context.rules.highAddressBits), pointer);
  if (isWide(from) && to == constant32)
    return trunc(pointer, 32);
  if (from == bufferResource && to == bufferFatPointer)
    return concat(pointer, context.graph.constant(32, 0));
  if (isWide(from) && to == bufferFatPointer && pointer.isZero())
    return zext(pointer, 160);
  if (from >= bufferFatPointer && from <= bufferStridedPointer)
    throw Unsupported("addrspacecast of a buffer pointer");
  return {};
}

} // namespace wavecheck::ir
