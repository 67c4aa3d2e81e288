#include "codegen/abi/register_budget.h"

#include "codegen/target/cdna5.h"
#include "codegen/target/group_sizes.h"
#include "codegen/target/release.h"

#include <llvm/IR/Function.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace wavecheck {
namespace {

/// The VGPRs of one SIMD, which its waves share.
struct RegisterPool {
  unsigned total = 256;
  unsigned granule = 4;
  unsigned mostWaves = 10;

  unsigned shareOf(unsigned waves) const { return llvm::alignDown(total / waves, granule); }
};

RegisterPool poolOf(const Target& target) {
  if (target.has("gfx90a-insts"))
    return {512, 8, 8};
  if (target.generation < Generation::Gfx10)
    return {};
  if (isCdna5(target))
    return {1024, 16, 16};
  const unsigned factor = 64 / target.waveSize;
  if (target.has("allocate1_5xvgprs"))
    return {768 * factor, 12 * factor, 16};
  return target.has("gfx10-3-insts") ? RegisterPool{512 * factor, 8 * factor, 16}
                                     : RegisterPool{512 * factor, 4 * factor, 20};
}

/// An attribute of the form "least,most". A part that is missing keeps its default.
std::pair<unsigned, unsigned> rangeOf(const llvm::Function& function, llvm::StringRef attribute,
                                      std::pair<unsigned, unsigned> range) {
  const auto [least, most] = function.getFnAttribute(attribute).getValueAsString().split(',');
  std::pair<unsigned, unsigned> stated = range;
  std::ignore = least.trim().getAsInteger(0, stated.first);
  std::ignore = most.trim().getAsInteger(0, stated.second);
  return range.first <= stated.first && stated.first <= stated.second && stated.second <= range.second
             ? stated
             : range;
}

} // namespace

unsigned wavesWithVgprs(unsigned vgprs, const Target& target) {
  const RegisterPool pool = poolOf(target);
  return std::min<unsigned>(pool.mostWaves, pool.total / llvm::alignTo(std::max(vgprs, 1U), pool.granule));
}

unsigned vgprBudget(const llvm::Function& function, const Target& target) {
  const RegisterPool pool = poolOf(target);
  const unsigned groupSize = groupSizesOf(function).most;
  const unsigned simds =
      target.generation >= Generation::Gfx10 && target.has("cumode") && !isCdna5(target) ? 2 : 4;
  const auto forOneGroup = unsigned(llvm::divideCeil(llvm::divideCeil(groupSize, target.waveSize), simds));
  const auto [leastWaves, mostWaves] =
      rangeOf(function, "amdgpu-waves-per-eu", {forOneGroup, pool.mostWaves});
  const unsigned most = pool.shareOf(leastWaves);
  const unsigned least = mostWaves >= pool.mostWaves ? 0 : std::min(pool.shareOf(mostWaves + 1) + 1, most);
  // Where VGPRs and AGPRs are one file, the attribute counts half of it.
  const uint64_t asked =
      function.getFnAttributeAsParsedInteger("amdgpu-num-vgpr") * (target.has("gfx90a-insts") ? 2 : 1);
  if (asked == 0 || asked > most)
    return most;
  return asked >= least                                          ? unsigned(asked)
         : hasChange(target, Change::SmallRegisterLimitIsRaised) ? least
                                                                 : most;
}

} // namespace wavecheck
