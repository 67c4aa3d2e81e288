#include "semantics/ir/memory.h"

#include "codegen/target/alignment.h"
#include "codegen/target/cdna5.h"
#include "semantics/state/buffer.h"
#include "semantics/state/fixed_function.h"
#include "semantics/state/flat_scratch.h"
#include "support/errors.h"

#include <llvm/Support/SaveAndRestore.h>

namespace wavecheck::ir {
namespace {

using namespace address_space;

/// The shape of what is read, for choosing test values.
struct Contents {
  Hint element{Hint::Kind::Integer};
  unsigned elementBytes = 4;
};

/// See flat_scratch.h. Global memory lies neither among gfx1250's private addresses nor in the model's.
void moveIntoModel(Context& context, Access& access) {
  const Launch& launch = context.launch;
  if (access.space == Space::Global)
    return context.undefinedIf(flat_scratch::holds(access.address));
  context.effects.assume("flat-scratch-layout");
  context.undefinedIf(eq(extract(access.address, 32, 32), launch.privateAperture));
  const Term isPrivate = flat_scratch::holds(access.address);
  context.undefinedIf(flat_scratch::borders(access.address));
  access.address = flat_scratch::inModel(launch, access.address);
  // Another lane's private memory is out of reach.
  context.undefinedIf(isPrivate & ne(extract(access.address, 32, 32), launch.privateAperture));
}

Access accessOf(Context& context, const Place& place, unsigned bytes) {
  Access access{.address = place.pointer.bits,
                .bytes = bytes,
                .guard = context.guard,
                .alignment = place.facts.alignment,
                .isVolatile = place.isVolatile,
                .object = place.facts.argument,
                .noAlias = place.facts.noAlias,
                .rigour = place.rigour,
                .baseAlignment = place.facts.baseAlignment};
  switch (place.addressSpace) {
  case flat: access.space = Space::Flat; break;
  case local: access.space = Space::Local; break;
  case scratch: access.space = Space::Private; break;
  case constant32:
    access.address = concat(access.address.like(context.rules.highAddressBits), access.address);
    break;
  case region:
  case bufferResource:
  case bufferStridedPointer:
    throw Unsupported("memory in address space " + std::to_string(place.addressSpace));
  default: break;
  }
  if (context.launch.usesFlatPointers && access.address.width() == 64 && isCdna5(context.target))
    moveIntoModel(context, access);
  return access;
}

BufferAccess bufferAccessOf(Context& context, const Place& place, unsigned bytes) {
  const Term offset = trunc(place.pointer.bits, 32);
  context.undefinedIf(ne(offset & (place.facts.alignment - 1), 0));
  const BufferAccess access{.generation = bufferGenerationOf(context.target),
                            .descriptor = extract(place.pointer.bits, 32, 128),
                            .offset = offset,
                            .bytes = bytes,
                            .guard = context.guard,
                            .isVolatile = place.isVolatile,
                            .rigour = place.rigour,
                            .object = place.facts.argument,
                            .noAlias = place.facts.noAlias,
                            .neededAlignment = globalAlignment(context.target, bytes)};
  // LLVM splits and merges what is not whole, aligned words, and the hardware checks each piece's range.
  const bool isOnePiece = bytes <= 2 && place.facts.alignment >= bytes;
  if (isOnePiece) {
    const Term word = offset & -4;
    const Term never = context.graph.boolean(false);
    context.undefinedIf(
        context.graph.doubt("buffers-check-each-access", never, straddlesEnd(access, word, word + 4)));
  } else if (bytes % 4 != 0 || place.facts.alignment < 4) {
    context.effects.assume("whole-accesses-in-range");
    context.undefinedIf(straddlesEnd(access, offset & -4, (offset + (bytes + 3)) & -4));
  }
  return access;
}

void requireValid(Context& context, const Place& place, unsigned bytes) {
  const Term pointer = context.require(place.pointer);
  const PointerFacts& facts = place.facts;
  if (facts.objectStart)
    context.undefinedIf(bytes > facts.objectBytes
                            ? context.graph.boolean(true)
                            : ugt(pointer - facts.objectStart, int64_t(facts.objectBytes - bytes)));
  else if (place.addressSpace == flat && !context.rules.nullIsValid && !place.isVolatile)
    context.undefinedIf(eq(pointer, 0));
}

Bytes read(Context& context, const Place& place, unsigned bytes, const Contents& contents) {
  requireValid(context, place, bytes);
  if (place.addressSpace == bufferFatPointer) {
    BufferAccess access = bufferAccessOf(context, place, bytes);
    access.element = contents.element;
    access.elementBytes = contents.elementBytes;
    return loadBuffer(context.effects, access);
  }
  Access access = accessOf(context, place, bytes);
  access.invariant = place.invariant || place.addressSpace == constant || place.addressSpace == constant32;
  access.element = contents.element;
  access.elementBytes = contents.elementBytes;
  return context.effects.load(access);
}

unsigned bytesFor(unsigned bits) { return (bits + 7) / 8; }

/// Only atomics are modelled in GDS.
Access gdsAccessOf(Context& context, Place place, unsigned bytes) {
  if (context.rules.gdsBytes < bytes)
    throw Unsupported("GDS in a function without amdgpu-gds-size");
  context.undefinedIf(ugt(place.pointer.bits, context.rules.gdsBytes - bytes));
  place.pointer.bits = gdsAddress(place.pointer.bits);
  place.addressSpace = global;
  return accessOf(context, place, bytes);
}

Term integerUpdate(std::string_view name, Term old, Term value) {
  if (name == "xchg")
    return value;
  if (name == "nand")
    return ~(old & value);
  if (name == "uinc_wrap")
    return ite(uge(old, value), 0, old + 1);
  if (name == "udec_wrap")
    return ite(eq(old, 0) | ugt(old, value), value, old - 1);
  if (name == "usub_cond")
    return ite(uge(old, value), old - value, old);
  return {};
}

/// The operation that an `atomicrmw` applies.
std::string_view operationOfAtomic(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> renamed{
      {{"min", "llvm.smin"},
       {"max", "llvm.smax"},
       {"umin", "llvm.umin"},
       {"umax", "llvm.umax"},
       {"usub_sat", "llvm.usub.sat"},
       {"fmin", "llvm.minnum"},
       {"fmax", "llvm.maxnum"},
       {"fminimum", "llvm.minimum"},
       {"fmaximum", "llvm.maximum"}}};
  for (const auto& [atomicName, operation] : renamed)
    if (atomicName == name)
      return operation;
  return name;
}

} // namespace

Place Place::plus(uint64_t bytes) const {
  Place moved = plus(pointer.bits.graph().constant(64, bytes));
  moved.facts.alignment = unsigned(llvm::MinAlign(facts.alignment, bytes));
  return moved;
}

Place Place::plus(Term bytes) const {
  const unsigned width = indexWidth(pointer.bits);
  Place moved = *this;
  moved.pointer.bits = insert(pointer.bits, 0, trunc(pointer.bits, width) + zext(bytes, width));
  moved.facts.alignment = 1;
  return moved;
}

Place placeOf(const Operand& pointer, size_t element) {
  return {pointer.elements.at(element), pointer.type.addressSpace.value_or(global), pointer.facts};
}

std::optional<std::pair<Term, Term>> comparable(Context& context, const Place& a, const Place& b) {
  if (a.addressSpace == b.addressSpace && a.addressSpace != bufferFatPointer)
    return std::pair(a.pointer.bits, b.pointer.bits);
  const auto flatAddress = [&](const Place& place) {
    const Term bits = place.pointer.bits;
    if (place.addressSpace == bufferFatPointer)
      return zext(extract(bits, 32, 48), 64) + zext(trunc(bits, 32), 64);
    return castAddress(context, bits, place.addressSpace, flat);
  };
  const Term first = flatAddress(a);
  const Term second = flatAddress(b);
  return first && second ? std::optional(std::pair(first, second)) : std::nullopt;
}

Hint hintFor(const ScalarType& type) {
  if (type.format)
    return {Hint::Kind::Float, *type.format};
  if (type.addressSpace == local)
    return {Hint::Kind::LocalPointer};
  if (type.addressSpace == scratch)
    return {Hint::Kind::PrivatePointer};
  if (type.addressSpace && type.width == 64)
    return {type.addressSpace == flat ? Hint::Kind::FlatPointer : Hint::Kind::GlobalPointer};
  if (type.width % 8 != 0 && type.width < 64)
    return {.kind = Hint::Kind::Below, .number = uint64_t{1} << type.width};
  return {Hint::Kind::Integer};
}

Elements fromBytes(const Bytes& value, llvm::ArrayRef<ScalarType> types) {
  Elements elements;
  unsigned low = 0;
  for (const ScalarType& type : types) {
    const Term poison = extract(value.poison, low / 8, bytesFor(low + type.width) - low / 8);
    elements.push_back({extract(value.bits, low, type.width), ne(poison, 0)});
    low += type.width;
  }
  return elements;
}

Bytes toBytes(Context& context, llvm::ArrayRef<Element> elements) {
  std::vector<Term> bits;
  std::vector<Term> poison;
  unsigned width = 0;
  for (const Element& element : elements) {
    bits.push_back(element.bits);
    poison.resize(bytesFor(width + element.bits.width()), context.graph.boolean(false));
    for (size_t byte = width / 8; byte < poison.size(); ++byte)
      poison[byte] = poison[byte] | element.poison;
    width += element.bits.width();
  }
  if (width % 8 != 0) {
    // The LangRef leaves these bits open, but the backend's loads rely on zeros.
    const Term any = context.graph.arbitrary(8 - width % 8);
    bits.push_back(context.graph.doubt("zero-padding", any.like(0), any));
  }
  return {join(bits), join(poison)};
}

Elements load(Context& context, const Place& place, llvm::ArrayRef<ScalarType> types) {
  const unsigned width = types[0].width * types.size();
  const bool packed = types.size() > 1 && types[0].width % 8 != 0;
  Contents contents = packed ? Contents{hintFor({width}), std::min(bytesFor(width), 8U)}
                             : Contents{hintFor(types[0]), bytesFor(types[0].width)};
  if (place.valuesBelow != 0 && !packed)
    contents.element = {.kind = Hint::Kind::Below, .number = place.valuesBelow};
  const Bytes value = read(context, place, bytesFor(width), contents);
  Elements elements = fromBytes(value, types);
  // Only a store of the same type may have written it.
  if (width % 8 != 0)
    for (Element& element : elements)
      element.poison = element.poison | ne(extract(value.bits, width, 8 - width % 8), 0);
  return elements;
}

Bytes loadBytes(Context& context, const Place& place, unsigned bytes) {
  return read(context, place, bytes, {});
}

void store(Context& context, const Place& place, llvm::ArrayRef<Element> elements) {
  storeBytes(context, place, toBytes(context, elements));
}

void storeBytes(Context& context, const Place& place, Bytes value) {
  const unsigned bytes = value.bits.width() / 8;
  requireValid(context, place, bytes);
  if (place.addressSpace == bufferFatPointer)
    storeBuffer(context.effects, bufferAccessOf(context, place, bytes), value);
  else
    context.effects.store(accessOf(context, place, bytes), value);
}

void markDereferenceable(Context& context, const Place& place, uint64_t bytes) {
  const bool isBuffer = place.addressSpace >= bufferFatPointer && place.addressSpace <= bufferStridedPointer;
  if (isBuffer || place.addressSpace == region)
    return;
  const Access access = accessOf(context, place, unsigned(std::min<uint64_t>(bytes, 1U << 30)));
  if (const Launch& launch = context.launch; launch.usesFlatPointers && access.address.width() == 64) {
    const Term isValid = access.space == Space::Flat
                             ? launch.isInAperture(access.address) & ~bit(access.address, 31)
                             : context.graph.boolean(false);
    context.undefinedIf(launch.isNearAperture(access.address) & ~isValid);
  }
  context.effects.dereferenceable(access);
}

void assumeFromHost(Context& context, llvm::ArrayRef<Element> value, llvm::ArrayRef<ScalarType> types) {
  for (size_t index = 0; index < value.size(); ++index)
    if (types[index].addressSpace == flat) {
      context.effects.assume("host-pointers");
      context.undefinedIf(context.launch.isInAperture(value[index].bits));
      if (isCdna5(context.target))
        context.undefinedIf(flat_scratch::holds(value[index].bits));
    }
}

AtomicUpdate atomicUpdate(Context& context, std::string_view name, const Operand& value, bool mayFlush) {
  Operand frozen{perform("freeze", {context, {value}}), value.type};
  return [&context, name, frozen, mayFlush](Term old) {
    const std::vector<ScalarType> types(frozen.elements.size(), frozen.type);
    const ScalarType whole{old.width()};
    if (const Term updated = integerUpdate(name, old, regroup(frozen.elements, whole)[0].bits))
      return updated;
    const Operand before{regroup(context.defined(old), types), frozen.type};
    const auto under = [&](const Flushing& single, const Flushing& others) {
      const llvm::SaveAndRestore savedSingle(context.rules.single, single);
      const llvm::SaveAndRestore savedOthers(context.rules.others, others);
      return regroup(perform(operationOfAtomic(name), {context, {before, frozen}, types}), whole)[0].bits;
    };
    const Term usual = under(Flushing(context.rules.single), Flushing(context.rules.others));
    if (!name.starts_with('f'))
      return usual;
    // The floating-point environment of an atomic may differ from the caller's.
    const Flushing keeps{context.graph.boolean(false), context.graph.boolean(false)};
    const Flushing flushes{context.graph.boolean(true), context.graph.boolean(true)};
    const bool single = formatOf(frozen.type) == Format::Single;
    Term result = usual;
    if ((single ? context.rules.single : context.rules.others) != keeps)
      result = ite(context.graph.option(1), under(keeps, keeps), result);
    if (single && context.rules.single != flushes) {
      const Term flushed = ite(context.graph.option(1), under(flushes, keeps), result);
      result = mayFlush ? flushed : context.graph.doubt("atomics-keep-denormals", result, flushed);
    }
    return result;
  };
}

Term atomic(Context& context, const Place& place, unsigned width, const AtomicUpdate& update) {
  requireValid(context, place, width / 8);
  if (width < 32)
    context.effects.assume("narrow-atomics-widen");
  if (place.addressSpace == bufferFatPointer)
    return atomicBuffer(context.effects, bufferAccessOf(context, place, width / 8), update);
  if (place.addressSpace == region)
    return context.effects.atomic(gdsAccessOf(context, place, width / 8), update);
  return context.effects.atomic(accessOf(context, place, width / 8), update);
}

Elements compareAndSwap(Context& context, const Place& place, const Element& expected,
                        const Element& desired) {
  const Term wanted = context.freeze(expected);
  const Term replacement = context.freeze(desired);
  const Term old = atomic(context, place, wanted.width(),
                          [&](Term now) { return ite(eq(now, wanted), replacement, now); });
  return {context.defined(old), {eq(old, wanted), expected.poison}};
}

} // namespace wavecheck::ir
