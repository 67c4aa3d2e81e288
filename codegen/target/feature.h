#pragma once

#include <stdexcept>
#include <string_view>

namespace wavecheck {

/// The subtarget features of LLVM that code may ask about. A test checks that LLVM knows each.
// clang-format off
inline constexpr std::string_view targetFeatureNames[] = {
    "16-bit-insts", "a16", "addressablelocalmemorysize163840", "addressablelocalmemorysize32768",
    "addressablelocalmemorysize327680", "addressablelocalmemorysize65536", "allocate1_5xvgprs",
    "architected-flat-scratch", "architected-sgprs", "ashr-pk-insts", "auto-waitcnt-before-barrier",
    "back-off-barrier", "bf16-cvt-insts", "bitop3-insts", "ci-insts", "cumode", "cvt-fp8-vop1-bug",
    "cvt-pk-f16-f32-inst", "dl-insts", "dot1-insts", "dot10-insts", "dot12-insts", "dot13-insts",
    "dot2-insts", "dot3-insts", "dot4-insts", "dot5-insts", "dot6-insts", "dot7-insts", "dot8-insts",
    "dot9-insts", "dpp8", "enable-flat-scratch", "fast-fmaf", "flat-address-space", "flat-for-global",
    "flat-global-insts", "flat-inst-offsets", "flat-scratch-insts", "flat-segment-offset-bug",
    "fma-mix-insts", "fmacf64-inst", "gds", "gfx10", "gfx10-3-insts", "gfx10-insts", "gfx11", "gfx11-insts",
    "gfx12", "gfx12-insts", "gfx1250-insts", "gfx8-insts", "gfx9", "gfx9-insts", "gfx90a-insts",
    "gfx940-insts", "gfx950-insts", "gws", "image-gather4-d16-bug", "image-store-d16-bug",
    "inst-fwd-prefetch-bug", "kernarg-preload", "lds-branch-vmem-war-hazard", "lds-misaligned-bug",
    "ldsbankcount16", "mad-intra-fwd-bug", "mad-mac-f32-insts", "mad-mix-insts", "mai-insts",
    "max-hard-clause-length-32", "max-hard-clause-length-63", "memory-atomic-fadd-f32-denormal-support",
    "mfma-inline-literal-bug", "minimum3-maximum3-f16", "minimum3-maximum3-f32", "minimum3-maximum3-pkf16",
    "movrel", "msaa-load-dst-sel-bug", "negative-scratch-offset-bug",
    "negative-unaligned-scratch-offset-bug", "no-data-dep-hazard", "nsa-clause-bug", "nsa-encoding",
    "nsa-to-vmem-bug", "offset-3f-bug", "packed-fp32-ops", "packed-tid", "partial-nsa-encoding",
    "pk-fmac-f16-inst", "precise-memory", "priv-enabled-trap2-nop-bug", "prng-inst", "pseudo-scalar-trans",
    "real-true16", "relaxed-buffer-oob-mode", "required-export-priority", "restricted-soffset",
    "salu-float", "sdwa", "sea-islands", "sgpr-init-bug", "smem-to-vector-write-hazard", "southern-islands",
    "sramecc", "sramecc-support", "tgsplit", "trap-handler", "unaligned-access-mode",
    "unaligned-buffer-access", "unaligned-ds-access", "unaligned-scratch-access", "unpacked-d16-vmem",
    "unsafe-ds-offset-folding", "user-sgpr-init16-bug", "valu-trans-use-hazard", "vcmpx-exec-war-hazard",
    "vcmpx-permlane-hazard", "vgpr-align2", "vmem-to-scalar-write-hazard", "volcanic-islands", "vscnt",
    "waits-before-system-scope-stores", "wavefrontsize32", "wavefrontsize64", "xnack", "xnack-support",
};
// clang-format on

/// One of those names, or none. A misspelt name does not compile, where as a string it would just be off.
class TargetFeature {
public:
  constexpr TargetFeature() = default;
  consteval TargetFeature(const char* name) : name_(name) {
    for (std::string_view known : targetFeatureNames)
      if (known == name_)
        return;
    throw std::invalid_argument("targetFeatureNames lacks this name");
  }

  constexpr explicit operator bool() const { return !name_.empty(); }
  constexpr std::string_view name() const { return name_; }

private:
  std::string_view name_;
};

} // namespace wavecheck
