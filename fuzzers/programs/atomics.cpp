// Atomics, fences and barriers.

#include "fuzzers/programs/construct.h"

namespace wavecheck::programs {
namespace {

// clang-format off
constexpr Construct constructs[] = {
    {"atomic-load", 6, {}, R"(
      $T = {i8|i16|i32|i32|i64}
      %v = load atomic $T, $pointer($T) $scope() {unordered|monotonic|acquire|seq_cst}, align $bytes($T)
      $keep($T, %v))"},
    {"atomic-store", 6, {}, R"(
      $T = {i8|i16|i32|i32|i64}
      store atomic $T $any($T), $pointer($T) $scope() {unordered|monotonic|release|seq_cst}, align $bytes($T))"},
    {"atomic-update", 10, {}, R"(
      $T = {i32|i32|i64}; $O = {add|sub|and|or|xor|nand|xchg|min|umax|uinc_wrap|udec_wrap|usub_cond|usub_sat}
      $M = {|, !amdgpu.no.fine.grained.memory !{}, !amdgpu.no.remote.memory !{}}
      %v = atomicrmw $O $pointer($T), $T $any($T) $scope() $ordering(), align $bytes($T) $M; {$keep($T, %v)|})"},
    {"narrow-atomic", 3, {}, R"(
      $T = {i8|i16}
      %v = atomicrmw {add|sub|and|or|xchg|max|umin} $pointer($T), $T $any($T) $scope() $ordering(), align $bytes($T)
      $keep($T, %v))"},
    {"float-atomic", 4, {.feature = "gfx8-insts"}, R"(
      $T = {float|float|double|<2 x half>}; $P = $pointer($T); $M = {|, !amdgpu.no.fine.grained.memory !{}}
      store $T $variable($T), $P, align $bytes($T)
      %v = atomicrmw {fadd|fadd|fsub|fmin|fmax} $P, $T $any($T) $scope() $ordering(), align $bytes($T) $M
      %after = load $T, $P, align $bytes($T); $keep($T, {%v|%after}))"},
    {"compare-exchange", 5, {}, R"(
      $T = {i16|i32|i32|i64}; $P = $pointer($T); %old = load $T, $P, align $bytes($T)
      %wanted = select i1 $condition(), $T %old, $T $any($T)
      %p = cmpxchg $P, $T %wanted, $T $any($T) $scope() $ordering() {monotonic|acquire|seq_cst}, align $bytes($T)
      %v = extractvalue {$T, i1} %p, 0; %won = extractvalue {$T, i1} %p, 1; {$keep($T, %v)|$keep(i1, %won)})"},
    // One lane may act for its wave. The operations commute, so the order of the lanes does not show.
    {"shared-sum", 6, {}, R"(
      $T = {i32|i32|i64}
      %v = atomicrmw {add|sub|and|or|xor|max|umin} $counter(), $T $any($T) syncscope("agent") $ordering(), align 8)"},
    {"ticket", 4, {Settled | OutsideLoops}, R"(
      $T = {i32|i32|i64}
      %v = atomicrmw {add|add|sub|or|xor|umax} $counter(), $T $any($T) syncscope("agent") monotonic, align 8
      $keep($T, %v))"},
    {"fence", 6, {}, "fence $scope() {acquire|release|acq_rel|seq_cst}"},
    {"barrier", 8, {WholeGroup}, "$barrier()"},
    {"exchange-in-lds", 24, {WholeGroup}, R"(
      $T = {i16|i32|i32|i64|<4 x i32>}; @tile = internal addrspace(3) global [$items() x $T] poison, align 16
      %own = getelementptr $T, ptr addrspace(3) @tile, i32 $id()
      store $T $variable($T), ptr addrspace(3) %own, align $bytes($T); $barrier()
      %moved = {add|xor} i32 $id(), $any(i32); %other = urem i32 %moved, $items()
      %theirs = getelementptr $T, ptr addrspace(3) @tile, i32 %other
      %v = load $T, ptr addrspace(3) %theirs, align $bytes($T); $keep($T, %v); $barrier())"},
    {"sum-in-lds", 10, {WholeGroup}, R"(
      $T = {i32|i32|i64}; @sum = internal addrspace(3) global $T poison, align 8
      %first = icmp eq i32 $id(), 0; br i1 %first, label %clear, label %join
      clear:; store $T $any($T), ptr addrspace(3) @sum, align 8; br label %join
      join:; $barrier()
      %old = atomicrmw {add|sub|or|xor|max|umin} ptr addrspace(3) @sum, $T $any($T) syncscope("workgroup") monotonic
      $barrier(); %v = load $T, ptr addrspace(3) @sum, align 8; $keep($T, %v); $barrier())"},
    {"load-to-lds", 6, {WholeGroup, "gfx940-insts"}, R"(
      @tile = internal addrspace(3) global [$items() x i32] poison, align 16
      %wave = and i32 $id(), -64; %same = call i32 @llvm.amdgcn.readfirstlane(i32 %wave)
      %start = getelementptr i32, ptr addrspace(3) @tile, i32 %same
      call void @llvm.amdgcn.global.load.lds($pointer(i32, global), ptr addrspace(3) %start, i32 4, i32 0, i32 0)
      call void @llvm.amdgcn.s.waitcnt(i32 0); $barrier()
      %own = getelementptr i32, ptr addrspace(3) @tile, i32 $id()
      %v = load i32, ptr addrspace(3) %own, align 4; $keep(i32, %v); $barrier())"},
};
// clang-format on

} // namespace

Family atomicConstructs() { return constructs; }

} // namespace wavecheck::programs
