#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

// What a mnemonic tells, whatever its operands and processor. description.h adds what those tell.
namespace wavecheck {

struct Instruction;

enum class ExecutionUnit : uint8_t {
  Salu, ///< With branches, waits and messages.
  Smem,
  Valu,
  Transcendental,
  Matrix,        ///< MFMA, SMFMAC, WMMA and SWMMAC.
  Interpolation, ///< v_interp_*.
  Buffer,        ///< Typed buffers too.
  Image,
  Flat,
  Global,
  Scratch,
  Lds,       ///< ds_*, on LDS or GDS.
  LdsDirect, ///< GFX11's parameter and direct loads.
  Export,
};

enum class MemoryClass : uint8_t {
  None, ///< Also for what only passes through a memory unit, such as ds_swizzle or s_memtime.
  Load,
  Store,
  Atomic,
  Cache, ///< See Trait::Invalidates and Trait::WritesBack.
  Prefetch,
};

/// Where control goes after an instruction.
enum class Branching : uint8_t {
  None,
  Jump,
  IfScc,
  IfVcc,   ///< If VCC is not zero.
  IfExec,  ///< If EXEC is not zero.
  IfOther, ///< On a debugger's flags, or in a subvector loop.
  SetPc,   ///< A return, a tail call or a long branch.
  Call,
  EndProgram,
  Trap,
  Unfollowed, ///< Forks, joins and s_setvskip, for which there is no control-flow graph.
};

enum class Trait : uint8_t {
  // Registers that no operand names. Description has them as plain reads and writes.
  ReadsScc,
  WritesScc,
  ReadsVcc,
  ReadsExec,
  WritesExec,
  ReadsM0,
  WritesM0,
  ReadsFlatScratch,
  ReadsMode,
  WritesMode,

  // The operands. Without any of these, the first is written and the rest are read.
  NoResult,
  Accumulates, ///< The result is also a source, as in v_fmac_f32 or s_addk_i32.
  KeepsPart,   ///< Some lanes or bits of the result may keep their value, as in v_writelane_b32.
  Swaps,       ///< Both operands are read and written.
  Compare,     ///< A vector comparison, whose result may be left unnamed.
  CarryOut,    ///< Its second operand is a lane mask that it writes, as in v_div_scale too.
  CarryOutBeforeGfx9,
  CarryIn,
  Select,  ///< v_cndmask.
  Indexed, ///< M0 picks a register: v_movrel*, s_movrel* and s_set_gpr_idx_on.

  // Scalar instructions, and a few vector ones of the same kind.
  Move,
  Adds,           ///< A plain 32-bit integer addition.
  ShortImmediate, ///< Its constant has 16 bits, and a sign.
  RoundsFloats,   ///< Float arithmetic whose result depends on how MODE rounds and treats denormals.
  Single,         ///< Its last source is an f32.
  Negated,        ///< A branch that is taken if its condition is false.
  GetPc,
  SignExtendsHalf,
  SetRegister,   ///< s_setreg*.
  GetRegister,   ///< s_getreg*.
  SetsFloatMode, ///< s_denorm_mode and s_round_mode.
  SetsDenormalMode,
  SetsIndexing, ///< s_set_gpr_idx_*.
  SetsVskip,
  ReturnsFromTrap,
  Nop,            ///< s_nop, v_nop and ds_nop.
  CounterWait,    ///< It only waits for the counters of counters.h.
  DependencyWait, ///< s_waitcnt_depctr, which is s_wait_alu.
  EventWait,
  DelayHint, ///< s_delay_alu.
  Clause,
  SetsPriority,
  Sleeps, ///< s_sleep* and s_sethalt.
  Halts,
  Barrier, ///< Any s_barrier*. s_barrier itself both signals and waits.
  BarrierSignal,
  BarrierWait,
  Message, ///< s_sendmsg*.
  TraceData,
  SelectsBanks, ///< s_set_vgpr_msb.
  AnswersLate,  ///< No memory instruction, yet counted like a scalar load.

  // Vector ALU instructions.
  ReadsLane, ///< v_readlane_b32.
  ReadsFirstLane,
  WritesLane,
  PermutesLanes, ///< v_permlane*.
  DivFmas,
  Dot,
  Double, ///< It computes on or converts f64.
  DoubleFma,
  WideShift,         ///< Of 64 bits, with the amount first.
  SelectsResultByte, ///< The last two bits of op_sel pick the byte that it writes.
  WritesHighHalf,    ///< v_*_mixhi_*.
  AccumulatorMove,   ///< v_accvgpr_*.
  Mfma,              ///< SMFMAC too.
  Wmma,              ///< SWMMAC too.
  Sparse,            ///< SMFMAC and SWMMAC.
  DualHalf,          ///< v_dual_*.
  SecondStep,        ///< v_interp_p2_f32.
  NoVop3,            ///< It has no 64-bit encoding, so LLVM prints no suffix.

  // Memory instructions.
  Invalidates,
  WritesBack,
  FirstLevelCache,  ///< The cache operation names the nearest vector cache: wbinvl1 or gl0_inv.
  ArrayCache,       ///< gl1_inv.
  SecondLevelCache, ///< wbl2 or invl2. With none of these three, modifiers give the scope.
  CompareSwap,
  FloatAtomic,
  LowHalf, ///< Its data is at most the low half of one register.
  HighHalf,
  ToLds,      ///< By its name. The `lds` modifier does the same: see Description::toLds.
  Samples,    ///< An image instruction that goes through the sampler.
  RayTracing, ///< image_bvh*.
  RewritesRay,
  RayStack, ///< ds_bvh_stack*.
  AlwaysGds,
  AlwaysReturns, ///< A ds_* instruction with a result, though it is no load.
  NoAddress,
  AddsThreadId, ///< *_addtid_*.
  Async,        ///< gfx1250's copies between memory and LDS, and the barrier that is kept in order with them.
  Tensor,       ///< tensor_*, which have the encoding of images and only scalar operands.
};

class Traits {
public:
  constexpr Traits() = default;
  constexpr Traits(std::initializer_list<Trait> traits) {
    for (Trait trait : traits)
      bits_ |= bitOf(trait);
  }
  constexpr bool has(Trait trait) const { return (bits_ & bitOf(trait)) != 0; }
  constexpr bool hasAny(Traits others) const { return (bits_ & others.bits_) != 0; }
  constexpr void add(Traits others) { bits_ |= others.bits_; }

private:
  static constexpr __uint128_t bitOf(Trait trait) { return __uint128_t(1) << unsigned(trait); }
  __uint128_t bits_ = 0;
};

/// Of a matrix instruction, which adds the product of an m by k and a k by n matrix to its accumulator.
struct MatrixShape {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
  std::string_view input; ///< The type that ends the mnemonic: `f32`, `xf32`, `f64`, `bf16_1k`, `fp8_bf8`...
};

struct Opcode {
  ExecutionUnit unit = ExecutionUnit::Salu;
  MemoryClass memory = MemoryClass::None;
  Branching branching = Branching::None;
  Traits traits;
  MatrixShape matrix;
  /// What a memory instruction reads or writes at one address. 0 if a format or a register decides that.
  unsigned bytes = 0;

  bool has(Trait trait) const { return traits.has(trait); }
  bool hasAny(Traits others) const { return traits.hasAny(others); }
  /// Every v_* instruction.
  bool isVectorAlu() const {
    return unit == ExecutionUnit::Valu || unit == ExecutionUnit::Transcendental ||
           unit == ExecutionUnit::Matrix || unit == ExecutionUnit::Interpolation;
  }
  bool hasFlatEncoding() const {
    return unit == ExecutionUnit::Flat || unit == ExecutionUnit::Global || unit == ExecutionUnit::Scratch;
  }
  bool isVectorMemory() const {
    return unit == ExecutionUnit::Buffer || unit == ExecutionUnit::Image || hasFlatEncoding();
  }
};

/// Null unless GFX6 to GFX12, or gfx1250, have the mnemonic. The result lasts as long as the program.
const Opcode* findOpcode(std::string_view mnemonic);
/// The same, but throws Unsupported.
const Opcode& opcodeOf(std::string_view mnemonic);

/// For code that only sorts or shows instructions: an unknown one has no trait and does not branch.
bool hasTrait(const Instruction& instruction, Traits any);
Branching branchingOf(const Instruction& instruction);

/// Turns the `v_dual_` that may begin a mnemonic or an instruction's text into `v_`.
std::string unpaired(std::string_view text);
/// A mnemonic's first two words, such as `buffer_load`. The rest mostly names a type.
std::string_view stemOf(std::string_view mnemonic);

} // namespace wavecheck
