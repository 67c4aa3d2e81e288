#pragma once

#include "codegen/read/kernel_descriptor.h"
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
/// These two are always live, so only some analyses follow them.
constexpr Location modeLocation = locationCount;
constexpr Location execLocation = locationCount + 1;

/// Of a register's first word.
std::optional<Location> locationOf(const Register& reg);
Register registerAt(Location location, unsigned count = 1);
inline Scope scopeOf(Location location) { return location < firstScalar ? Scope::Lane : Scope::Wave; }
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

/// The bits of a word that are known.
struct Known {
  uint32_t zeros = 0;
  uint32_t ones = 0;

  static Known of(Term word) { return {uint32_t(word.node().knownZeros), uint32_t(word.node().knownOnes)}; }
  uint32_t bits() const { return zeros | ones; }
  Known within(uint32_t mask) const { return {zeros & mask, ones & mask}; }
  /// What holds if one of the two does, and if both do.
  Known operator&(Known other) const { return {zeros & other.zeros, ones & other.ones}; }
  Known operator|(Known other) const { return {zeros | other.zeros, ones | other.ones}; }
  auto operator<=>(const Known&) const = default;
  /// `word`, with these bits in place of its own.
  Term impose(Term word) const { return bits() == 0 ? word : (word & ~bits()) | ones; }
};

/// Says when a lane mask that a line writes has no lane outside some set.
struct MaskRule {
  Location result = 0;
  llvm::SmallVector<Location, 3> sources;
  /// Bit i is set if that follows once it is true of the sources that the bits of i pick.
  uint8_t cases = 0;
};

/// What stands just before an instruction, and stays in its place when the instruction goes.
struct Front {
  std::vector<std::string> labels;
  Padding padding;

  bool empty() const { return labels.empty() && padding.alignment <= 1 && padding.fill == 0; }
};

/// One instruction, or one half of a dual-issue pair, with what dataflow needs to know of it.
struct Line {
  struct Pair {
    Instruction instruction;
    Cost cost;
  };
  /// From what is known of its reads to what is known of its writes, as far as that has been asked.
  using KnownResults = std::map<std::vector<Known>, std::vector<Known>>;

  Instruction instruction; ///< A new one has the line number of the one before which it was put.
  Description description;
  Cost cost; ///< On its own.
  int latency = 0;
  /// Where they are not known exactly, these cover too much, and whatever is written is also read.
  std::vector<Touch> reads, writes;
  /// Set if it is an ALU instruction on plain operands.
  const AluOperation* operation = nullptr;
  /// The same, if it also computes each lane from that lane alone, by an exact and undisputed rule.
  const AluOperation* pure = nullptr;
  bool isComputable = false; ///< A proof may run it: it is pure, or differs only by DPP or by using EXEC.
  bool multiplies = false;   ///< It is pure, and takes a product of integers.
  bool writesExec = false;
  bool crossesLanes = false; ///< It may read inactive lanes.
  bool touchesAll = false;   ///< It may read and write any register, as a call does.
  std::vector<MaskRule> masks;
  std::shared_ptr<KnownResults> knownResults;

  // Its place in a listing.
  unsigned id = 0; ///< It stays the same while the code is edited.
  Front front;
  std::vector<Instruction> hints;   ///< The s_delay_alu just before it.
  std::shared_ptr<const Pair> pair; ///< The dual-issue instruction that it came from, if any.
  unsigned loopDepth = 0;
  bool inInnerLoop = false;
  bool isPinned = false; ///< A relocation counts the bytes before it, so nothing may be added or taken there.
};

bool holdsProduct(llvm::ArrayRef<Term> terms);
uint32_t bitsTouched(llvm::ArrayRef<Touch> touches, Location location);
/// Whether one line reads what another writes.
bool feeds(const Line& writer, const Line& reader);

/// Throws Unsupported if the assembler refuses it.
Line describeLine(Machine& machine, const Instruction& instruction);
/// Forgets what a line computes, so that nothing changes it or relies on it.
void makeOpaque(Line& line, bool touchesAll);

} // namespace wavecheck::superopt
