// Buffer instructions and buffer fat pointers.

#include "fuzzers/programs/construct.h"

namespace wavecheck::programs {
namespace {

// clang-format off
constexpr Construct constructs[] = {
    {"buffer-load", 8, {}, R"(
      $T = {i8|i16|i32|i32|<2 x i32>|<4 x i32>}
      %v = call $T @llvm.amdgcn.raw.ptr.buffer.load($region(resource), i32 $row({0|4|16|32}), i32 {0|0|4|16}, i32 0)
      $keep($T, %v))"},
    {"buffer-store", 8, {}, R"(
      $T = {i8|i16|i32|i32|<2 x i32>|<4 x i32>}
      call void @llvm.amdgcn.raw.ptr.buffer.store($T $any($T), $region(resource), i32 $row({0|4|16|32}), i32 {0|0|4|16}, i32 0))"},
    {"buffer-neighbours", 4, {}, R"(
      $R = $region(resource)
      %a = call i32 @llvm.amdgcn.raw.ptr.buffer.load($R, i32 $row(4), i32 0, i32 0)
      call void @llvm.amdgcn.raw.ptr.buffer.store(i32 $any(i32), $R, i32 $row({0|4|8|12}), i32 0, i32 0)
      %b = call i32 @llvm.amdgcn.raw.ptr.buffer.load($R, i32 $row({0|8}), i32 0, i32 0)
      call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %a, $R, i32 $row({0|4|8|12}), i32 0, i32 0); $keep(i32, %b))"},
    // An offset that must be in an SGPR, and differs between lanes: the backend loops over its values.
    {"buffer-waterfall", 4, {}, R"(
      %extra = shl i32 $below(4), 2
      %v = call i32 @llvm.amdgcn.raw.ptr.buffer.load($region(resource), i32 $row(0), i32 %extra, i32 0)
      $keep(i32, %v))"},
    {"buffer-atomic", 4, {}, R"(
      $T = {i32|i32|i64}; $O = {add|sub|swap|smin|umax|and|xor|inc}
      %v = call $T @llvm.amdgcn.raw.ptr.buffer.atomic.$O($T $any($T), $region(resource), i32 $row({0|8|40}), i32 0, i32 0)
      {$keep($T, %v)|})"},
    {"fat-load", 7, {}, "$T = $stored(); %v = load $T, $place($T, fat); $keep($T, %v)"},
    {"fat-store", 7, {}, "$T = $stored(); store $T $any($T), $place($T, fat)"},
    {"fat-aggregate", 2, {}, R"(
      $E = {i16|i32|i64|<3 x i32>|<3 x i16>|<2 x i8>}; $T = {[3 x $E]|{i8, $E, $E}}
      %v = load $T, $region(fat), align 16; %e = extractvalue $T %v, {1|2}; $keep($E, %e))"},
    {"fat-choice", 3, {}, R"(
      %p = select i1 $condition(), $pointer(i32, fat), $pointer(i32, fat); $inline()
      %v = load i32, ptr addrspace(7) %p, align 4; $keep(i32, %v))"},
    {"fat-memcpy", 2, {}, R"(
      call void @llvm.memcpy($offset($region({fat|}), 32), $region(fat), i32 {4|7|16|24|32}, i1 false))"},
    {"fat-atomic", 2, {}, R"(
      %v = atomicrmw {add|xchg|and|umin} $pointer(i32, fat), i32 $any(i32) $scope() $ordering(), align 4
      $keep(i32, %v))"},
};
// clang-format on

} // namespace

Family bufferConstructs() { return constructs; }

} // namespace wavecheck::programs
