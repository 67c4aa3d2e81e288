// Buffer, flat, global and scratch instructions.

#include "semantics/isa/families.h"
#include "semantics/isa/memory.h"
#include "semantics/isa/tile_loads.h"
#include "semantics/state/fixed_function.h"
#include "support/errors.h"

namespace wavecheck {
namespace {

enum class Action { Load, Store, Atomic };

struct Decoded {
  MemoryPlace place;
  const Operand* data = nullptr;
  std::optional<Operand> destination;
};

bool isOff(const Operand& operand) { return operand.kind == Operand::Kind::Word && operand.name == "off"; }

/// Swizzling interleaves the lanes' words, and the scalar offset is added afterwards (Vega 8.1.5).
Access scratchThroughBuffer(const Wave& wave, const BufferAccess& access) {
  const Term given = scratchDescriptor(wave.graph());
  const auto differsIn = [&](unsigned word) {
    return ne(extract(access.descriptor, 32 * word, 32), extract(given, 32 * word, 32));
  };
  // An entry point makes its own, with its wave's offset in the base.
  const Term differs = wave.launch().inheritsScratch
                           ? differsIn(0) | differsIn(1) | differsIn(2) | differsIn(3)
                           : differsIn(2);
  wave.effects().faultIf(access.guard & differs, "a scratch access through a changed descriptor");
  wave.effects().faultIf(access.guard & ne(access.scalarOffset & (4 * wave.graph().waveSize() - 1), 0),
                         "a scalar offset that leads into another lane's scratch memory");
  return lanesAt(wave, Space::Private, perLaneOffset(wave, access.scalarOffset) + access.offset);
}

void requireFlatScratch(const Wave& wave, Term lanes) {
  if (!wave.launch().inheritsScratch)
    return;
  const Register flatScratch{RegisterFile::FlatScratch, 0, 2};
  const Wave entry(wave.target(), wave.launch(), wave.effects(), wave.guard(), {});
  wave.effects().faultIf(lanes & ne(wave.get(flatScratch), entry.get(flatScratch)),
                         "a scratch access through a changed FLAT_SCRATCH");
}

MemoryPlace bufferPlace(Wave& wave, const Instruction& instruction) {
  const BufferAccess access = bufferOperands(wave, instruction);
  if (instruction.modifier("addr64")) {
    wave.effects().assume("48-bit-addresses");
    // The base's top bits are those of a pointer.
    const Term flags = insert(access.descriptor, 0, wave.graph().constant(64, 0));
    wave.effects().faultIf(access.guard & ~isPlainBuffer(flags, access.generation),
                           "a descriptor that does not reach the address it is given");
    Term base = trunc(access.descriptor, 64) + wave.read(instruction.operands[1], OperandType::B64);
    return lanesAt(wave, Space::Global, base + zext(access.scalarOffset, 64) + zext(access.offset, 64));
  }
  Term addsLaneId = bit(access.descriptor, 119);
  if (addsLaneId.isOnes() && !access.index)
    return scratchThroughBuffer(wave, access);
  if (dependsOn(access.descriptor, Role::Internal))
    wave.effects().unmodelledIf(access.guard & addsLaneId & eq(extract(access.descriptor, 64, 32), -1),
                                "scratch descriptor that changes in a loop or comes from memory");
  return access;
}

/// `data, address, descriptor, scalar offset`. An atomic returns into its data.
Decoded decodeBuffer(Wave& wave, const Instruction& instruction, Action action) {
  allowMemoryModifiers(instruction, {"offset", "offen", "idxen", "addr64"});
  expectOperands(wave, instruction, 4);
  Decoded decoded{bufferPlace(wave, instruction), instruction.operands.data()};
  if (action == Action::Load || (action == Action::Atomic && returnsOldValue(instruction)))
    decoded.destination = instruction.operands[0];
  return decoded;
}

MemoryPlace flatPlace(Wave& wave, const Operand& vector, const Operand* /*scalar*/, int64_t offset) {
  const Launch& launch = wave.launch();
  const Term base = wave.read(vector, OperandType::B64);
  const Access access = lanesAt(wave, Space::Flat, base + offset);
  if (!mayBeInAperture(wave, base))
    return access;
  const Term high = extract(base, 32, 32);
  requireFlatScratch(wave, access.guard & eq(high, launch.privateAperture));
  if (offset == 0)
    return access;
  // The hardware picks the aperture before it adds the offset (RDNA 3 11.1.1; RDNA 4 11.1.1).
  if (wave.generation() < gfx11)
    wave.effects().assume("aperture-before-offset");
  for (const Term aperture : {launch.sharedAperture, launch.privateAperture})
    wave.effects().faultIf(access.guard &
                               (eq(high, aperture) ^ eq(extract(access.address, 32, 32), aperture)),
                           "a flat instruction's offset leads into another aperture");
  return access;
}

MemoryPlace globalPlace(Wave& wave, const Operand& vector, const Operand* scalar, int64_t offset) {
  Term address = isOff(*scalar) ? wave.read(vector, OperandType::B64)
                                : wave.read(*scalar, OperandType::B64) + zext(wave.read(vector), 64);
  return lanesAt(wave, Space::Global, address + offset);
}

MemoryPlace scratchPlace(Wave& wave, const Operand& vector, const Operand* scalar, int64_t offset) {
  Term address = wave.graph().constant(32, offset);
  for (const Operand* part : {&vector, scalar})
    if (!isOff(*part))
      address = wave.read(*part) + address;
  const Access access = lanesAt(wave, Space::Private, address);
  requireFlatScratch(wave, access.guard);
  return access;
}

/// `[destination,] address, [data,] [scalar address]`.
template <auto place, bool hasScalar>
Decoded decodeFlat(Wave& wave, const Instruction& instruction, Action action) {
  allowMemoryModifiers(instruction, {"offset"});
  const bool returns = action == Action::Load || (action == Action::Atomic && returnsOldValue(instruction));
  const bool hasData = action != Action::Load;
  expectOperands(wave, instruction, 1 + returns + hasData + hasScalar);
  const Operand* address = &instruction.operands[returns];
  return {place(wave, *address, &instruction.operands.back(), numberOf(wave, instruction, "offset")),
          hasData ? address + 1 : nullptr, returns ? std::optional(instruction.operands[0]) : std::nullopt};
}

using Decoder = Decoded (*)(Wave&, const Instruction&, Action);

/// It has the operands of a plain load, but for the destination, which only older releases print.
void loadStraightToLds(Wave& wave, const Instruction& instruction, const Transfer& transfer, Decoder decode) {
  Instruction plain = instruction;
  std::erase_if(plain.modifiers, [](const Modifier& modifier) { return modifier.name == "lds"; });
  if (plain.operands.size() < (decode == decodeBuffer ? 4 : 3))
    plain.operands.emplace(plain.operands.begin());
  loadToLds(wave, plain, decode(wave, plain, Action::Load).place, transfer);
}

/// With `tfe`, a buffer load has one more register, to which it writes only a failure.
void loadWithStatus(Wave& wave, const Instruction& instruction, const Transfer& transfer) {
  expectOperands(wave, instruction, 4);
  Instruction plain = instruction;
  std::erase_if(plain.modifiers, [](const Modifier& modifier) { return modifier.name == "tfe"; });
  Register& data = plain.operands[0].reg;
  const Register status{data.file, data.index + --data.count};
  const Term failure = statusOf(wave.effects(), bufferOperands(wave, plain));
  loadInto(wave, decodeBuffer(wave, plain, Action::Load).place, transfer, plain.operands[0]);
  wave.write(status, failure | wave.read(status));
}

/// gfx942 has mnemonics for these, where earlier processors have the modifier `lds`.
void addLoadsToLds(InstructionTable& table, const std::string& prefix, Decoder decode, unsigned mostBytes) {
  for (const Transfer& transfer : loadTransfers()) {
    const auto load = [&transfer, decode](Wave& wave, const Instruction& instruction) {
      loadStraightToLds(wave, instruction, transfer, decode);
    };
    if (transfer.half == RegisterHalf::Whole && transfer.bytes != 8 && transfer.bytes <= mostBytes)
      table.add(prefix + "_load_lds_" + transfer.name, load)
          .needs(transfer.bytes > 4 ? TargetFeature("gfx950-insts") : TargetFeature("gfx940-insts"));
  }
}

void addTransposingLoads(InstructionTable& table) {
  for (const Transposition& transposition : transpositions()) {
    const auto load = [&transposition](Wave& wave, const Instruction& instruction) {
      const Decoded decoded = decodeFlat<globalPlace, true>(wave, instruction, Action::Load);
      loadTransposed(wave, std::get<Access>(decoded.place), transposition, *decoded.destination);
    };
    if (!transposition.fromLds)
      table.add(transposition.mnemonic, load).since(gfx12);
  }
}

void addTransfers(InstructionTable& table, const std::string& prefix, Generation first, Decoder decode) {
  for (const Transfer& transfer : loadTransfers())
    table
        .add(prefix + "_load_" + transfer.name,
             [&transfer, decode](Wave& wave, const Instruction& instruction) {
               if (instruction.modifier("lds") && !instruction.mnemonic.starts_with("flat"))
                 return loadStraightToLds(wave, instruction, transfer, decode);
               if (instruction.modifier("tfe") && decode == decodeBuffer)
                 return loadWithStatus(wave, instruction, transfer);
               const Decoded decoded = decode(wave, instruction, Action::Load);
               loadInto(wave, decoded.place, transfer, *decoded.destination);
             })
        .since(transfer.half == RegisterHalf::Whole ? first : gfx9)
        .renamed(gfx11, prefix + "_load_" + transfer.gfx11Name);
  for (const Transfer& transfer : storeTransfers())
    table
        .add(prefix + "_store_" + transfer.name,
             [&transfer, decode](Wave& wave, const Instruction& instruction) {
               const Decoded decoded = decode(wave, instruction, Action::Store);
               storeFrom(wave, decoded.place, transfer, *decoded.data);
             })
        .since(transfer.half == RegisterHalf::Whole ? first : gfx9)
        .renamed(gfx11, prefix + "_store_" + transfer.gfx11Name);
}

void addAtomics(InstructionTable& table, const std::string& prefix, Generation first, Decoder decode) {
  for (const Atomic& atomic : atomics()) {
    const auto meaning = [&atomic, decode](Wave& wave, const Instruction& instruction) {
      const Decoded decoded = decode(wave, instruction, Action::Atomic);
      Term old = applyAtomic(wave, decoded.place, atomic, wave.read(wave.registerOf(*decoded.data)));
      if (decoded.destination) {
        Register reg = wave.registerOf(*decoded.destination);
        reg.count = std::min(reg.count, atomic.bytes / 4);
        wave.write(reg, old);
      }
    };
    Definition& definition = table.add(prefix + "_atomic_" + atomic.names.front(), meaning).since(first);
    for (size_t i = 1; i < atomic.names.size(); ++i)
      definition.also(prefix + "_atomic_" + atomic.names[i]).since(std::max(first, gfx9));
  }
}

} // namespace

Term perLaneOffset(const Wave& wave, Term waveOffset) {
  const unsigned shift = wave.graph().waveSize() == 64 ? 6 : 5;
  // Stack slots keep the form "stack pointer plus a constant", by which loads are matched with stores.
  Term stack = wave.launch().stackPointer;
  Term distance = waveOffset - shl(stack, shift);
  if (distance.isConstant() && distance.value().ult(1U << 30))
    return stack + lshr(distance, shift);
  return lshr(waveOffset, shift);
}

BufferAccess bufferOperands(const Wave& wave, const Instruction& instruction) {
  const Operand& address = instruction.operands[1];
  BufferAccess access{.generation = unsigned(wave.generation()),
                      .descriptor = wave.read(instruction.operands[2], OperandType::B128),
                      .offset = wave.graph().constant(32, numberOf(wave, instruction, "offset")),
                      .scalarOffset = wave.read(instruction.operands[3]),
                      .guard = wave.guard() & wave.active()};
  const bool indexed = instruction.modifier("idxen");
  const bool hasOffset = instruction.modifier("offen");
  if (!indexed && !hasOffset) {
    if (!isOff(address) && !instruction.modifier("addr64"))
      wave.malformed("an address register needs offen, idxen or addr64");
    return access;
  }
  Term words = wave.read(address, indexed && hasOffset ? OperandType::B64 : OperandType::B32);
  if (indexed)
    access.index = trunc(words, 32);
  if (hasOffset)
    access.offset = extract(words, words.width() - 32, 32) + access.offset;
  return access;
}

void addVectorMemoryInstructions(InstructionTable& table) {
  table.beginFamily("Buffer memory");
  addTransfers(table, "buffer", gfx6, decodeBuffer);
  addAtomics(table, "buffer", gfx6, decodeBuffer);
  table.beginFamily("Flat, global and scratch memory");
  addTransfers(table, "flat", gfx6, decodeFlat<flatPlace, false>);
  addAtomics(table, "flat", gfx6, decodeFlat<flatPlace, false>);
  addTransfers(table, "global", gfx9, decodeFlat<globalPlace, true>);
  addAtomics(table, "global", gfx9, decodeFlat<globalPlace, true>);
  addTransfers(table, "scratch", gfx9, decodeFlat<scratchPlace, true>);
  addLoadsToLds(table, "global", decodeFlat<globalPlace, true>, 16);
  addLoadsToLds(table, "scratch", decodeFlat<scratchPlace, true>, 4);
  addTransposingLoads(table);
}

} // namespace wavecheck
