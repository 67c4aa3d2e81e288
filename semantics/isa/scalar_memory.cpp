// Scalar loads.

#include "codegen/target/cdna5.h"
#include "semantics/isa/families.h"
#include "semantics/isa/memory.h"
#include "semantics/isa/symbols.h"
#include "support/errors.h"

namespace wavecheck {
namespace {

constexpr Transfer wideLoads[] = {{"dwordx8", "b256", "", 32}, {"dwordx16", "b512", "", 64}};

/// The offset in bytes, as 64 bits: a register's is unsigned, and a constant is signed.
Term offsetOf(const Wave& wave, const Instruction& instruction) {
  Term offset = wave.graph().constant(64, numberOf(wave, instruction, "offset"));
  if (instruction.operands.size() == 2)
    return offset;
  expectOperands(wave, instruction, 3);
  const Operand& operand = instruction.operands[2];
  if (operand.kind != Operand::Kind::Integer)
    return offset + scaledOffset(instruction, zext(wave.read(operand), 64));
  // GFX6 and GFX7 count a constant in words.
  return offset + int64_t(uint64_t(operand.integer) * (wave.generation() <= gfx7 ? 4 : 1));
}

Term isAligned(Term address, unsigned bytes) {
  return bytes == 1 ? address.graph().boolean(true) : eq(trunc(address, bytes == 2 ? 1 : 2), 0);
}

Term loadThroughPointer(Wave& wave, const Instruction& instruction, Term offset, unsigned bytes) {
  Term base = wave.read(instruction.operands[1], OperandType::B64);
  const bool hasDriverTable = wave.target().os != OperatingSystem::Hsa && !wave.launch().inheritsScratch;
  // The scratch descriptor is the table's first entry, or for a compute shader its second.
  if (hasDriverTable && isInDriverTable(base) && bytes <= 16 && (offset & ~int64_t{16}).isZero()) {
    wave.effects().assume("scratch-setup");
    if (const Term entry = wave.launch().scratchSetUp.tableEntry)
      wave.effects().unprovedIf(wave.guard() & ne(trunc(base, 32) + trunc(offset, 32), entry),
                                "the scratch descriptor is not loaded from its place in the driver's table");
    return trunc(scratchDescriptor(wave.graph()), 8 * bytes);
  }
  // Vega 7.2.1; RDNA 3 8.1.1. CDNA 5 allows it.
  if (!isCdna5(wave.target()))
    wave.effects().faultIf(wave.guard() & signBit(offset), "a scalar load whose offsets have a negative sum");
  Term address = base + offset;
  // The alignment counts only where this code is itself the reference.
  Term loaded = wave.effects()
                    .load({.address = address,
                           .bytes = bytes,
                           .guard = wave.guard(),
                           .alignment = std::min(bytes, 4U),
                           .ignoresApertures = true})
                    .bits;
  // The hardware drops the low bits of a misaligned address. No correct code relies on that.
  Term aligned = isAligned(address, bytes);
  // It drops them from each part, not from the sum. Before GFX11, the guides can be read either way.
  if (Term parts = isAligned(offset | numberOf(wave, instruction, "offset"), bytes); !parts.isOnes())
    aligned = wave.generation() >= gfx11
                  ? aligned & parts
                  : wave.graph().doubt("scalar-address-parts", aligned & parts, aligned);
  return aligned.isOnes() ? loaded : ite(aligned, loaded, wave.graph().junk(8 * bytes, Scope::Wave));
}

Term loadThroughDescriptor(Wave& wave, const Instruction& instruction, Term offset, unsigned bytes) {
  const bool isConstant = instruction.operands.back().kind == Operand::Kind::Integer;
  const Term constant = isConstant ? offset : offset.like(numberOf(wave, instruction, "offset"));
  wave.effects().faultIf(wave.guard() & signBit(constant), "a scalar buffer load with a negative offset");
  // The hardware drops the low bits of each part (RDNA 4 8.1.2). Before GFX11, it may be those of the sum.
  const Term sum = trunc(offset, 32), fixed = trunc(constant, 32);
  Term aligned = alignedForScalarLoad(sum, bytes);
  if (!isAligned(fixed, bytes).isOnes()) {
    const Term parts = alignedForScalarLoad(sum - fixed, bytes) + alignedForScalarLoad(fixed, bytes);
    aligned = wave.generation() >= gfx11 ? parts : wave.graph().doubt("scalar-address-parts", parts, aligned);
  }
  return loadFrom(wave,
                  BufferAccess{.generation = bufferGenerationOf(wave.target()),
                               .descriptor = wave.read(instruction.operands[1], OperandType::B128),
                               .offset = aligned,
                               .guard = wave.guard(),
                               .isScalar = true},
                  bytes);
}

void addLoad(InstructionTable& table, const std::string& prefix, const Transfer& transfer,
             Term (*load)(Wave&, const Instruction&, Term, unsigned)) {
  const auto meaning = [&transfer, load](Wave& wave, const Instruction& instruction) {
    allowMemoryModifiers(instruction, {"offset", load == loadThroughPointer ? "scale_offset" : ""});
    Term offset = offsetOf(wave, instruction);
    Term loaded = load(wave, instruction, offset, transfer.bytes);
    if (loaded.perLane())
      throw Unsupported("a scalar load of what a vector store may have written");
    const unsigned width = std::max(32U, loaded.width());
    wave.write(instruction.operands[0], transfer.isSigned ? sext(loaded, width) : zext(loaded, width));
  };
  if (transfer.bytes < 4 || transfer.bytes == 12)
    table.add(prefix + transfer.gfx11Name, meaning).since(gfx12);
  else
    table.add(prefix + transfer.name, meaning).renamed(gfx11, prefix + transfer.gfx11Name);
}

} // namespace

void addScalarMemoryInstructions(InstructionTable& table) {
  table.beginFamily("Scalar memory");
  for (const std::span<const Transfer> transfers : {loadTransfers(), std::span<const Transfer>(wideLoads)})
    for (const Transfer& transfer : transfers)
      if (transfer.half == RegisterHalf::Whole) {
        addLoad(table, "s_load_", transfer, loadThroughPointer);
        addLoad(table, "s_buffer_load_", transfer, loadThroughDescriptor);
      }
}

} // namespace wavecheck
