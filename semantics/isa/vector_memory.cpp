// Buffer, flat, global and scratch instructions.

#include "codegen/target/cdna5.h"
#include "semantics/isa/families.h"
#include "semantics/isa/memory.h"
#include "semantics/isa/tile_loads.h"
#include "semantics/state/fixed_function.h"
#include "semantics/state/flat_scratch.h"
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
  requireDescriptorSetUp(wave, access.guard, access.descriptor);
  wave.effects().faultIf(access.guard & ne(access.scalarOffset & (4 * wave.graph().waveSize() - 1), 0),
                         "a scalar offset that leads into another lane's scratch memory");
  return lanesAt(wave, Space::Private, perLaneOffset(wave, access.scalarOffset) + access.offset);
}

/// The model adds the parts of a private address in 32 bits, where older processors take each as unsigned.
void requireUnsignedPart(const Wave& wave, Term part) {
  wave.effects().unprovedIf(wave.guard() & wave.active() & signBit(part),
                            "a part of a scratch address may be negative");
}

void requireFlatScratch(const Wave& wave, Term lanes) {
  if (!wave.launch().inheritsScratch)
    return requireFlatScratchSetUp(wave, lanes);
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
  if (isCdna5(wave.target()))
    return access;
  Term addsLaneId = bit(access.descriptor, 119);
  if (addsLaneId.isOnes() && !access.index) {
    if (wave.generation() < gfx9 && instruction.modifier("offen") &&
        numberOf(wave, instruction, "offset") != 0)
      requireUnsignedPart(wave, wave.read(instruction.operands[1]));
    return scratchThroughBuffer(wave, access);
  }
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

/// The parts of an address of a flat, global or scratch instruction.
struct Addressing {
  const Instruction& instruction;
  const Operand& vector;
  const Operand* scalar; ///< Null if there is none, or it is `off`.
  int64_t offset;
};

/// Beside a scalar base, the lane's offset has a sign on gfx1250 alone (CDNA 5 guide, 10.2).
Term wideAddress(const Wave& wave, const Addressing& parts) {
  if (!parts.scalar)
    return wave.read(parts.vector, OperandType::B64) + parts.offset;
  const Term own = (isCdna5(wave.target()) ? sext : zext)(wave.read(parts.vector), 64);
  return wave.read(*parts.scalar, OperandType::B64) + scaledOffset(parts.instruction, own) + parts.offset;
}

/// gfx1250 picks the aperture by the whole address.
Access flatPlaceOnCdna5(const Wave& wave, Term address) {
  if (!mayBeInAperture(wave, address))
    return lanesAt(wave, Space::Flat, address);
  wave.effects().assume("flat-scratch-layout");
  return lanesAt(wave, Space::Flat, flat_scratch::inModel(wave.launch(), address));
}

MemoryPlace flatPlace(Wave& wave, const Addressing& parts) {
  if (isCdna5(wave.target()))
    return flatPlaceOnCdna5(wave, wideAddress(wave, parts));
  const Launch& launch = wave.launch();
  const int64_t offset = parts.offset;
  const Term base = wave.read(parts.vector, OperandType::B64);
  const Access access = lanesAt(wave, Space::Flat, base + offset);
  if (!mayBeInAperture(wave, base))
    return access;
  const Term high = extract(base, 32, 32);
  requireFlatScratch(wave, access.guard & eq(high, launch.privateAperture));
  if (const unsigned bytes = opcodeOf(parts.instruction.mnemonic).bytes;
      bytes > 4 && wave.target().has("lds-misaligned-bug") && !wave.target().has("cumode"))
    wave.effects().unprovedIf(access.guard & eq(high, launch.sharedAperture) &
                                  ne(trunc(access.address, llvm::Log2_32_Ceil(bytes)), 0),
                              "a wide flat access to LDS may be misaligned, which this processor gets wrong");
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

MemoryPlace globalPlace(Wave& wave, const Addressing& parts) {
  return lanesAt(wave, Space::Global, wideAddress(wave, parts));
}

void avoidScratchAddressFaults(const Wave& wave, const Addressing& parts) {
  const Target& target = wave.target();
  const Term lanes = wave.guard() & wave.active(), none = wave.graph().constant(32, 0);
  const Term own = isOff(parts.vector) ? none : wave.read(parts.vector);
  const Term shared = parts.scalar ? wave.read(*parts.scalar) : none;
  const bool addsRegisters = parts.scalar && !isOff(parts.vector);
  if (wave.generation() < gfx12 && (parts.offset > 0 || addsRegisters))
    requireUnsignedPart(wave, own | shared);
  if (wave.generation() == gfx11 && addsRegisters)
    wave.effects().unprovedIf(lanes & ugt((own & 3) + ((shared + parts.offset) & 3), 3),
                              "a scratch address may carry out of its low two bits, which GFX11 gets wrong");
  if (parts.offset < 0 && (target.has("negative-scratch-offset-bug") ||
                           (parts.offset % 4 != 0 && target.has("negative-unaligned-scratch-offset-bug"))))
    wave.effects().unprovedIf(lanes, "a negative scratch offset, which this processor gets wrong");
}

MemoryPlace scratchPlace(Wave& wave, const Addressing& parts) {
  avoidScratchAddressFaults(wave, parts);
  Term address = wave.graph().constant(32, parts.offset);
  if (!isOff(parts.vector))
    address = scaledOffset(parts.instruction, wave.read(parts.vector)) + address;
  if (parts.scalar)
    address = wave.read(*parts.scalar) + address;
  const Access access = lanesAt(wave, Space::Private, address);
  requireFlatScratch(wave, access.guard);
  return access;
}

/// `[destination,] address, [data,] [scalar address]`.
template <auto place, bool alwaysHasScalar>
Decoded decodeFlat(Wave& wave, const Instruction& instruction, Action action) {
  allowMemoryModifiers(instruction, {"offset", "scale_offset"});
  const bool returns = action == Action::Load || (action == Action::Atomic && returnsOldValue(instruction));
  const bool hasData = action != Action::Load;
  const size_t others = 1 + returns + hasData;
  const bool hasScalar = alwaysHasScalar || (instruction.operands.size() > others && isCdna5(wave.target()));
  expectOperands(wave, instruction, others + hasScalar);
  const Operand *address = &instruction.operands[returns], *last = &instruction.operands.back();
  return {place(wave, {instruction, *address, hasScalar && !isOff(*last) ? last : nullptr,
                       numberOf(wave, instruction, "offset")}),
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
    if (transposition.fromLds)
      continue;
    Definition& definition = table.add(transposition.mnemonic, load);
    if (transposition.run != 0)
      definition.needs("gfx1250-insts");
    else
      definition.since(gfx12).alsoOnCdna5(transposition.bytes == 16 ? "global_load_tr16_b128"
                                                                    : "global_load_tr8_b64");
  }
}

/// Its operands lie as those of a plain load or store do, with the address in LDS in place of the data.
Meaning copyAsynchronously(unsigned bytes, Action action) {
  return [=](Wave& wave, const Instruction& instruction) {
    wave.effects().assume("copies-awaited");
    const Decoded decoded = decodeFlat<globalPlace, true>(wave, instruction, action);
    const Term start = wave.read(action == Action::Load ? *decoded.destination : *decoded.data);
    const MemoryPlace lds = lanesAt(wave, Space::Local, start + numberOf(wave, instruction, "offset"));
    const bool loads = action == Action::Load;
    storeTo(wave, loads ? lds : decoded.place, loadFrom(wave, loads ? decoded.place : lds, bytes));
  };
}

/// Which other work-groups share a load, and whether it starts to watch its address, changes no value.
Meaning loadWithHint(const Transfer& transfer, Decoder decode) {
  return [&transfer, decode](Wave& wave, const Instruction& instruction) {
    wave.effects().assume("hints-unchecked");
    const Decoded decoded = decode(wave, instruction, Action::Load);
    loadInto(wave, decoded.place, transfer, *decoded.destination);
  };
}

void addCdna5Transfers(InstructionTable& table) {
  for (const Transfer& transfer : storeTransfers()) {
    if (transfer.half != RegisterHalf::Whole || transfer.bytes == 2 || transfer.bytes == 12)
      continue;
    const auto add = [&](const std::string& name, Meaning meaning) {
      table.add(name + transfer.gfx11Name, std::move(meaning)).needs("gfx1250-insts");
    };
    add("global_load_async_to_lds_", copyAsynchronously(transfer.bytes, Action::Load));
    add("cluster_load_async_to_lds_", copyAsynchronously(transfer.bytes, Action::Load));
    add("global_store_async_from_lds_", copyAsynchronously(transfer.bytes, Action::Store));
    if (transfer.bytes == 1)
      continue;
    add("cluster_load_", loadWithHint(transfer, decodeFlat<globalPlace, true>));
    add("global_load_monitor_", loadWithHint(transfer, decodeFlat<globalPlace, true>));
    add("flat_load_monitor_", loadWithHint(transfer, decodeFlat<flatPlace, false>));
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
  BufferAccess access{.generation = bufferGenerationOf(wave.target()),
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
  addCdna5Transfers(table);
}

} // namespace wavecheck
