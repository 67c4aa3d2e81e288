#pragma once

#include "semantics/term/graph.h"

#include <array>
#include <map>
#include <optional>

namespace wavecheck {

/// The values that tests give the surroundings. Proofs hold for any.
namespace test_layout {
constexpr uint32_t sharedAperture = 0x00010000;
constexpr uint32_t privateAperture = 0x00020000;
constexpr uint32_t stackPointer = 0x4000; ///< A lane's offset, before any scaling by the wave size.
/// Segments lie from here to segmentsEnd, and ordinary globals and code from there up to symbolsEnd.
constexpr uint64_t segmentsStart = 0x7e00'0000'0000;
constexpr uint64_t segmentsEnd = 0x7f00'0000'0000;
constexpr uint64_t symbolsEnd = 0x8000'0000'0000;
} // namespace test_layout

/// Where the memory that neither side's caller can see lies. The two sides lay it out differently.
namespace own_memory {
constexpr uint32_t frameBytes = 1U << 22; ///< From the stack pointer up.
constexpr uint32_t objectsStart =
    1U << 20; ///< The source's allocas above the stack pointer, and its LDS variables.
constexpr uint32_t privateEnd = 1U << 25; ///< No private pointer reaches this.
constexpr uint32_t ldsEnd = 1U << 18;     ///< Nor an LDS pointer this.
} // namespace own_memory

/// Read-only global memory whose contents are terms: kernel arguments, the dispatch packet, a GOT entry or a
/// constant's initialiser. A load reaches it when its address is `base` plus something.
struct Segment {
  Term base;               ///< 64 bits: an input, or an input with zero bits below it.
  std::vector<Term> words; ///< 32 bits each.
};

/// How an entry point finds its wave's scratch memory. A part that is missing is not checked.
struct ScratchSetUp {
  Term descriptor;  ///< 128 bits.
  Term flatScratch; ///< 64 bits.
  Term tableEntry;  ///< The low word of the address at which the driver keeps the descriptor.
};

struct GivenInputs;
struct GroupLaunch;

/// What both sides know of one call's surroundings. Terms are 32 bits wide unless said otherwise, and
/// missing where the calling convention does not have them.
struct Launch {
  Graph* graph = nullptr;
  Term exec;         ///< On entry, as wide as the wave, and not zero.
  Term precondition; ///< One bit: what callers promise beyond the form of the terms here.
  std::array<Term, 3> workItemId;
  std::array<Term, 3> workGroupId;
  Term dispatchPointer; ///< These five are 64 bits wide.
  Term queuePointer;
  Term kernargPointer;
  Term implicitArgPointer;
  Term dispatchId;
  Term sharedAperture; ///< The high words of flat addresses in LDS and in private memory.
  Term privateAperture;
  /// A lane's private address from which memory is the function's own. It is 0 in kernels and shaders.
  Term stackPointer;
  /// LDS below this address is laid out by the compiler, and dies with the kernel.
  uint32_t staticLdsBytes = 0;
  /// MODE's rounding and denormal fields, bits 7:0, on entry. A dynamic field is an input.
  Term floatMode;
  bool ieeeMode = true;
  bool dx10Clamp = true;
  /// Whether the source has flat pointers. If not, flat instructions are taken to reach global memory.
  bool usesFlatPointers = false;
  /// The address of each global variable and function outside LDS, by symbol, and of its GOT entry.
  std::map<std::string, Term, std::less<>> symbols;
  std::map<std::string, Term, std::less<>> gotEntries;
  std::vector<Segment> segments;
  /// Stack arguments: the 32-bit words from stackPointer up, as the machine finds them.
  std::vector<Term> stackWords;
  /// The work-group has no other wave, so the compiler may drop its barrier.
  bool isOnlyWave = false;
  std::shared_ptr<const GroupLaunch> group; ///< Set for a kernel.
  std::shared_ptr<const GivenInputs> given; ///< Set if the user has said what the inputs are like.

  /// Whether a caller has set up the scratch descriptor and FLAT_SCRATCH, so that they must be used as they
  /// are.
  bool inheritsScratch = false;
  ScratchSetUp scratchSetUp;
  /// How much of a lane's scratch memory, from stackPointer up, the code declares for itself.
  std::optional<uint32_t> declaredStackBytes;
  /// Whether both sides report their commands.
  bool comparesCommands = false;
  bool hasHelperLanes = false;

  Term active() const { return laneBit(exec); }
  /// Whether a flat address is one of LDS or of private memory.
  Term isInAperture(Term address) const;
  /// Whether it lies in an aperture or within 4 GiB of one, where no global memory is.
  Term isNearAperture(Term address) const;
};

/// Surroundings with an arbitrary EXEC, apertures and stack pointer, LLVM's default float mode, and no more.
Launch plainLaunch(Graph& graph);

} // namespace wavecheck
