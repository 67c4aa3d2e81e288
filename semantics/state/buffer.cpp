#include "semantics/state/buffer.h"

#include "support/errors.h"

#include <algorithm>
#include <bit>

namespace wavecheck {
namespace {

constexpr unsigned addLaneIdBit = 119;

/// gfx1250 gives the base 57 bits and the size 45, and has no format (CDNA 5 guide, 9.6).
bool isWide(unsigned generation) { return generation > 12; }

Term addsLaneId(Term descriptor, unsigned generation) {
  return isWide(generation) ? descriptor.graph().boolean(false) : bit(descriptor, addLaneIdBit);
}

/// GFX11 widened the field from one bit to two.
Term swizzleOf(Term descriptor, unsigned generation) {
  if (isWide(generation))
    return zext(bit(descriptor, 124), 2);
  return generation >= 11 ? extract(descriptor, 62, 2) : zext(bit(descriptor, 63), 2);
}

bool isSurelySwizzled(const BufferAccess& access) {
  return swizzleOf(access.descriptor, access.generation).node().knownOnes != 0;
}

/// The fields whose effect is not modelled: swizzling, adding the lane's id, and a type other than a buffer.
Term unusualFields(Term descriptor, unsigned generation) {
  return join(
      {swizzleOf(descriptor, generation), addsLaneId(descriptor, generation), extract(descriptor, 126, 2)});
}

/// A format of zero unbinds a descriptor (Vega 8.1.4; RDNA 3 9.6).
Term isBound(Term descriptor, unsigned generation) {
  if (isWide(generation))
    return descriptor.graph().boolean(true);
  const Term format =
      generation < 10 ? extract(descriptor, 111, 4) : extract(descriptor, 108, generation == 10 ? 7 : 6);
  return ne(format, 0) | bit(descriptor, addLaneIdBit);
}

/// From GFX12, vector instructions multiply the stride by 1, 4, 8 or 32 (RDNA 4 9.6).
Term strideOf(const BufferAccess& access) {
  const Term stride = zext(extract(access.descriptor, isWide(access.generation) ? 108 : 48, 14), 32);
  if (access.generation < 12 || access.isScalar)
    return stride;
  const unsigned scale = isWide(access.generation) ? 122 : 114;
  const Term odd = bit(access.descriptor, scale);
  return ite(bit(access.descriptor, scale + 1), ite(odd, shl(stride, 5), shl(stride, 3)),
             ite(odd, shl(stride, 2), stride));
}

Term recordsOf(Term descriptor) { return extract(descriptor, 64, 32); }

/// Whether this is the descriptor that LLVM builds around a global pointer. All 64 bits of the pointer go in
/// it unmasked, which is right because real addresses have 48.
Term wrapsPointer(const BufferAccess& access) {
  if (access.index || access.isScalar || isWide(access.generation))
    return access.descriptor.graph().boolean(false);
  const Term flags = extract(access.descriptor, 96, 32);
  // Before GFX10, the bits that are masked off choose how it is cached.
  return eq(recordsOf(access.descriptor), -1) &
         (access.generation >= 10 ? eq(flags, 0x3101'6000) : eq(flags & 0xc0ff'ffff, 0xf000));
}

/// CDNA 5 guide, 8.1.2 and 9.4.1.
Term fitsWideRecords(const BufferAccess& access, Term offset, unsigned bytes) {
  const Term records = zext(extract(access.descriptor, 57, 45), 64), stride = zext(strideOf(access), 64);
  if (access.isScalar)
    return ult(zext(offset, 64), ite(eq(stride, 0), 1, stride) * records);
  Term end = zext(offset, 64) + bytes;
  if (access.scalarOffset)
    end = end + zext(access.scalarOffset, 64);
  return ule(access.index ? end + zext(access.index, 64) * stride : end, records) &
         (~bit(access.descriptor, 125) | ule(end, stride));
}

Term fitsRecords(const BufferAccess& access, Term offset, unsigned bytes) {
  if (isWide(access.generation))
    return fitsWideRecords(access, offset, bytes);
  Term records = recordsOf(access.descriptor);
  Term stride = strideOf(access);
  if (access.isScalar)
    return ult(zext(offset, 64), zext(ite(eq(stride, 0), 1, stride), 64) * zext(records, 64));
  Term index = access.index ? access.index : offset.like(0);
  Term hasRecord = ult(index, records);
  if (access.generation < 10) {
    Term hasByte = ult(offset, records);
    return access.index ? ite(eq(stride, 0), hasByte, hasRecord) : hasByte;
  }
  // GFX10's guides check where an access starts, and later ones where it ends.
  Term end = zext(offset, 64) + (access.generation == 10 ? 1 : bytes);
  Term rawEnd = access.scalarOffset ? end + zext(access.scalarOffset, 64) : end;
  Term rule = extract(access.descriptor, 124, 2);
  return ite(bit(rule, 1), ite(bit(rule, 0), ule(rawEnd, zext(records, 64)), ne(records, 0)),
             hasRecord & (bit(rule, 0) | ule(end, zext(stride, 64))));
}

Term isInRange(const BufferAccess& access, Term offset, unsigned bytes) {
  const Term fits = fitsRecords(access, offset, bytes);
  return access.isScalar ? fits : fits & isBound(access.descriptor, access.generation);
}

/// The part of `access` that starts `from` bytes in, as an access to global memory by the lanes in range.
Access partOf(const BufferAccess& access, unsigned from, unsigned bytes) {
  Term plain = wrapsPointer(access);
  Term offset = access.offset + from;
  Term pointer = trunc(access.descriptor, 64);
  // The unusual fields go above the address, so that code which changes one reaches other memory.
  Term base = concat(unusualFields(access.descriptor, access.generation),
                     zext(trunc(pointer, isWide(access.generation) ? 57 : 48), 59));
  Term address = ite(plain, pointer, base) + zext(offset, 64);
  if (access.scalarOffset)
    address = address + zext(access.scalarOffset, 64);
  if (access.index)
    address = address + (isWide(access.generation) ? zext(access.index, 64) * zext(strideOf(access), 64)
                                                   : zext(access.index * strideOf(access), 64));
  return {.address = address,
          .bytes = bytes,
          .guard = access.guard & isInRange(access, offset, bytes),
          .isVolatile = access.isVolatile,
          .invariant = access.invariant,
          .object = access.object,
          .noAlias = access.noAlias,
          .element = access.element,
          .elementBytes = access.elementBytes,
          .rigour = access.rigour,
          .neededAlignment = plain.isOnes() ? access.neededAlignment : 1,
          .ignoresApertures = true};
}

/// Notes what the access rests on, and returns how many bytes are checked at a time.
unsigned prepare(Effects& effects, const BufferAccess& access) {
  if (wrapsPointer(access).isOnes()) {
    effects.assume("48-bit-addresses");
    const bool fits = access.offset.isConstant() && access.offset.value().isNonNegative() &&
                      isInRange(access, access.offset, access.bytes).isOnes();
    return fits ? access.bytes : 4;
  }
  if (!access.isScalar &&
      (isSurelySwizzled(access) || addsLaneId(access.descriptor, access.generation).isOnes()))
    throw Unsupported("swizzled buffer");
  // With operands that differ between lanes, a scalar load becomes a vector load, whose range rule is
  // another.
  if (access.isScalar && (access.offset.perLane() || access.descriptor.perLane())) {
    BufferAccess vector = access;
    vector.isScalar = false;
    Term last = access.offset + (access.bytes - 1);
    effects.unmodelledIf(
        access.guard & ~(uge(last, access.offset) & isInRange(access, last, 1) & isInRange(vector, last, 1)),
        "scalar buffer load that is divergent and out of range");
  }
  effects.assume("linear-buffers");
  return 4;
}

} // namespace

Term isPlainBuffer(Term descriptor, unsigned generation) {
  return isBound(descriptor, generation) & eq(unusualFields(descriptor, generation), 0);
}

Term straddlesEnd(const BufferAccess& access, Term from, Term to) {
  return isInRange(access, from, 1) ^ isInRange(access, to - 1, 1);
}

Term alignedForScalarLoad(Term offset, unsigned bytes) {
  const int64_t unit = std::bit_floor(std::min(bytes, 4U));
  // Addresses are matched by their form, which is a term plus a constant.
  if (offset.is(Op::Add) && offset[1].isConstant() && offset[1].value().urem(unit) == 0)
    return (offset[0] & -unit) + offset[1];
  return offset & -unit;
}

Bytes loadBuffer(Effects& effects, const BufferAccess& access) {
  const unsigned step = prepare(effects, access);
  std::vector<Term> bits;
  std::vector<Term> poison;
  for (unsigned from = 0; from < access.bytes; from += step) {
    const Access part = partOf(access, from, std::min(step, access.bytes - from));
    const Bytes loaded = effects.load(part);
    Term inRange = isInRange(access, access.offset + from, part.bytes);
    bits.push_back(ite(inRange, loaded.bits, 0));
    poison.push_back(ite(inRange, loaded.poison, 0));
  }
  // What is in range cannot fault, and LLVM rounds a load up to a size that the processor has.
  for (unsigned from = access.bytes; step == 4 && from % 4 == 0 && !std::has_single_bit(from); from += 4)
    effects.dereferenceable(partOf(access, from, 4));
  return {join(bits), join(poison)};
}

void storeBuffer(Effects& effects, const BufferAccess& access, Bytes value) {
  const unsigned step = prepare(effects, access);
  for (unsigned from = 0; from < access.bytes; from += step) {
    const unsigned bytes = std::min(step, access.bytes - from);
    Term poison = value.poison ? extract(value.poison, from, bytes) : Term();
    effects.store(partOf(access, from, bytes), {extract(value.bits, from * 8, bytes * 8), poison});
  }
}

Term atomicBuffer(Effects& effects, const BufferAccess& access, const std::function<Term(Term old)>& update) {
  prepare(effects, access);
  // The hardware has no narrower atomics, and no document says what a word that is partly in range does.
  if (access.bytes < 4)
    effects.unmodelledIf(access.guard & (isInRange(access, access.offset, access.bytes) ^
                                         isInRange(access, access.offset & -4, 4)),
                         "a narrow atomic in a buffer's last, partial word");
  Term old = effects.atomic(partOf(access, 0, access.bytes), update);
  return ite(isInRange(access, access.offset, access.bytes), old,
             old.graph().doubt("atomic-out-of-range", old.like(0), old.like(1)));
}

} // namespace wavecheck
