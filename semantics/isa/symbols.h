#pragma once

#include "codegen/read/assembly.h"
#include "semantics/state/launch.h"

/// Addresses that the linker or loader fills in.
///
/// Code is position-independent, so any program counter gives the same sums. In the usual sequence, s_getpc
/// therefore gives 0, and FunctionBlocks makes the relocations' addends relative to it. In any other, the
/// program counter is an input, whose name is then each relocation's `base`.
namespace wavecheck {

/// The 32 bits that a relocation stands for. Throws Unsupported.
Term relocatedValue(const Launch& launch, const Operand& operand);

/// The name of a Word that stands for what s_getpc reads. Its argument names the input.
constexpr std::string_view programCounterWord = "program counter";
/// An address of 48 bits, with its sign extended.
Term programCounter(Graph& graph, std::string_view name);

bool isPcRelative(const Operand& operand);

/// An address in the driver's table, from which a shader loads its scratch descriptor. Mesa passes one. PAL's
/// has the program counter's high word, so this is also what s_getpc gives where no relocation follows it.
Term driverTablePointer(Graph& graph);
bool isInDriverTable(Term address);

} // namespace wavecheck
