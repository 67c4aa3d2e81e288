// Loads, stores and copies, in every address space.

#include "fuzzers/programs/construct.h"

namespace wavecheck::programs {
namespace {

// clang-format off
constexpr Construct constructs[] = {
    {"load", 14, {}, "$T = $stored(); %v = load $T, $place($T); $keep($T, %v)"},
    {"store", 14, {}, "$T = $stored(); store $T $any($T), $place($T)"},
    {"store-load", 10, {}, R"(
      $T = $stored(); $U = {$T|$stored()}; $R = $somewhere()
      store $T $any($T), $place($T, $R); $inline(); %v = load $U, $place($U, $R); $keep($U, %v))"},
    {"load-store", 4, {}, R"(
      $T = $stored(); $R = $somewhere()
      %v = load $T, $place($T, $R); $inline(); store $T $any($T), $place($T, $R); $keep($T, %v))"},
    // Accesses that can be merged.
    {"neighbours", 6, {}, R"(
      $T = {i8|i16|i32|i32|i64|<2 x i32>}; $P = $pointer(<8 x i32>); $A = align $bytes($T)
      %a = load $T, $P, $A; %b = load $T, $offset($P, {$bytes($T)|8|16|24}), $A
      store $T $any($T), $offset($P, {0|8|16}), $A; store $T %a, $offset($P, {$bytes($T)|24}), $A
      $keep($T, %a); $keep($T, %b))"},
    // Loads into one half of a register.
    {"half-load", 3, {}, R"(
      %h = load i16, $pointer(i16), align 2; %b = load i8, $pointer(i8); %w = {zext|sext} i8 %b to i16
      %one = insertelement <2 x i16> $any(<2 x i16>), i16 %h, i32 {0|1}
      %two = insertelement <2 x i16> %one, i16 {%w|%w|%h}, i32 {0|1}; $keep(<2 x i16>, {%one|%two}))"},
    {"volatile", 4, {}, R"(
      $T = {i8|i16|i32|i32|i64|<4 x i32>}; store {volatile|} $T $any($T), $pointer($T), align $bytes($T)
      %v = load volatile $T, $pointer($T), align $bytes($T); $keep($T, %v))"},
    {"nontemporal", 1, {}, R"(
      $T = $stored(); %v = load $T, $place($T), !nontemporal !{i32 1}
      store $T %v, $place($T), !nontemporal !{i32 1})"},
    {"read-input", 7, {}, R"(
      $T = $stored(); %at = shl i32 {$below(16)|{0..300}}, 4
      %v = load $T, $offset($offset($input(), %at), {0|0|240|1008|4080|1048560}), align {1|4|4|16}
      $result($T, %v))"},
    {"table", 2, {}, R"(
      $E = {i8|i16|i32|i64}
      @table = internal addrspace(4) constant [4 x $E] [$E $constant($E), $E $constant($E), $E 5, $E -3]
      %p = getelementptr $E, ptr addrspace(4) @table, i32 $below(4)
      %v = load $E, ptr addrspace(4) %p, align 1; $result($E, %v))"},
    {"aggregate", 2, {}, R"(
      $T = {{i32, i64}|{i32, i8, i16}|{i32, [2 x i16], <2 x i32>}|[3 x i32]}; $R = $somewhere()
      %v = load $T, $pointer(<8 x i32>, $R), align 4; %e = extractvalue $T %v, 0; $keep(i32, %e))"},
    {"memcpy", 4, {}, R"(
      $F = $offset($region(), {0..7}); $D = $offset($region(), {32..39})
      call void @llvm.memcpy{||.inline}($D, $F, i32 {1..25}, i1 false))"},
    {"aligned-memcpy", 4, {}, R"(
      $A = align {4|16}
      call void @llvm.memcpy($aligned($offset($region(), 32), $A), $aligned($region(), $A), i32 {8|12|16|31|32}, i1 false))"},
    {"variable-memcpy", 2, {}, R"(
      call void @llvm.memcpy($offset($region(), 32), $region(), i32 $below({8|32}), i1 false))"},
    {"memmove", 3, {}, R"(
      $R = $somewhere(); $F = $pointer(<8 x i32>, $R); $D = $offset($region({$R|$R|}), {0..32})
      call void @llvm.memmove($D, $F, i32 {{1..32}|$below(32)}, i1 false))"},
    {"memset", 3, {}, R"(
      call void @llvm.memset($pointer(<8 x i32>), i8 $any(i8), i32 {{1..32}|$below(32)}, i1 false))"},
    {"long-memcpy", 1, {}, R"(
      $N = {257|272|300}; $P = $array(304)
      call void @llvm.memcpy($aligned($P, align 16), $aligned($input(), align {4|16}), i32 $N, i1 false)
      %v = load i8, $offset($P, {$below(256)|256}); $keep(i8, %v))"},
    {"dynamic-alloca", 4, {OutsideLoops}, R"(
      %n = add i32 $below({4|16}), 2; %last = sub i32 %n, 1
      %array = alloca i32, i32 %n, align {4|4|16|64}, addrspace(5)
      %end = getelementptr i32, ptr addrspace(5) %array, i32 %last
      store volatile i32 $any(i32), ptr addrspace(5) %array, align 4
      store volatile i32 $any(i32), ptr addrspace(5) %end, align 4; $inline()
      %v = load volatile i32, ptr addrspace(5) {%array|%end}, align 4; $keep(i32, %v))"},
    {"short-lived-array", 3, {}, R"(
      $P = $array({32|32|4096}); call void @llvm.lifetime.start($P)
      store <8 x i32> $variable(<8 x i32>), $P, align 4; $inline(); %at = shl i32 $below(8), 2
      %v = load i32, $offset($P, %at), align 4; call void @llvm.lifetime.end($P); $keep(i32, %v))"},
    {"which-space", 1, {InCompute, "flat-address-space"}, R"(
      %is = call i1 @llvm.amdgcn.is.{shared|private}($region(either-flat)); $keep(i1, %is))"},
};
// clang-format on

} // namespace

Family memoryConstructs() { return constructs; }

} // namespace wavecheck::programs
