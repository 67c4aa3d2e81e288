// Plain computation, between the statements that matter. The mutator's idioms go deeper.

#include "fuzzers/programs/construct.h"

namespace wavecheck::programs {
namespace {

// clang-format off
constexpr Construct constructs[] = {
    {"binary", 22, {}, R"(
      $T = {i32|i32|i32|i64|i16|<2 x i16>|<2 x i32>}
      %r = {add|sub|mul|and|or|xor} $T $variable($T), $any($T); $result($T, %r))"},
    {"shift", 6, {}, R"(
      $T = {i32|i32|i64}
      %n = and $T $any($T), 31; %r = {shl|lshr|ashr} $T $variable($T), %n; $result($T, %r))"},
    {"assign", 10, {}, "$T = {i32|i32|i64|<2 x i32>}; $result($T, {$any($T)|$constant($T)})"},
    {"lane-id", 4, {}, "$keep(i32, $id())"},
    {"flag", 8, {}, "$result(i1, $condition())"},
    {"select", 8, {}, R"(
      $T = {i32|i32|i64|i16|i1|<2 x i32>}
      %r = select i1 $condition(), $T $any($T), $T $any($T); $result($T, %r))"},
    {"extremum", 4, {}, R"(
      $T = {i32|i32|i64|i16}
      %r = call $T @llvm.{smin|umax|uadd.sat|ssub.sat}($T $variable($T), $T $any($T)); $result($T, %r))"},
    {"carry", 4, {}, R"(
      $T = {i32|i64}
      %p = call {$T, i1} @llvm.{uadd|usub|sadd}.with.overflow($T $variable($T), $T $any($T))
      %r = extractvalue {$T, i1} %p, 0; %c = extractvalue {$T, i1} %p, 1
      $result($T, %r); $inline(); $result(i1, %c))"},
    {"count-bits", 2, {}, R"(
      $T = {i32|i64}; %r = call $T @llvm.{ctpop|bitreverse}($T $variable($T)); $result($T, %r))"},
    {"divide", 1, {}, R"(
      %d = or i32 $variable(i32), 1; %r = {udiv|urem} i32 $variable(i32), %d; $result(i32, %r))"},
    {"shuffle", 5, {}, R"(
      $E = {i32|i32|i16}; $T = <{2|2|4} x $E>
      %r = shufflevector $T $variable($T), $T $any($T), <2 x i32> <i32 {0..3}, i32 {0..3}>
      $result(<2 x $E>, %r))"},
    {"indexed-read", 3, {}, R"(
      $E = {i32|i32|i64|i16}; $N = {4|8|16}
      %r = extractelement <$N x $E> $variable(<$N x $E>), i32 $below($N); $result($E, %r))"},
    {"indexed-write", 3, {}, R"(
      $E = {i32|i32|i64|i16}; $N = {4|8|16}; $T = <$N x $E>
      %r = insertelement $T $variable($T), $E $any($E), i32 $below($N); $result($T, %r))"},
    {"float", 5, {}, R"(
      $T = {float|float|double|<2 x float>}
      %r = {fadd|fmul|fsub} $T $variable($T), $any($T); $result($T, %r))"},
    {"fused", 3, {.feature = "gfx9-insts"}, R"(
      $T = {float|half|<2 x half>|double}
      %r = call $T @llvm.fma($T $variable($T), $T $any($T), $T $any($T)); $result($T, %r))"},
    {"float-divide", 1, {}, "%r = fdiv float $any(float), $variable(float); $result(float, %r)"},
    {"transcendental", 2, {}, R"(
      %t = call float @llvm.amdgcn.{rcp|exp2|sin}(float $variable(float))
      %r = {fadd|fmul} float %t, $variable(float); $result(float, %r))"},
};
// clang-format on

} // namespace

Family arithmeticConstructs() { return constructs; }

} // namespace wavecheck::programs
