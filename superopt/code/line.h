#pragma once

#include "semantics/isa/description.h"
#include "superopt/code/machine.h"

#include <array>

namespace wavecheck::superopt {

/// A register that dataflow follows: the VGPRs, then the SGPRs, VCC and SCC.
using Location = unsigned;
constexpr Location firstScalar = 256;
constexpr Location vccLocation = firstScalar + 106;
constexpr Location sccLocation = vccLocation + 2;
constexpr Location locationCount = sccLocation + 1;

/// Of a register's first word.
std::optional<Location> locationOf(const Register& reg);
Register registerAt(Location location, unsigned count = 1);
/// These two take SCC as a word.
Term contentsOf(const Wave& wave, Location location);
void setContents(Wave& wave, Location location, Term word);

/// The bits of each register that matter.
using LiveBits = std::array<uint32_t, locationCount>;
constexpr uint32_t allBits = 0xffffffff;
constexpr uint32_t halfBits[2] = {0x0000ffff, 0xffff0000};

/// Whole halves of one register.
struct Touch {
  Location location = 0;
  uint32_t bits = allBits;
};

/// One instruction, or one half of a dual-issue pair, with what dataflow needs to know of it.
struct Line {
  Instruction instruction;
  Description description;
  std::vector<std::string> labels;   ///< Those just before it.
  std::shared_ptr<Instruction> pair; ///< The dual-issue instruction that it came from, if any.
  unsigned id = 0;                   ///< It stays the same while the code is edited.
  Cost cost;                         ///< On its own.
  /// Where they are not known exactly, these cover too much, and whatever is written is also read.
  std::vector<Touch> reads, writes;
  /// Set if it only computes registers from registers, by an exact and undisputed rule.
  const AluOperation* pure = nullptr;
  bool writesExec = false;
};

uint32_t bitsTouched(llvm::ArrayRef<Touch> touches, Location location);

/// Throws Unsupported if the assembler refuses it.
Line describeLine(Machine& machine, Instruction instruction);

} // namespace wavecheck::superopt
