#include "verify/core/side_effects.h"

#include "semantics/state/assumptions.h"
#include "semantics/state/call_record.h"
#include "semantics/state/fixed_function.h"
#include "semantics/term/rewrite.h"
#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"
#include "support/errors.h"
#include "verify/core/knowledge.h"

#include <bit>

namespace wavecheck {
namespace {

void collectSummands(Term sum, unsigned depth, std::vector<Term>& out) {
  if (depth > 0 && sum.is(Op::Add)) {
    collectSummands(sum[0], depth - 1, out);
    collectSummands(sum[1], depth - 1, out);
  } else {
    out.push_back(sum);
  }
}

Term highWord(Term address) { return extract(address, 32, 32); }

/// Whether `bytes` from `address` lie within `size` bytes from `start`.
Term liesWithin(Term address, unsigned bytes, Term start, uint64_t size) {
  return bytes > size ? address.graph().boolean(false) : ule(address - start, int64_t(size - bytes));
}

Term pickWord(llvm::ArrayRef<Term> words, Term index, Term beyond) {
  if (index.isConstant())
    return index.value().ult(words.size()) ? words[index.value().getZExtValue()] : beyond;
  std::vector<Term> level(words.begin(), words.end());
  for (unsigned depth = 0; level.size() > 1; ++depth) {
    for (size_t i = 0; i < level.size(); i += 2)
      level[i / 2] = i + 1 < level.size() ? ite(bit(index, depth), level[i + 1], level[i]) : level[i];
    level.resize((level.size() + 1) / 2);
  }
  return level.empty() ? beyond : ite(ult(index, int64_t(words.size())), level[0], beyond);
}

} // namespace

Location locate(Term address) {
  if (address.isConstant())
    return {address.like(0), address.value().getSExtValue()};
  if (address.is(Op::Add) && address[1].isConstant())
    return {address[0], address[1].value().getSExtValue()};
  // Compilers add to an aligned address with an or.
  if (address.is(Op::Or) && address[1].isConstant() &&
      (greatestValue(address[0]) & leastValue(address[1])) == 0)
    return locate(address[0] + address[1]);
  return {address, 0};
}

std::vector<Term> summandsOf(Term sum) {
  std::vector<Term> summands;
  collectSummands(sum, 6, summands);
  return summands;
}

SideEffects::SideEffects(const Launch& launch, Side side)
    : launch_(launch), graph_(*launch.graph), side_(side) {
  for (const Segment& segment : launch.segments)
    segments_[segment.base.id()] = &segment;
  stackInputs_ = variablesOf({launch.stackPointer, launch.privateAperture, launch.sharedAperture});
}

void SideEffects::start() {
  if (side_ == Side::Source && launch_.precondition)
    undefinedIf(~launch_.precondition);
  for (size_t i = 0; i < launch_.stackWords.size(); ++i)
    if (const Term word = launch_.stackWords[i])
      write({Space::Private, launch_.stackPointer + int64_t(4 * i), 4, graph_.boolean(true)},
            {word, graph_.constant(4, 0)});
}

void SideEffects::assume(std::string_view id) {
  assert(findAssumption(id));
  assumptions_.emplace(id);
}

Term SideEffects::allocate(Space space, uint64_t bytes, uint64_t alignment) {
  constexpr uint64_t gap = 256;
  const uint64_t offset = llvm::alignTo(allocated_, std::max(alignment, gap));
  allocated_ = offset + bytes + gap;
  if (bytes > own_memory::objectsStart || allocated_ > own_memory::objectsStart)
    throw Unsupported("over 1 MiB of allocas and LDS variables");
  assume("local-objects");
  if (space == Space::Local && placeInLds_)
    return objects_.emplace_back(Object{space, placeInLds_(bytes, alignment), bytes}).address;
  Term start = space == Space::Local ? graph_.constant(32, 0) : launch_.stackPointer;
  if (alignment > 16)
    start = start & -int64_t(alignment);
  const auto likely = int64_t(own_memory::objectsStart + offset);
  const auto elsewhere = int64_t(likely + own_memory::objectsStart + alignment % gap);
  const Term anywhere = (start + elsewhere) ^ (graph_.arbitrary(32) & -int64_t(alignment));
  const Term address = graph_.doubt("object-addresses", start + likely, anywhere);
  return objects_.emplace_back(Object{space, address, bytes}).address;
}

Term SideEffects::objectsAreApart() const {
  constexpr size_t mostCompared = 24;
  const llvm::ArrayRef<Object> objects = llvm::ArrayRef(objects_).take_front(mostCompared);
  Term apart = graph_.boolean(true);
  // Nor does one lie so high that an address within it wraps round.
  for (const Object& object : objects_)
    apart = apart & ult(object.address, own_memory::privateEnd);
  for (size_t i = 0; i < objects.size(); ++i)
    for (const Object& earlier : objects.take_front(i))
      if (earlier.space == objects[i].space)
        apart = apart & uge(objects[i].address - earlier.address, int64_t(earlier.bytes)) &
                uge(earlier.address - objects[i].address, int64_t(objects[i].bytes));
  return apart;
}

Access SideEffects::resolved(const Access& access) {
  Access result = access;
  const Location location = locate(given(access.guard, access.address));
  result.address = location.base + location.offset;
  if (access.space != Space::Flat)
    return result;
  const Term base = location.base;
  const bool inAperture =
      base.is(Op::Concat) && (base[0] == launch_.privateAperture || base[0] == launch_.sharedAperture);
  if (inAperture && location.offset >= 0 && greatestValue(base[1]) + location.offset <= UINT32_MAX) {
    result.space = base[0] == launch_.privateAperture ? Space::Private : Space::Local;
    result.address = base[1] + location.offset;
  } else if (!launch_.usesFlatPointers && !dependsOnStack(result.address)) {
    result.space = Space::Global;
  }
  return result;
}

Term SideEffects::flatAddress(const Access& access) const {
  if (access.space == Space::Global || access.space == Space::Flat)
    return access.address;
  return concat(access.space == Space::Local ? launch_.sharedAperture : launch_.privateAperture,
                access.address);
}

const SideEffects::Object* SideEffects::objectOf(const Access& access) const {
  if (access.space != Space::Private && access.space != Space::Local)
    return nullptr;
  for (const Term summand : summandsOf(access.address))
    if (dependsOn(summand, Role::Doubt) || (placeInLds_ && summand.is(Op::Var)))
      for (const Object& object : objects_)
        if (object.address == summand && object.space == access.space)
          return &object;
  return nullptr;
}

int SideEffects::objectIndexOf(const Access& access) const {
  const Object* object = objectOf(access);
  return object ? int(object - objects_.data()) : -1;
}

bool SideEffects::isFixedSlot(const Access& access) const {
  const Location location = locate(access.address);
  if (const Object* object = objectOf(access))
    return object->address == location.base;
  return access.space == Space::Private && location.base == launch_.stackPointer && location.offset >= 0 &&
         location.offset + access.bytes <= own_memory::frameBytes;
}

bool SideEffects::isSurelyOwn(const Access& access) const {
  return !(placeInLds_ && access.space == Space::Local) && (objectOf(access) || isOwn(access).isOnes());
}

Term SideEffects::isOwn(const Access& access) const {
  const auto inFrame = [&](Term address) {
    return ult(address - launch_.stackPointer, own_memory::frameBytes);
  };
  const auto inLds = [&](Term address) {
    if (placeInLds_)
      return graph_.boolean(false);
    return side_ == Side::Source ? uge(address, own_memory::objectsStart)
                                 : ult(address, launch_.staticLdsBytes);
  };
  switch (access.space) {
  case Space::Global: return graph_.boolean(false);
  case Space::Local: return inLds(access.address);
  case Space::Private:
    if (call_record::holds(access.address))
      return graph_.boolean(false);
    return isFixedSlot(access) ? graph_.boolean(true) : inFrame(access.address);
  case Space::Flat: break;
  }
  const Term high = highWord(access.address), low = trunc(access.address, 32);
  return (eq(high, launch_.privateAperture) & inFrame(low)) | (eq(high, launch_.sharedAperture) & inLds(low));
}

bool SideEffects::dependsOnStack(Term term) {
  visitOperandsFirst(
      term, [&](Term each) { return onStack_.contains(each.id()); },
      [&](Term each) {
        const bool inherited =
            std::ranges::any_of(each.operands(), [&](Term operand) { return onStack_.lookup(operand.id()); });
        onStack_[each.id()] = inherited || llvm::is_contained(stackInputs_, each);
      });
  return onStack_.lookup(term.id());
}

bool SideEffects::mayBeOwn(const Access& access) {
  if (isOwn(access).isZero())
    return false;
  if (dependsOn(access.address, Role::Internal) || dependsOn(access.address, Role::Doubt) ||
      dependsOnStack(access.address))
    return true;
  // A kernel's own memory lies at constant addresses, so any of its addresses may.
  if (access.space == Space::Local)
    return side_ == Side::Target;
  return access.space == Space::Private && launch_.stackPointer.isConstant();
}

Term SideEffects::isInvalidIn(Space space, Term address, const Access& access) {
  Term valid;
  if (space == Space::Local) {
    const uint32_t first = std::min(launch_.staticLdsBytes, own_memory::ldsEnd);
    valid = liesWithin(address, access.bytes, address.like(first), own_memory::ldsEnd - first);
  } else {
    const Term last = address + (access.bytes - 1);
    valid = ult(address, own_memory::privateEnd) &
            uge(last - launch_.stackPointer, own_memory::frameBytes + access.bytes - 1);
    valid = valid | liesWithin(address, access.bytes, launch_.stackPointer, 4 * launch_.stackWords.size());
  }
  if (dependsOn(address, Role::Doubt) || dependsOn(address, Role::Internal))
    for (const Object& object : objects_)
      if (object.space == space)
        valid = valid | liesWithin(address, access.bytes, object.address, object.bytes);
  return ~valid;
}

void SideEffects::check(const Access& access) {
  if (access.space == Space::Private && (isUnitOutput(access.address) || call_record::holds(access.address)))
    return;
  if (side_ == Side::Source)
    checkSource(access);
  else
    checkTarget(access);
}

void SideEffects::checkTarget(const Access& access) {
  // Without flat pointers, the source's own accesses show that an address is in no aperture.
  const bool mayMiss =
      access.ignoresApertures && (launch_.usesFlatPointers || dependsOnStack(access.address));
  if (access.neededAlignment == 1 && !mayMiss)
    return;
  const Term address = plainestAddress(access);
  if (access.neededAlignment > 1)
    faultIf(access.guard & ne(trunc(address, llvm::Log2_32(access.neededAlignment)), 0),
            "an access that is less aligned than its instruction needs");
  if (mayMiss)
    faultIf(access.guard & launch_.isInAperture(address),
            "an instruction for global memory is given an address in LDS or private memory");
}

void SideEffects::checkSource(const Access& access) {
  const auto reject = [&](Term condition) { undefinedIf(access.guard & condition); };
  if (const unsigned alignment = std::max(access.alignment, access.neededAlignment); alignment > 1)
    reject(ne(trunc(access.address, std::min(llvm::Log2_32(alignment), 31U)), 0));
  if (launch_.given)
    reject(launch_.given->leavesBuffer(access));
  if (const Object* object = objectOf(access)) {
    reject(~liesWithin(access.address, access.bytes, object->address, object->bytes));
  } else if (access.space == Space::Local || access.space == Space::Private) {
    reject(isInvalidIn(access.space, access.address, access));
  } else if (access.space == Space::Flat) {
    const Term high = highWord(access.address), low = trunc(access.address, 32);
    reject(eq(high, launch_.sharedAperture) & isInvalidIn(Space::Local, low, access));
    reject(eq(high, launch_.privateAperture) & isInvalidIn(Space::Private, low, access));
  } else {
    reject(launch_.isInAperture(access.address));
  }
  if (launch_.usesFlatPointers && access.address.width() == 64)
    reject(launch_.isNearAperture(access.address) & ~launch_.isInAperture(access.address));
}

std::optional<Bytes> SideEffects::readSegment(const Access& access) {
  if (access.space != Space::Global && access.space != Space::Flat)
    return {};
  const Segment* segment = nullptr;
  Term offset = access.address.like(0);
  for (const Term summand : summandsOf(access.address)) {
    if (!segment && segments_.contains(summand.id()))
      segment = segments_.lookup(summand.id());
    else
      offset = offset + summand;
  }
  if (!segment)
    return {};
  if (side_ == Side::Source) {
    Term invalid = ~liesWithin(offset, access.bytes, offset.like(0), 4 * segment->words.size());
    if (access.alignment > 1)
      invalid = invalid | ne(trunc(offset, std::min(llvm::Log2_32(access.alignment), 4U)), 0);
    undefinedIf(access.guard & invalid);
  } else {
    const uint64_t block = uint64_t{1} << std::min(std::countr_one(segment->base.node().knownZeros), 12);
    faultIf(access.guard & ~liesWithin(offset, access.bytes, offset.like(0),
                                       llvm::alignTo(4 * segment->words.size(), block)),
            "a load beyond the kernel's arguments or other constant data");
  }
  noteSegmentRead(access);
  const Term within = trunc(offset, 2);
  std::vector<Term> words;
  for (unsigned i = 0; 4 * i < access.bytes + greatestValue(within); ++i) {
    const Term index = lshr(offset, 2) + i;
    const bool inside = greatestValue(index) < segment->words.size();
    words.push_back(
        pickWord(segment->words, index, inside ? segment->words[0] : graph_.junk(32, Scope::Wave)));
  }
  return Bytes{trunc(lshr(join(words), concat(within, graph_.constant(3, 0))), 8 * access.bytes),
               graph_.constant(access.bytes, 0)};
}

Bytes SideEffects::load(const Access& access) {
  if (access.guard.isZero())
    return {graph_.constant(8 * access.bytes, 0), graph_.constant(access.bytes, 0)};
  const Access narrowed = resolved(access);
  if (const std::optional<Bytes> known = readSegment(narrowed))
    return *known;
  check(narrowed);
  return read(narrowed);
}

void SideEffects::store(const Access& access, Bytes value) {
  assert(value.bits.width() == 8 * access.bytes);
  if (access.guard.isZero())
    return;
  const Access narrowed = resolved(access);
  check(narrowed);
  if (side_ == Side::Source && narrowed.address.width() == 64 &&
      std::ranges::any_of(summandsOf(narrowed.address),
                          [&](Term summand) { return segments_.contains(summand.id()); }))
    undefinedIf(access.guard);
  write(narrowed,
        {given(access.guard, value.bits), value.poison ? value.poison : graph_.constant(access.bytes, 0)});
}

Term SideEffects::atomic(const Access& access, const std::function<Term(Term)>& change) {
  if (access.guard.isZero())
    return graph_.constant(8 * access.bytes, 0);
  const Access narrowed = resolved(access);
  check(narrowed);
  return update(narrowed, change);
}

} // namespace wavecheck
