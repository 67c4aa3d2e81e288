#pragma once

#include "codegen/read/assembly.h"
#include "semantics/state/launch.h"

/// Addresses that the linker or loader fills in.
///
/// Code is position-independent, so any program counter gives the same sums. s_getpc gives 0 where a
/// pc-relative relocation follows it, and the function's reader makes that relocation's addend relative to
/// it.
namespace wavecheck {

/// The 32 bits that a relocation stands for. Throws Unsupported.
Term relocatedValue(const Launch& launch, const Operand& operand);

bool isPcRelative(const Operand& operand);

/// An address in the driver's table, from which a shader loads its scratch descriptor. Mesa passes one. PAL's
/// has the program counter's high word, so this is also what s_getpc gives where no relocation follows it.
Term driverTablePointer(Graph& graph);
bool isInDriverTable(Term address);

} // namespace wavecheck
