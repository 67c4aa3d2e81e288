#pragma once

#include "semantics/isa/table.h"
#include "semantics/state/buffer.h"

#include <span>
#include <variant>

/// What the families of memory instructions share: how much moves, and what an atomic computes. A family adds
/// only how its operands form an address.
namespace wavecheck {

/// Stands among a target's features if the code must work with ECC both on and off.
constexpr std::string_view eitherEcc = "sramecc-any";

/// Where an instruction's lanes reach. The number of bytes is filled in by the functions below.
using MemoryPlace = std::variant<Access, BufferAccess>;

/// A place for the active lanes.
Access lanesAt(const Wave& wave, Space space, Term address);

/// One size of load or store, with its mnemonics' endings.
struct Transfer {
  const char* name;      ///< Up to GFX10.
  const char* gfx11Name; ///< Also for scalar loads, where they have it.
  const char* ldsName;
  unsigned bytes;
  bool isSigned = false;
  RegisterHalf half = RegisterHalf::Whole;
};
std::span<const Transfer> loadTransfers();
std::span<const Transfer> storeTransfers();

Term loadFrom(Wave& wave, MemoryPlace place, unsigned bytes);
/// Puts 16 bits that were loaded in half a register.
void loadHalf(Wave& wave, const Register& half, Term value);
void loadInto(Wave& wave, const MemoryPlace& place, const Transfer& transfer, const Operand& destination);
void storeTo(Wave& wave, MemoryPlace place, Term bits);
void storeFrom(Wave& wave, MemoryPlace place, const Transfer& transfer, const Operand& data);

/// What an atomic instruction has to work with.
struct AtomicInputs {
  const Wave& wave;
  bool inLds;
  Term old;
  Term data;
  Term compared; ///< For compare-and-swap.
};

struct Atomic {
  std::vector<std::string> names;    ///< What follows `global_atomic_`, on any generation.
  std::vector<std::string> ldsNames; ///< What follows `ds_`, in the form that returns nothing.
  unsigned bytes;
  Term (*update)(const AtomicInputs&);
  bool compares = false;
};
const std::vector<Atomic>& atomics();

/// Returns the old value. `data` has the compared value above it, if there is one.
Term applyAtomic(Wave& wave, MemoryPlace place, const Atomic& atomic, Term data);

/// Whether an atomic instruction's modifiers ask for the old value.
bool returnsOldValue(const Instruction& instruction);

/// False if the source has no flat pointer, and the code did not make this address from an aperture.
bool mayBeInAperture(const Wave& wave, Term address);
/// Reads `data, address, descriptor, scalar offset`, but for the data and a 64-bit address.
BufferAccess bufferOperands(const Wave& wave, const Instruction& instruction);

/// Refuses any modifier but these and the cache policies, which one wave cannot observe.
void allowMemoryModifiers(const Instruction& instruction, std::initializer_list<std::string_view> names);
/// The value of a modifier such as `offset:16`, which is 0 if it is absent.
int64_t numberOf(const Wave& wave, const Instruction& instruction, std::string_view modifier);

/// Applies gfx1250's `scale_offset`, which multiplies a register's offset by the size of the access.
Term scaledOffset(const Instruction& instruction, Term offset);

/// A wave's offset in interleaved scratch memory, as the offset that each of its lanes sees.
Term perLaneOffset(const Wave& wave, Term waveOffset);
/// A descriptor of this wave's scratch memory, as the runtime provides it.
Term scratchDescriptor(Graph& graph);
/// In an entry point, a proof needs these two to be as Launch::scratchSetUp has them, wherever `guard` holds.
void requireDescriptorSetUp(const Wave& wave, Term guard, Term descriptor);
void requireFlatScratchSetUp(const Wave& wave, Term guard);

} // namespace wavecheck
