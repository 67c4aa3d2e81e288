#pragma once

namespace wavecheck {

class InstructionTable;

// Each is defined in the file of its name, and called by instructionTable.

} // namespace wavecheck
