#include "semantics/isa/tile_loads.h"

#include "semantics/isa/description.h"
#include "support/errors.h"

namespace wavecheck {
namespace {

/// The slots of one load.
enum Slot : uint8_t {
  Age,   ///< How many operations vmcnt has counted since, or `arrived`.
  Start, ///< In LDS.
  Lanes,
  Size, ///< The bytes that a lane writes: a constant.
  SlotsPerLoad
};
constexpr int64_t arrived = 0xff;
/// A loop may fetch several tiles ahead with one instruction. The latest load has the first slots.
constexpr size_t loadsPerInstruction = 3;

Term startInLds(const Wave& wave, const Instruction& instruction) {
  return wave.m0() + numberOf(wave, instruction, "offset");
}

} // namespace

void loadToLds(Wave& wave, const Instruction& instruction, const MemoryPlace& place,
               const Transfer& transfer) {
  if (transfer.half != RegisterHalf::Whole || transfer.bytes == 8 || wave.generation() > gfx10 ||
      (transfer.bytes > 4 && !wave.target().has("gfx950-insts")))
    throw Unsupported("modifier lds on " + instruction.mnemonic);
  wave.effects().assume("lds-load-addresses");
  const Term loaded = loadFrom(wave, place, transfer.bytes);
  Access to = lanesAt(wave, Space::Local, ldsDestination(startInLds(wave, instruction), transfer.bytes));
  to.bytes = std::max(transfer.bytes, 4U);
  wave.effects().store(to, {(transfer.isSigned ? sext : zext)(loaded, 8 * to.bytes)});
}

void loadTransposed(Wave& wave, Access place, const Transposition& transposition,
                    const Operand& destination) {
  wave.effects().assume("transposed-layouts");
  wave.effects().faultIf(place.guard & ne(wave.exec(), -1), "a transposing load with some lanes off");
  place.guard = place.guard & transposition.reads(wave.graph());
  // The rule that makes ds_read_b96 want 16 bytes is no rule of these.
  place.bytes = transposition.bytes;
  requireArrived(wave, place);
  wave.write(destination, transposition.apply(wave.effects().load(place).bits));
}

LdsLoadsInFlight::LdsLoadsInFlight(const std::map<std::string, FunctionBlocks, std::less<>>& functions) {
  for (const auto& [name, function] : functions)
    for (size_t index = 0; index < function.code().instructions.size(); ++index)
      if (const Opcode& opcode = function.opcode(index);
          opcode.memory == MemoryClass::Load &&
          (opcode.has(Trait::ToLds) || function.instruction(index).modifier("lds")))
        loads_.insert(loads_.end(), loadsPerInstruction, &function.instruction(index));
}

void LdsLoadsInFlight::start(Wave& wave) const {
  Graph& graph = wave.graph();
  wave.state().resize(firstSlot);
  for (const Instruction* load : loads_)
    wave.state().insert(wave.state().end(),
                        {graph.constant(8, arrived), graph.constant(32, 0), wave.exec().like(0),
                         graph.constant(32, std::max(opcodeOf(load->mnemonic).bytes, 4U))});
}

void LdsLoadsInFlight::advance(Wave& wave, const Instruction& instruction) const {
  if (loads_.empty())
    return;
  const Description description = describeInstruction(instruction, wave.target());
  const uint8_t awaited = description.waits[size_t(Counter::Load)];
  // The wave stalls before the counter would overflow.
  const uint8_t limit = counterLimits(wave.generation())[size_t(Counter::Load)];
  for (size_t index = 0; index < loads_.size(); ++index) {
    Term* slots = &wave.state()[firstSlot + index * SlotsPerLoad];
    if (awaited != noWait)
      slots[Age] = ite(uge(slots[Age], awaited), arrived, slots[Age]);
    if (llvm::is_contained(description.counters, Counter::Load))
      slots[Age] = ite(uge(slots[Age], limit - 1), arrived, slots[Age] + 1);
  }
  if (const auto found = llvm::find(loads_, &instruction); found != loads_.end()) {
    Term* slots = &wave.state()[firstSlot + (found - loads_.begin()) * SlotsPerLoad];
    std::shift_right(slots, slots + loadsPerInstruction * SlotsPerLoad, SlotsPerLoad);
    slots[Age] = slots[Age].like(0);
    slots[Start] = startInLds(wave, instruction);
    slots[Lanes] = wave.exec();
  }
}

void requireArrived(const Wave& wave, const Access& access) {
  const State& state = wave.state();
  for (size_t first = LdsLoadsInFlight::firstSlot; access.space == Space::Local && first < state.size();
       first += SlotsPerLoad) {
    const Term* slots = &state[first];
    const Term isInFlight = ne(slots[Age], arrived);
    if (isInFlight.isZero())
      continue;
    const auto size = unsigned(slots[Size].value().getZExtValue());
    const auto awaits = [&](Term address) {
      const Term offset = address - slots[Start], lane = lshr(offset, llvm::Log2_32(ldsStride(size)));
      return bit(lshr(slots[Lanes], lane), 0) & ult(offset & (ldsStride(size) - 1), size);
    };
    Term meets = awaits(access.address + (access.bytes - 1));
    for (unsigned byte = 0; byte < access.bytes; byte += 4)
      meets = meets | awaits(access.address + byte);
    wave.effects().faultIf(access.guard & isInFlight & meets,
                           "LDS is used before a load straight to it has been waited for");
  }
}

} // namespace wavecheck
