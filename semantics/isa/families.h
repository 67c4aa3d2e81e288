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
void addCdna5Alu(InstructionTable& table);
void addWmmaInstructions(InstructionTable& table);
void addSmallFloats(InstructionTable& table);
void addMatrixInstructions(InstructionTable& table);
void addControlInstructions(InstructionTable& table);
void addBarrierInstructions(InstructionTable& table);
void addCrossLaneInstructions(InstructionTable& table);
void addIndexingInstructions(InstructionTable& table);
void addScalarMemoryInstructions(InstructionTable& table);
void addVectorMemoryInstructions(InstructionTable& table);
void addLdsInstructions(InstructionTable& table);
void addGraphicsInstructions(InstructionTable& table);
void addInterpolation(InstructionTable& table);
void addRayInstructions(InstructionTable& table);
void addMessageInstructions(InstructionTable& table);

} // namespace wavecheck
