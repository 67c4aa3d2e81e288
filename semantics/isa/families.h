#pragma once

namespace wavecheck {

class InstructionTable;

// Each is defined in the file of its name, and called by instructionTable.
void addScalarAlu(InstructionTable& table);
void addModeRegister(InstructionTable& table);
void addComparisons(InstructionTable& table);
void addVectorInteger(InstructionTable& table);
void addVectorFloat(InstructionTable& table);
void addConversions(InstructionTable& table);
void addTranscendentals(InstructionTable& table);
void addPacked(InstructionTable& table);

} // namespace wavecheck
