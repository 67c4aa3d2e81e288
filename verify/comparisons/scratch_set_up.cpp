#include "verify/comparisons/scratch_set_up.h"

#include "semantics/isa/memory.h"

#include <llvm/IR/Function.h>

namespace wavecheck {
namespace {

/// The last word of a descriptor that the code makes for itself.
uint32_t madeFlags(const Target& target) {
  const uint32_t interleavesLanes = 1U << 23 | (target.waveSize == 64 ? 3U : 2U) << 21;
  constexpr uint32_t elementsOfOneWord = 1U << 19, oldFormat = 0xf000, rawFloats = 0x3101'6000;
  return interleavesLanes | (target.generation >= gfx10  ? rawFloats
                             : target.generation == gfx9 ? 0
                             : target.generation == gfx8 ? elementsOfOneWord
                                                         : elementsOfOneWord | oldFormat);
}

} // namespace

ScratchSetUp scratchSetUpOf(const llvm::Function& source, const Abi& abi, const Target& target,
                            const MachineCall& call) {
  if (!abi.isEntryPoint())
    return {};
  const auto sgprs = [&](unsigned first, unsigned count = 1) {
    return call.valueOnEntry({RegisterFile::Sgpr, first, count});
  };
  ScratchSetUp setUp{.flatScratch = call.valueOnEntry({RegisterFile::FlatScratch, 0, 2})};
  const Term given = setUp.descriptor = scratchDescriptor(setUp.flatScratch.graph());
  if (!abi.scratchWaveOffset || target.has("architected-flat-scratch"))
    return setUp;

  const Term offset = sgprs(*abi.scratchWaveOffset);
  const bool isCompute = source.getCallingConv() == llvm::CallingConv::AMDGPU_CS;
  Term base = trunc(given, 64), flags = extract(given, 96, 32);
  if (target.os == OperatingSystem::Pal) {
    setUp.tableEntry = sgprs(isMergedShader(source, target) ? 8 : 0) + (isCompute ? 16 : 0);
    // The driver's descriptor is for waves of 64 lanes.
    flags = flags & ~(int64_t{target.waveSize == 32} << 21);
  } else if (!llvm::is_contained(llvm::make_first_range(abi.specials), Special::ScratchDescriptor)) {
    flags = flags.like(madeFlags(target));
  }
  if (llvm::is_contained(llvm::make_first_range(abi.specials), Special::ImplicitBufferPointer)) {
    setUp.tableEntry = sgprs(0);
    base = isCompute ? sgprs(0, 2) : base;
  }
  setUp.descriptor = join({base + zext(offset, 64), extract(given, 64, 32), flags});

  if (const std::optional<unsigned> init = abi.flatScratchInit)
    setUp.flatScratch = target.generation >= gfx9 ? sgprs(*init, 2) + zext(offset, 64)
                                                  : concat(lshr(sgprs(*init) + offset, 8), sgprs(*init + 1));
  else if (target.os == OperatingSystem::Pal && !abi.scalesStackPointer)
    setUp.flatScratch = zext(trunc(base, 48), 64) + zext(offset, 64);
  return setUp;
}

} // namespace wavecheck
