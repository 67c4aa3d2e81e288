// Instructions that change no register or memory, and the names of those that change the program counter.

#include "semantics/isa/counters.h"
#include "semantics/isa/families.h"
#include "semantics/isa/opcode.h"
#include "semantics/isa/symbols.h"
#include "semantics/isa/table.h"
#include "semantics/state/wave_inputs.h"
#include "support/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

/// It changes timing or tells a profiler something, which the source may have asked for or not.
void unchecked(Wave& wave, const Instruction& /*instruction*/) { wave.effects().assume("hints-unchecked"); }

std::string withoutRegisters(const Instruction& instruction) {
  std::string text = instruction.mnemonic;
  for (const Operand& operand : instruction.operands)
    if (operand.kind != Operand::Kind::Register)
      text += " " + operand.name + llvm::join(operand.arguments, ",") + ":" + std::to_string(operand.integer);
  for (const Modifier& modifier : instruction.modifiers)
    text += " " + modifier.name + ":" + modifier.text;
  return text;
}

void waitOrKeepCache(Wave& wave, const Instruction& instruction) {
  if (!wave.launch().comparesCommands || hasTrait(instruction, {Trait::Clause, Trait::DelayHint}))
    return;
  const Term lanes = wave.guard() & wave.active();
  if (!hasTrait(instruction, {Trait::CounterWait}))
    return wave.effects().command({WaveCommand::Kind::Cache, lanes, withoutRegisters(instruction)});
  for (const auto [counter, count] : llvm::enumerate(waitsOf(instruction, wave.generation())))
    if (count != noWait)
      wave.effects().command({WaveCommand::Kind::Wait, lanes, nameOf(Counter(counter), wave.generation()),
                              wave.graph().constant(8, count)});
}

void hint(Wave& wave, const Instruction& instruction) {
  // The compiler sets priorities of its own around this processor's exports.
  if (!wave.launch().comparesCommands ||
      (hasTrait(instruction, {Trait::SetsPriority}) && wave.target().has("required-export-priority")))
    return unchecked(wave, instruction);
  Term operand = wave.m0();
  if (!instruction.operands.empty()) {
    const Operand& given = instruction.operands[0];
    operand = given.kind == Operand::Kind::Integer ? operand.like(given.integer & 0xffff) : wave.read(given);
  }
  wave.effects().unprovedIf(wave.guard() & eq(wave.exec() & wave.launch().exec, 0),
                            "a sleep, a priority or trace data with no lane on");
  wave.effects().command(
      {WaveCommand::Kind::Hint, wave.guard() & wave.active(), instruction.mnemonic, operand});
}

void addWithoutEffect(InstructionTable& table, Generation first, Generation last,
                      std::initializer_list<const char*> mnemonics) {
  for (const char* mnemonic : mnemonics)
    table.add(mnemonic, waitOrKeepCache).only(first, last);
}

void getProgramCounter(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {});
  expectOperands(wave, instruction, 1);
  const auto page = wave.launch().symbols.find(codeAddressSymbol);
  if (page == wave.launch().symbols.end())
    return wave.write(instruction.operands[0], driverTablePointer(wave.graph()));
  const Term address = concat(page->second, wave.graph().junk(32, Scope::Wave));
  wave.write(instruction.operands[0], wave.generation() >= gfx12 ? zext(address, 64) : sext(address, 64));
}

/// The walker gives these their meaning. A straight line of code cannot hold them.
void transferControl(Wave& /*wave*/, const Instruction& instruction) {
  throw Unsupported("instruction " + instruction.mnemonic);
}

} // namespace

void addControlInstructions(InstructionTable& table) {
  table.beginFamily("Control flow");
  for (const char* mnemonic :
       {"s_branch", "s_cbranch_scc1", "s_cbranch_scc0", "s_cbranch_vccnz", "s_cbranch_vccz",
        "s_cbranch_execnz", "s_cbranch_execz", "s_setpc_b64", "s_swappc_b64", "s_endpgm", "s_trap"})
    table.add(mnemonic, transferControl);
  for (const char* mnemonic : {"s_set_pc_i64", "s_swap_pc_i64", "s_add_pc_i64"})
    table.add(mnemonic, transferControl).needs("gfx1250-insts");
  table.add("s_getpc_b64", getProgramCounter).alsoOnCdna5("s_get_pc_i64");

  // Wait counters are checked on their own. Timing and caches are outside the model.
  table.beginFamily("Waits, hints and caches");
  addWithoutEffect(table, gfx6, gfx12, {"s_nop", "v_nop", "s_waitcnt", "s_icache_inv", "s_dcache_inv"});
  for (const char* mnemonic : {"s_sleep", "s_setprio", "s_incperflevel", "s_decperflevel", "s_ttracedata"})
    table.add(mnemonic, hint);
  table.add("s_ttracedata_imm", hint).since(gfx10);
  table.add("s_sleep_var", hint).since(gfx12);
  addWithoutEffect(
      table, gfx6, gfx9,
      {"buffer_wbinvl1", "buffer_wbinvl1_sc", "buffer_wbinvl1_vol", "s_dcache_inv_vol", "s_dcache_wb_vol"});
  addWithoutEffect(table, gfx8, gfx10, {"s_dcache_wb"});
  addWithoutEffect(table, gfx9, gfx9, {"buffer_wbl2", "buffer_invl2", "buffer_inv"});
  addWithoutEffect(table, gfx10, gfx11,
                   {"s_waitcnt_vscnt", "s_waitcnt_vmcnt", "s_waitcnt_expcnt", "s_waitcnt_lgkmcnt",
                    "buffer_gl0_inv", "buffer_gl1_inv", "s_gl1_inv", "s_inst_prefetch",
                    "s_set_inst_prefetch_distance"});
  addWithoutEffect(table, gfx10, gfx12, {"s_clause", "s_waitcnt_depctr", "s_wait_idle", "s_version"});
  addWithoutEffect(table, gfx11, gfx12, {"s_delay_alu", "s_wait_event"});
  addWithoutEffect(table, gfx12, gfx12,
                   {"s_wait_alu", "s_wait_loadcnt", "s_wait_storecnt", "s_wait_samplecnt", "s_wait_bvhcnt",
                    "s_wait_expcnt", "s_wait_dscnt", "s_wait_kmcnt", "s_wait_loadcnt_dscnt",
                    "s_wait_storecnt_dscnt", "global_inv", "global_wb", "global_wbinv", "s_prefetch_data",
                    "s_prefetch_inst", "s_buffer_prefetch_data"});
  for (const char* mnemonic : {"s_wait_xcnt", "s_wait_asynccnt", "s_wait_tensorcnt"})
    table.add(mnemonic, waitOrKeepCache).needs("gfx1250-insts");
  for (const char* mnemonic : {"s_monitor_sleep", "s_setprio_inc_wg"})
    table.add(mnemonic, hint).needs("gfx1250-insts");
  for (const char* mnemonic : {"global_prefetch_b8", "flat_prefetch_b8"})
    table.add(mnemonic, unchecked).needs("gfx1250-insts");
}

} // namespace wavecheck
