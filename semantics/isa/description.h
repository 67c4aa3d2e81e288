#pragma once

#include "codegen/target/target.h"
#include "semantics/isa/counters.h"
#include "semantics/isa/opcode.h"

#include <llvm/ADT/SmallVector.h>

// Everything about an instruction but the values that it computes. It covers instructions whose values are
// not modelled too.
namespace wavecheck {

enum class OperandRole : uint8_t {
  Plain,
  Address,     ///< A vector or scalar address or offset, or an image's coordinates.
  Data,        ///< What a store, an atomic or an export sends.
  Descriptor,  ///< Of a buffer, an image or a sampler.
  LaneMask,    ///< A carry, a select's condition or a comparison's result.
  LaneSelect,  ///< Of v_readlane and v_writelane.
  Accumulator, ///< The result read as a source, or a matrix instruction's C.
  Kept,        ///< The result, read only because some of its lanes or bits may keep their value.
};

struct RegisterUse {
  static constexpr int8_t unnamed = -1;

  Register reg; ///< `half` is set where only one half is used, even if the assembly does not say so.
  OperandRole role = OperandRole::Plain;
  int8_t operand = unnamed;  ///< Its index in Instruction::operands.
  bool inSecondHalf = false; ///< Of a dual-issue pair.
};
using RegisterUses = llvm::SmallVector<RegisterUse, 6>;

enum class MemorySpace : uint8_t { None, Global, Flat, Scratch, Lds, Gds };

/// The opcode is that of the first half of a dual-issue pair. The registers are those of both.
struct Description : Opcode {
  /// With VCC, EXEC, M0 and FLAT_SCRATCH where no operand names them, and without `null`. Registers that M0
  /// picks (Trait::Indexed) and those that a callee uses are not listed.
  RegisterUses reads;
  RegisterUses writes; ///< A write may leave bits as they were, as 16-bit arithmetic does on some processors.
  bool readsScc = false;
  bool writesScc = false;
  bool readsMode = false;
  bool writesMode = false;

  bool isDpp = false;
  bool isSdwa = false;
  bool isVop3 = false; ///< VOP3 or VOP3P. With no suffix, as LLVM would mean it: the only encoding.
  bool isDual = false; ///< VOPD.
  /// It puts its result in part of a VGPR by dst_sel or op_sel, or as v_fma_mixhi_f16 does.
  bool shiftsResult = false;
  bool readsLdsDirect = false; ///< It has the operand `lds_direct`.

  /// Buffers, images and scalar memory count as Global, though a descriptor may point into scratch.
  MemorySpace space = MemorySpace::None;
  bool returnsData = false; ///< A counted operation that writes registers when it completes.
  bool toLds = false;       ///< A load that writes LDS in place of registers.
  /// Those that it raises, among the counters that the processor has. A flat access raises two.
  llvm::SmallVector<Counter, 2> counters;
  Counts waits = noWaits; ///< What it waits for before it runs.

  bool readsFile(RegisterFile file) const;
  bool writesFile(RegisterFile file) const;
};

/// Throws Unsupported for an unknown mnemonic, or for operands that the instruction cannot have.
Description describeInstruction(const Instruction& instruction, const Target& target);

/// Whether two registers share a bit.
bool overlap(const Register& a, const Register& b);

} // namespace wavecheck
