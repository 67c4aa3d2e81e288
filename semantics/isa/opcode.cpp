// Each row is a list of glob patterns, and what holds of the mnemonics that match one of them.
// tests/isa/description_test.cpp holds the outcome against LLVM's own tables.

#include "semantics/isa/opcode.h"

#include "codegen/read/mnemonics.h"
#include "semantics/isa/table.h"
#include "support/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/GlobPattern.h>

#include <mutex>

namespace wavecheck {
namespace {

using llvm::StringRef;

class Patterns {
public:
  Patterns(const char* list) { // NOLINT(google-explicit-constructor): rows give them as strings.
    constexpr size_t mostAlternatives = 256;
    for (StringRef pattern : llvm::split(list, ' '))
      globs_.push_back(llvm::cantFail(llvm::GlobPattern::create(pattern, mostAlternatives)));
  }
  bool match(StringRef mnemonic) const {
    return llvm::any_of(globs_, [&](const llvm::GlobPattern& glob) { return glob.match(mnemonic); });
  }

private:
  std::vector<llvm::GlobPattern> globs_;
};

template <class Fact>
using Rows = std::vector<std::pair<Patterns, Fact>>;

template <class Fact>
Fact firstMatch(const Rows<Fact>& rows, StringRef mnemonic, Fact otherwise) {
  auto found = llvm::find_if(rows, [&](const auto& row) { return row.first.match(mnemonic); });
  return found == rows.end() ? otherwise : found->second;
}

ExecutionUnit unitOf(StringRef mnemonic) {
  using enum ExecutionUnit;
  static const Rows<ExecutionUnit> rows = {
      {"v_{mfma,smfmac,wmma,swmmac}_*x*", Matrix},
      {"v_{,s_}{rcp,rsq,sqrt,exp,log,sin,cos,tanh}_*", Transcendental},
      {"v_interp_*", Interpolation},
      {"v_*", Valu},
      {"s_{load,store,atomic,buffer,scratch,dcache,prefetch,atc_probe}* s_{memtime,memrealtime,gl1_inv} "
       "s_get_waveid_in_workgroup",
       Smem},
      {"{ds,lds}_{param,direct}_load", LdsDirect},
      {"ds_*", Lds},
      {"{buffer,tbuffer}_*", Buffer},
      {"{image,tensor}_*", Image},
      {"flat_*", Flat},
      {"{global,cluster}_*", Global},
      {"scratch_*", Scratch},
      {"exp export", Export},
  };
  return firstMatch(rows, mnemonic, Salu);
}

MemoryClass memoryClassOf(StringRef mnemonic) {
  using enum MemoryClass;
  static const Rows<MemoryClass> rows = {
      {"v_* s_wait* ds_{nop,swizzle*,permute*,bpermute*} image_get_*", None},
      {"s_{,buffer_}prefetch_* {flat,global}_prefetch_* s_atc_probe*", Prefetch},
      {"s_{dcache_*,gl1_inv} {buffer,global}_{inv*,wb*,gl?_inv}", Cache},
      {"*_atomic_* ds_*{rtn,src2}*", Atomic},
      {"*_store* ds_write*", Store},
      {"*_load* ds_read* image_*", Load},
      {"ds_*", Atomic},
  };
  return firstMatch(rows, mnemonic, None);
}

unsigned bytesOf(StringRef mnemonic) {
  static const Rows<unsigned> rows = {
      {"*_format_* image_* tensor_* *_block", 0},
      {"*_pk_add_*", 4},
      {"*_{dwordx16,b512}", 64},
      {"*_{dwordx8,b256}", 32},
      {"*_{dwordx4,b128}", 16},
      {"*_{dwordx3,b96}*", 12},
      {"*_{dwordx2,x2,[bfiu]64}*", 8},
      {"*{byte,_[biu]8}*", 1},
      {"*{short,_[biu]16}*", 2},
  };
  return firstMatch(rows, mnemonic, 4U);
}

Branching branchingByName(StringRef mnemonic) {
  using enum Branching;
  static const Rows<Branching> rows = {
      {"s_branch s_add_pc_i64", Jump},
      {"s_cbranch_scc?", IfScc},
      {"s_cbranch_vcc*", IfVcc},
      {"s_cbranch_exec*", IfExec},
      {"s_cbranch_cdbg* s_subvector_loop_*", IfOther},
      {"s_cbranch_* s_setvskip", Unfollowed},
      {"s_setpc_b64 s_set_pc_i64", SetPc},
      {"s_{swappc,call}_b64 s_{swap_pc,call}_i64", Call},
      {"s_endpgm* s_rfe_* s_code_end", EndProgram},
      {"s_trap", Trap},
  };
  return firstMatch(rows, mnemonic, None);
}

Rows<Traits> scalarRows() {
  using enum Trait;
  return {
      {"s_{cmp,bitcmp,set,rfe,cbranch,sleep,barrier,wait,wakeup,alloc,dcache,atc_probe,add_pc}* s_*prefetch*",
       {NoResult}},
      {"s_{addk,mulk,fmac,bitset?,subvector_loop}_*", {Accumulates}},
      {"s_cmov*", {KeepsPart}},
      {"s_{cbranch_scc,cselect,cmov,addc_,subb_,barrier_signal_isfirst}* s_{add,sub}_co_ci_u32", {ReadsScc}},
      {"s_{add,sub,addc,subb,addk,min,max}_{,co_,co_ci_}[iu]32 s_{and,or,xor,nand,nor,xnor,not}* "
       "s_{lshl,lshr,ashr,bfe,abs,cmp,bitcmp,wqm,bcnt,quadmask,alloc}*",
       {WritesScc}},
      {"s_cbranch_vcc*", {ReadsVcc}},
      {"s_cbranch_exec*", {ReadsExec}},
      {"s_*{save,wr}exec_* s_subvector_loop_* s_cbranch_{join,?_fork}", {ReadsExec, WritesExec}},
      {"s_cbranch_{scc0,vccz,execz}", {Negated}},
      {"s_mov{,k}_*", {Move}},
      {"s_add{,k}_{,co_}[iu]32", {Adds}},
      {"s_{movk,addk}_*", {ShortImmediate}},
      {"s_movrel*", {Indexed, ReadsM0}},
      {"s_set_gpr_idx_on", {Indexed}},
      {"s_set_gpr_idx_{on,idx,mode}", {ReadsM0, WritesM0}},
      {"s_set_gpr_idx_*", {SetsIndexing}},
      {"s_set_gpr_idx_{on,off} s_setvskip", {WritesMode}},
      {"s_setvskip", {SetsVskip}},
      {"s_{denorm,round}_mode", {SetsFloatMode, WritesMode}},
      {"s_denorm_mode", {SetsDenormalMode}},
      {"s_setreg*", {SetRegister}},
      {"s_getreg*", {GetRegister}},
      {"s_getpc_b64 s_get_pc_i64", {GetPc}},
      {"s_set_vgpr_msb", {SelectsBanks}},
      {"s_sext_i32_i16", {SignExtendsHalf}},
      {"s_rfe_*", {ReturnsFromTrap}},
      {"s_nop", {Nop}},
      {"s_wait*cnt s_wait_idle", {CounterWait}},
      {"s_waitcnt_depctr s_wait_alu", {DependencyWait}},
      {"s_wait_event", {EventWait}},
      {"s_delay_alu", {DelayHint}},
      {"s_clause", {Clause}},
      {"s_setprio*", {SetsPriority}},
      {"s_{,monitor_}sleep* s_sethalt", {Sleeps}},
      {"s_sethalt", {Halts}},
      {"s_barrier*", {Barrier}},
      {"s_barrier s_barrier_signal*", {BarrierSignal}},
      {"s_barrier s_barrier_wait", {BarrierWait}},
      {"s_barrier_{signal_isfirst,leave}", {WritesScc, AnswersLate}},
      {"s_barrier_init s_sendmsg s_sendmsghalt s_ttracedata", {ReadsM0}},
      {"s_sendmsg s_sendmsghalt", {ReadsExec}},
      {"s_sendmsg*", {Message, AnswersLate}},
      {"s_get_barrier_state", {AnswersLate}},
      {"s_ttracedata*", {TraceData}},
  };
}

Rows<Traits> vectorRows() {
  using enum Trait;
  return {
      {"[sv]_*{f16,f32,f64,fp8,bf8}* v_cvt_* v_mfma_* v_smfmac_*", {ReadsMode}},
      {"[sv]_*_f32", {Single}},
      {"v_*f64*", {Double}},
      {"v_fma{,c}_f64", {DoubleFma}},
      {"v_{lshl,lshr,ashr}rev_?64", {WideShift}},
      {"[sv]_{,dual_,pk_}{add,sub,subrev,mul,fma,fmac,fmaak,fmamk}_f?? v_div_fmas_*", {RoundsFloats}},
      {"v_cmp*", {Compare}},
      {"v_cmp{x,sx}_*", {WritesExec}},
      {"v_{add,sub,subrev}_co_u32 v_mad_{,co_}{u64_u32,i64_i32} v_div_scale_*", {CarryOut}},
      {"v_{addc,subb,subbrev}_* v_*_co_ci_u32", {CarryOut, CarryIn}},
      {"v_{add,sub,subrev}_[iu]32", {CarryOutBeforeGfx9}},
      {"v_{,dual_}cndmask_*", {Select}},
      {"v_div_fmas_*", {DivFmas, ReadsVcc}},
      {"v_{,dual_,pk_}{mac,fmac,dot?c,dot2acc}_* v_{cvt_pkaccum,smfmac,swmmac}_*", {Accumulates}},
      {"v_{writelane,permlane16,permlanex16,movreld,movrelsd}_* v_*_mix{lo,hi}_* v_cvt_sr_{f,b}* "
       "v_cvt_pk_{fp8,bf8}_f32 v_cvt_scalef32_{f16,sr_fp8,sr_bf8,sr_pk,pk_fp8,pk_bf8,pk_fp4}_*",
       {KeepsPart}},
      {"v_*swap*", {Swaps}},
      {"v_{,dual_}mov_*", {Move}},
      {"v_{movrel,swaprel}*", {Indexed, ReadsM0}},
      {"v_nop", {Nop}},
      {"v_{mfma,wmma}_ld_scale*", {NoResult}},
      {"v_readlane_b32", {ReadsLane}},
      {"v_readfirstlane_b32", {ReadsFirstLane}},
      {"v_writelane_b32", {WritesLane}},
      {"v_permlane*", {PermutesLanes}},
      {"v_{,dual_}dot*", {Dot}},
      {"v_cvt_{,scalef32_}sr_{fp8,bf8}_* v_cvt_scalef32_{,sr_}pk_fp4_*", {SelectsResultByte}},
      {"v_*_mixhi_*", {WritesHighHalf}},
      {"v_accvgpr_*", {AccumulatorMove}},
      {"v_{mfma,smfmac}_*x*", {Mfma}},
      {"v_{wmma,swmmac}_*x*", {Wmma}},
      {"v_{smfmac,swmmac}_*", {Sparse}},
      {"v_dual_*", {DualHalf}},
      {"v_interp_p2_f32", {SecondStep}},
      {"v_{dual,readfirstlane,swap,swaprel,permlane64,accvgpr_mov,pk_fmac,dot?c,dot2acc}_* "
       "v_{mad,fma}{ak,mk}_* "
       "v_{nop,clrexcp,pipeflush,illegal}",
       {NoVop3}},
  };
}

Rows<Traits> memoryRows() {
  using enum Trait;
  return {
      {"s_dcache_inv* s_gl1_inv {buffer,global}_*inv*", {Invalidates}},
      {"s_dcache_wb* buffer_wbl2 global_wb*", {WritesBack}},
      {"buffer_wbinvl1* buffer_gl0_inv", {FirstLevelCache}},
      {"*_gl1_inv", {ArrayCache}},
      {"buffer_{wb,inv}l2", {SecondLevelCache}},
      {"ds_nop", {Nop}},
      {"*_atomic_{f*,*_f16,*_bf16,*_f32,*_f64,*_flt}", {FloatAtomic}},
      {"*cmpswap* ds_cmpst*", {CompareSwap}},
      {"*_d16 *_d16_{[biu]8,b16,x,format_x} *_{store,write}_{b8,b16,byte,short}", {LowHalf}},
      {"*_d16_hi*", {HighHalf}},
      {"*_load_lds_*", {ToLds}},
      {"*_async_*", {Async}},
      {"tensor_*", {Tensor}},
      {"cluster_load_*", {ReadsM0}},
      {"*_{load,store}_block", {ReadsM0}},
      {"*_load_block", {KeepsPart}},
      {"{flat,scratch,s_scratch}_*", {ReadsFlatScratch}},
      {"image_{sample*,gather*,get_lod,msaa_load}", {Samples}},
      {"image_bvh*", {RayTracing}},
      {"image_bvh{8,_dual}_*", {RewritesRay}},
      {"ds_bvh_stack*", {RayStack}},
      {"ds_{gws_*,ordered_count,*_gs_reg_rtn}", {AlwaysGds}},
      {"ds_{gws_*,*_gs_reg_rtn,swizzle_b32,append,consume} *_addtid*", {NoAddress}},
      {"*_addtid*", {AddsThreadId}},
      {"ds_{*_addtid_b32,append,consume} {ds,lds}_{param,direct}_load", {ReadsM0}},
      {"ds_{*rtn*,*permute*,swizzle_b32,append,consume,ordered_count}", {AlwaysReturns}},
  };
}

Traits traitsOf(StringRef mnemonic) {
  static const Rows<Traits> tables[] = {scalarRows(), vectorRows(), memoryRows()};
  Traits traits;
  for (const Rows<Traits>& rows : tables)
    for (const auto& [patterns, more] : rows)
      if (patterns.match(mnemonic))
        traits.add(more);
  return traits;
}

/// From a name such as `v_mfma_f32_32x32x1_2b_f32`, in which `2b` counts blocks.
MatrixShape shapeOf(StringRef mnemonic) {
  MatrixShape shape;
  StringRef rest = mnemonic.drop_front(mnemonic.take_front(mnemonic.find('x')).rfind('_') + 1);
  for (unsigned* size : {&shape.m, &shape.n, &shape.k}) {
    rest.consume_front("x");
    rest.consumeInteger(10, *size);
  }
  rest.consume_front("_");
  shape.input = llvm::isDigit(rest.front()) ? rest.split('_').second : rest;
  return shape;
}

bool exists(StringRef mnemonic) {
  // LLVM uses the first only while it encodes a branch, and no guide has the others.
  static const Patterns foreign = "*_pad_s_nop tensor_{save,stop}";
  // Asking the table first spares most runs the time that LLVM's list takes to make.
  return instructionTable().hasMnemonic(mnemonic) ||
         (isPrintedMnemonic(mnemonic) && !foreign.match(mnemonic));
}

} // namespace

const Opcode* findOpcode(std::string_view mnemonic) {
  static llvm::StringMap<Opcode> known;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (auto found = known.find(mnemonic); found != known.end())
    return &found->second;
  if (!exists(mnemonic))
    return nullptr;
  auto& entry = *known.try_emplace(mnemonic).first;
  Opcode& opcode = entry.second;
  opcode = {unitOf(mnemonic), memoryClassOf(mnemonic), branchingByName(mnemonic), traitsOf(mnemonic)};
  if (opcode.unit == ExecutionUnit::Matrix)
    opcode.matrix = shapeOf(entry.first());
  if (opcode.memory != MemoryClass::None)
    opcode.bytes = bytesOf(mnemonic);
  return &opcode;
}

const Opcode& opcodeOf(std::string_view mnemonic) {
  if (const Opcode* opcode = findOpcode(mnemonic))
    return *opcode;
  throw Unsupported("instruction " + std::string(mnemonic));
}

bool hasTrait(const Instruction& instruction, Traits any) {
  const Opcode* opcode = findOpcode(instruction.mnemonic);
  return opcode && opcode->hasAny(any);
}

Branching branchingOf(const Instruction& instruction) {
  const Opcode* opcode = findOpcode(instruction.mnemonic);
  return opcode ? opcode->branching : Branching::None;
}

std::string_view stemOf(std::string_view mnemonic) {
  return mnemonic.substr(0, mnemonic.find('_', mnemonic.find('_') + 1));
}

std::string unpaired(std::string_view text) {
  StringRef rest = text;
  return rest.consume_front("v_dual_") ? "v_" + rest.str() : rest.str();
}

} // namespace wavecheck
