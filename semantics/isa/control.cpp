// Instructions that change no register or memory, and the names of those that change the program counter.

#include "semantics/isa/families.h"
#include "semantics/isa/symbols.h"
#include "semantics/isa/table.h"
#include "semantics/state/fixed_function.h"
#include "support/errors.h"

#include <llvm/ADT/StringSwitch.h>

namespace wavecheck {
namespace {

void nothing(Wave& /*wave*/, const Instruction& /*instruction*/) {}

/// It changes timing or tells a profiler something, which the source may have asked for or not.
void unchecked(Wave& wave, const Instruction& /*instruction*/) { wave.effects().assume("hints-unchecked"); }

void addWithoutEffect(InstructionTable& table, Generation first, Generation last,
                      std::initializer_list<const char*> mnemonics) {
  for (const char* mnemonic : mnemonics)
    table.add(mnemonic, nothing).only(first, last);
}

/// The number of a message of the geometry pipeline, from its kind, operation and stream.
uint32_t geometryMessage(llvm::ArrayRef<std::string> fields) {
  const auto field = [&](size_t index) {
    return index < fields.size() ? llvm::StringRef(fields[index]) : "0";
  };
  const int kind = llvm::StringSwitch<int>(field(0))
                       .Case("MSG_GS", 2)
                       .Case("MSG_GS_DONE", 3)
                       .Case("MSG_GS_ALLOC_REQ", 9)
                       .Default(-1);
  const int operation = llvm::StringSwitch<int>(field(1))
                            .Cases({"0", "GS_OP_NOP"}, 0)
                            .Case("GS_OP_CUT", 1)
                            .Case("GS_OP_EMIT", 2)
                            .Case("GS_OP_EMIT_CUT", 3)
                            .Default(-1);
  uint32_t stream = 0;
  if (kind < 0 || operation < 0 || field(2).getAsInteger(0, stream))
    throw Unsupported("instruction s_sendmsg");
  return kind | operation << 4 | stream << 8;
}

void sendMessage(Wave& wave, const Instruction& instruction) {
  expectOperands(wave, instruction, 1);
  const std::vector<std::string>& fields = instruction.operands[0].arguments;
  // This one only frees the VGPRs just before the program ends.
  if (!fields.empty() && fields[0] == "MSG_DEALLOC_VGPRS")
    return;
  wave.effects().assume("messages-by-lane");
  UnitRequest(wave.effects(), wave.guard() & wave.active() & wave.launch().active(), "message")
      .with(geometryMessage(fields))
      .madeOnce(Rigour::Volatile)
      .write(0, wave.m0());
}

void getProgramCounter(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {});
  expectOperands(wave, instruction, 1);
  wave.write(instruction.operands[0], driverTablePointer(wave.graph()));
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
  table.add("s_getpc_b64", getProgramCounter);

  // Wait counters are checked on their own. Timing and caches are outside the model.
  table.beginFamily("Waits, hints and caches");
  addWithoutEffect(table, gfx6, gfx12, {"s_nop", "v_nop", "s_waitcnt", "s_icache_inv", "s_dcache_inv"});
  for (const char* mnemonic : {"s_sleep", "s_setprio", "s_incperflevel", "s_decperflevel", "s_ttracedata"})
    table.add(mnemonic, unchecked);
  table.add("s_ttracedata_imm", unchecked).since(gfx10);
  table.add("s_sleep_var", unchecked).since(gfx12);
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
  table.add("s_sendmsg", sendMessage);
}

} // namespace wavecheck
