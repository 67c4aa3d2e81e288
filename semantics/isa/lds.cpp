// DS instructions that reach LDS, and the integer atomics of GDS.

#include "semantics/isa/families.h"
#include "semantics/isa/memory.h"
#include "semantics/isa/tile_loads.h"
#include "semantics/state/fixed_function.h"
#include "support/errors.h"

namespace wavecheck {
namespace {

Access ldsPlace(const Wave& wave, const Operand& base, int64_t offset) {
  const Access access = lanesAt(wave, Space::Local, wave.read(base) + offset);
  if (wave.generation() == gfx6 && offset != 0 && !wave.target().has("unsafe-ds-offset-folding"))
    wave.effects().unprovedIf(access.guard & signBit(wave.read(base)),
                              "an LDS offset may be added to a negative address, which GFX6 gets wrong");
  return access;
}

/// The place of an instruction with one address, which is operand `index` of `count`.
Access singlePlace(const Wave& wave, const Instruction& instruction, size_t index, size_t count) {
  allowModifiers(instruction, {"offset"});
  expectOperands(wave, instruction, count);
  return ldsPlace(wave, instruction.operands[index], numberOf(wave, instruction, "offset"));
}

std::array<Access, 2> pairOfPlaces(const Wave& wave, const Instruction& instruction, const Operand& base,
                                   unsigned unit) {
  allowModifiers(instruction, {"offset0", "offset1"});
  const int64_t first = numberOf(wave, instruction, "offset0");
  const int64_t second = numberOf(wave, instruction, "offset1");
  // These guides' prose then makes only the first access, and their pseudo-code both.
  if (first == second && wave.generation() <= gfx10)
    throw Unsupported("equal offsets in " + instruction.mnemonic);
  return {ldsPlace(wave, base, unit * first), ldsPlace(wave, base, unit * second)};
}

void addPairs(InstructionTable& table, const Transfer& transfer, unsigned stride) {
  const unsigned unit = transfer.bytes * stride;
  const std::string ending = (stride == 1 ? "_" : "st64_") + std::string(transfer.ldsName);
  const std::string gfx11Ending =
      (stride == 1 ? "_2addr_" : "_2addr_stride64_") + std::string(transfer.ldsName);
  const auto read = [&transfer, unit](Wave& wave, const Instruction& instruction) {
    expectOperands(wave, instruction, 2);
    const auto [first, second] = pairOfPlaces(wave, instruction, instruction.operands[1], unit);
    Term low = loadFrom(wave, first, transfer.bytes);
    wave.write(instruction.operands[0], concat(loadFrom(wave, second, transfer.bytes), low));
  };
  const auto write = [&transfer, unit](Wave& wave, const Instruction& instruction) {
    expectOperands(wave, instruction, 3);
    const auto [first, second] = pairOfPlaces(wave, instruction, instruction.operands[0], unit);
    storeFrom(wave, first, transfer, instruction.operands[1]);
    storeFrom(wave, second, transfer, instruction.operands[2]);
  };
  table.add("ds_read2" + ending, read).renamed(gfx11, "ds_load" + gfx11Ending);
  table.add("ds_write2" + ending, write).renamed(gfx11, "ds_store" + gfx11Ending);
}

void addTransfers(InstructionTable& table) {
  for (const Transfer& transfer : loadTransfers()) {
    const auto read = [&transfer](Wave& wave, const Instruction& instruction) {
      const Access place = singlePlace(wave, instruction, 1, 2);
      loadInto(wave, place, transfer, instruction.operands[0]);
    };
    const std::string name = transfer.ldsName;
    table.add("ds_read_" + name, read).renamed(gfx11, "ds_load_" + name);
  }
  for (const Transfer& transfer : storeTransfers()) {
    const auto write = [&transfer](Wave& wave, const Instruction& instruction) {
      const Access place = singlePlace(wave, instruction, 0, 2);
      storeFrom(wave, place, transfer, instruction.operands[1]);
    };
    const std::string name = transfer.ldsName;
    table.add("ds_write_" + name, write).renamed(gfx11, "ds_store_" + name);
    if (transfer.bytes == 4 || transfer.bytes == 8)
      for (const unsigned stride : {1, 64})
        addPairs(table, transfer, stride);
  }
}

/// M0 has the base of the wave's part of GDS in its high half, and the size in its low half (RDNA 3 12.6).
Access gdsPlace(const Wave& wave, const Instruction& instruction, size_t index, size_t count) {
  allowModifiers(instruction, {"offset", "gds"});
  expectOperands(wave, instruction, count);
  if (instruction.mnemonic.find('f') != std::string::npos)
    throw Unsupported("float atomic on GDS");
  const Term offset = wave.read(instruction.operands[index]) + numberOf(wave, instruction, "offset");
  const Access access = lanesAt(wave, Space::Global, gdsAddress(lshr(wave.m0(), 16) + offset));
  wave.effects().faultIf(access.guard & uge(offset, wave.m0() & 0xffff),
                         "an access beyond the size of GDS in M0");
  if (wave.generation() >= gfx11)
    wave.effects().unmodelledIf(access.guard & ne(wave.exec() & (wave.exec() - 1), 0),
                                "an access to GDS by several lanes, of which GFX11 serves one");
  return access;
}

/// `[destination,] address, data [, second data]`.
void applyLdsAtomic(Wave& wave, const Instruction& instruction, const Atomic& atomic, bool returns) {
  const Access place = (instruction.modifier("gds") ? gdsPlace : singlePlace)(wave, instruction, returns,
                                                                              2 + returns + atomic.compares);
  Term data = wave.read(wave.registerOf(instruction.operands[1 + returns]));
  if (atomic.compares) {
    // GFX11 swapped the two, and renamed the instruction from cmpst to cmpstore.
    Term second = wave.read(wave.registerOf(instruction.operands.back()));
    data = instruction.mnemonic.starts_with("ds_cmpstore") ? concat(second, data) : concat(data, second);
  }
  Term old = applyAtomic(wave, place, atomic, data);
  if (returns)
    wave.write(instruction.operands[0], old);
}

void addAtomic(InstructionTable& table, const Atomic& atomic, bool returns) {
  const auto spell = [&](std::string name) {
    return "ds_" + (returns ? name.insert(name.rfind('_'), "_rtn") : name);
  };
  Definition& definition = table.add(spell(atomic.ldsNames.front()),
                                     [&atomic, returns](Wave& wave, const Instruction& instruction) {
                                       applyLdsAtomic(wave, instruction, atomic, returns);
                                     });
  if (atomic.ldsNames.size() > 1)
    definition.renamed(atomic.ldsNames[1].find("_num") == std::string::npos ? gfx11 : gfx12,
                       spell(atomic.ldsNames[1]));
}

/// The first active lane moves a counter by the number of active lanes, and all get its old value.
template <int direction>
void countLanes(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {"offset"});
  expectOperands(wave, instruction, 1);
  wave.effects().assume("append-adds-m0");
  const Term exec = wave.exec(), count = zext(popcount(exec), 32);
  Access counter = lanesAt(wave, Space::Local, wave.m0() + numberOf(wave, instruction, "offset"));
  counter.guard = counter.guard & eq(laneId(wave.graph()), zext(trailingZeros(exec), 32));
  counter.bytes = counter.neededAlignment = 4;
  requireArrived(wave, counter);
  const Term old = wave.effects().atomic(counter, [&](Term now) { return now + count * direction; });
  wave.write(instruction.operands[0], readFirstLane(old, exec));
}

} // namespace

void addLdsInstructions(InstructionTable& table) {
  table.beginFamily("LDS");
  table.add("ds_append", countLanes<1>);
  table.add("ds_consume", countLanes<-1>);
  addTransfers(table);
  for (const Transposition& transposition : transpositions()) {
    const auto read = [&transposition](Wave& wave, const Instruction& instruction) {
      const Access place = singlePlace(wave, instruction, 1, 2);
      loadTransposed(wave, place, transposition, instruction.operands[0]);
    };
    if (transposition.fromLds)
      table.add(transposition.mnemonic, read)
          .needs(transposition.run != 0 ? TargetFeature("gfx1250-insts") : TargetFeature("gfx950-insts"));
  }
  for (const Atomic& atomic : atomics()) {
    addAtomic(table, atomic, true);
    if (!atomic.ldsNames.front().starts_with("wrxchg"))
      addAtomic(table, atomic, false);
  }
}

} // namespace wavecheck
