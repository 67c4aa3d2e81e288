#pragma once

#include "semantics/ir/operation.h"

namespace wavecheck::ir {

/// Where a load, store or atomic goes.
struct Place {
  Element pointer;
  unsigned addressSpace = address_space::global;
  PointerFacts facts;
  bool isVolatile = false;
  bool invariant = false;
  Rigour rigour = Rigour::Volatile;
  uint64_t valuesBelow = 0; ///< From a load's !range, for choosing test values.

  Place plus(uint64_t bytes) const;
  Place plus(Term bytes) const;
};

Place placeOf(const Operand& pointer, size_t element = 0);
/// The two pointers as numbers that can be compared, or nothing if they cannot overlap.
std::optional<std::pair<Term, Term>> comparable(Context& context, const Place& a, const Place& b);
/// What test values suit a loaded element.
Hint hintFor(const ScalarType& type);

/// Loads a scalar or a vector.
Elements load(Context& context, const Place& place, llvm::ArrayRef<ScalarType> types);
void store(Context& context, const Place& place, llvm::ArrayRef<Element> elements);
Bytes loadBytes(Context& context, const Place& place, unsigned bytes);
void storeBytes(Context& context, const Place& place, Bytes value);
void markDereferenceable(Context& context, const Place& place, uint64_t bytes);
/// Takes the flat pointers in a value to come from the host, which can name only global memory.
void assumeFromHost(Context& context, llvm::ArrayRef<Element> value, llvm::ArrayRef<ScalarType> types);

Elements fromBytes(const Bytes& value, llvm::ArrayRef<ScalarType> types);
Bytes toBytes(Context& context, llvm::ArrayRef<Element> elements);

using AtomicUpdate = std::function<Term(Term old)>;
/// The update of the `atomicrmw` of that name. With `mayFlush` it may flush a float whatever the mode.
AtomicUpdate atomicUpdate(Context& context, std::string_view name, const Operand& value,
                          bool mayFlush = true);
Term atomic(Context& context, const Place& place, unsigned width, const AtomicUpdate& update);
/// The old value, and whether it was the expected one.
Elements compareAndSwap(Context& context, const Place& place, const Element& expected,
                        const Element& desired);

/// The bits of a pointer that offsets apply to.
unsigned indexWidth(Term pointer);
/// `pointer + offset`, which the flags make poison where it wraps.
Element advance(Context& context, const Element& pointer, unsigned addressSpace, const Element& offset,
                const Flags& flags);
/// `index * stride` in `width` bits, as getelementptr computes it.
Element scaleIndex(const Element& index, uint64_t stride, unsigned width, const Flags& flags);
/// Gives no term where no pointer is valid in both address spaces.
Term castAddress(Context& context, Term pointer, unsigned from, unsigned to);
/// Whether a flat address lies in the address space.
Term liesIn(Context& context, Term flatAddress, unsigned addressSpace);

} // namespace wavecheck::ir
