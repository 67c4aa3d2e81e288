#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace wavecheck {

/// Numbers by name, which a row writes as `name=hex`:
///
///   s0, vcc_lo, scc   A register. A vector register is given in every lane, and read in lane 0.
///   v1/lane           What the given v1 grows by from each lane to the next.
///   v0[5]             What lane 5 ends with.
///   lds@10            The word at a hexadecimal address of `global`, `flat`, `lds` or `private` memory.
///   faults, signals, waits, unmodelled   How often these happened.
using Values = std::map<std::string, uint64_t>;

/// Code, and the state before and after it. Unless the row says otherwise, only lane 0 is active, registers
/// are zero and every byte of memory is 0x11. Code with s_endpgm may have labels and branches.
struct VectorRow {
  std::string text;
  std::string processor;
  std::string code;
  Values inputs;
  Values outputs;
  std::string flag;
};

/// Reads lines of processor, MODE, code, inputs, outputs and perhaps a flag, with tabs between them.
std::vector<VectorRow> readRows(const std::string& path);

/// Meanings take short cuts for constants, so each row is run both ways.
enum class Inputs { Constant, Unknown };

/// What the model gives for the row's outputs, and for any word that was written and any event that happened.
Values outputsOf(const VectorRow& row, Inputs inputs);

std::string show(const Values& values);

} // namespace wavecheck
