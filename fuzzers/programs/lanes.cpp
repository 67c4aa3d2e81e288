// Operations across lanes. None reads a lane that may be off, unless that has a defined result.

#include "fuzzers/programs/construct.h"

namespace wavecheck::programs {
namespace {

// clang-format off
constexpr Construct constructs[] = {
    {"ballot", 7, {Settled}, "%m = call $W @llvm.amdgcn.ballot(i1 $condition()); $keep($W, %m)"},
    {"vote", 7, {Settled}, R"(
      %c = xor i1 $condition(), {true|false}; %m = call $W @llvm.amdgcn.ballot(i1 %c); %any = icmp {ne|eq} $W %m, 0
      {$keep(i1, %any)|}; br i1 %any, label %then, label %join; then:; $divergent(); br label %join; join:)"},
    {"rank", 2, {Settled}, R"(
      %m = call $W @llvm.amdgcn.ballot(i1 $condition()); %wide = call $W @llvm.ctpop($W %m); $keep($W, %wide)
      %r = call i32 @llvm.amdgcn.mbcnt.lo(i32 $uniform(i32), i32 $any(i32)); $keep(i32, %r))"},
    {"inverse-ballot", 3, {Settled}, R"(
      %own = call i1 @llvm.amdgcn.inverse.ballot($W $uniform($W)); $keep(i1, %own))"},
    {"first-lane", 7, {Settled}, R"(
      $T = {i32|i32|i64|i16|<2 x i32>}; %r = call $T @llvm.amdgcn.readfirstlane($T $variable($T)); $keep($T, %r))"},
    {"read-lane", 5, {Settled}, R"(
      $T = {i32|i32|i64}; %lane = call i32 @llvm.amdgcn.readfirstlane(i32 $lane())
      %r = call $T @llvm.amdgcn.readlane($T $variable($T), i32 %lane); $keep($T, %r))"},
    {"write-lane", 3, {Settled}, R"(
      $T = {i32|i32|i64}; %lane = call i32 @llvm.amdgcn.readfirstlane(i32 $lane())
      %r = call $T @llvm.amdgcn.writelane($T $uniform($T), i32 %lane, $T $variable($T)); $keep($T, %r))"},
    // A loop that takes the lanes with one value at a time.
    {"waterfall", 3, {Settled}, R"(
      $V = $below(4); br label %head
      head:; %first = call i32 @llvm.amdgcn.readfirstlane(i32 $V); %mine = icmp eq i32 %first, $V
      %r = {add|mul} i32 %first, $uniform(i32); br i1 %mine, label %exit, label %head
      exit:; $keep(i32, %r))"},
    {"dpp", 8, {Settled, "gfx8-insts"}, R"(
      $T = {i32|i32|i32|i64}
      %r = call $T @llvm.amdgcn.update.dpp($T $any($T), $T $variable($T), $dpp()); $keep($T, %r))"},
    // The move can become part of the operation, above all if the old value is its identity.
    {"dpp-operand", 10, {Settled, "gfx8-insts"}, R"(
      $O = {0|0|-1|1|2147483647|-2147483648|$variable(i32)}; $Y = $variable(i32)
      %m = call i32 @llvm.amdgcn.update.dpp(i32 $O, i32 $variable(i32), $dpp())
      %r = {{add|sub|and|or|xor} i32 {%m, $Y|$Y, %m}|call i32 @llvm.{smin|smax|umin|umax}(i32 %m, i32 $Y)}
      $keep(i32, %r))"},
    {"dpp-float", 3, {Settled, "gfx8-insts"}, R"(
      $T = {float|float|double}
      %m = call $T @llvm.amdgcn.update.dpp($T {0.0|1.0|$variable($T)}, $T $variable($T), $dpp())
      %r = {fadd|fmul|fsub} $T %m, $variable($T); $keep($T, %r))"},
    {"dpp8", 2, {Settled, "gfx10-insts"}, R"(
      %r = call i32 @llvm.amdgcn.mov.dpp8(i32 $variable(i32), i32 {0..16777215}); $keep(i32, %r))"},
    {"permlane", 4, {Settled, "gfx10-insts"}, R"(
      $S = i32 {$uniform(i32)|$constant(i32)}, i32 {$uniform(i32)|$constant(i32)}
      %r = call i32 @llvm.amdgcn.permlane{16|x16}(i32 $any(i32), i32 $variable(i32), $S, i1 false, i1 {true|false})
      $keep(i32, %r))"},
    {"permlane-swap", 6, {Settled, "gfx950-insts"}, R"(
      %p = call {i32, i32} @llvm.amdgcn.permlane{16|32}.swap(i32 $any(i32), i32 $variable(i32), i1 false, i1 false)
      %r = extractvalue {i32, i32} %p, {0|1}; $keep(i32, %r))"},
    {"swizzle", 3, {Settled}, R"(
      %r = call i32 @llvm.amdgcn.ds.swizzle(i32 $variable(i32), i32 {{0..32767}|{32768..33023}}); $keep(i32, %r))"},
    {"bpermute", 4, {Settled, "gfx8-insts"}, R"(
      %from = shl i32 $below(32), 2; %at = add i32 %from, {0|0|4|64}
      %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %at, i32 $variable(i32)); $keep(i32, %r))"},
    {"wave-reduce", 4, {Settled}, R"(
      $T = {i32|i32|i64}
      %r = call $T @llvm.amdgcn.wave.reduce.{add|sub|and|or|xor|min|max|umin|umax}($T $variable($T), i32 {0|1})
      $keep($T, %r))"},
    {"whole-wave", 10, {Settled, "gfx8-insts"}, R"(
      $T = {i32|i32|i64}; %all = call $T @llvm.amdgcn.set.inactive($T $variable($T), $T $constant($T))
      %m = call $T @llvm.amdgcn.update.dpp($T 0, $T %all, $dpp()); %s = {add|xor|or} $T %all, %m
      %n = call $T @llvm.amdgcn.update.dpp($T 0, $T %s, $dpp()); %t = {add|sub} $T %s, %n
      %r = call $T @llvm.amdgcn.strict.wwm($T {%s|%t}); $keep($T, %r))"},
    {"whole-wave-lane", 4, {Settled}, R"(
      %all = call i32 @llvm.amdgcn.set.inactive(i32 $variable(i32), i32 $constant(i32))
      %one = call i32 @llvm.amdgcn.readlane(i32 %all, i32 {0..31}); %s = add i32 %all, %one
      %r = call i32 @llvm.amdgcn.strict.wwm(i32 %s); $keep(i32, %r))"},
    {"schedule-hint", 2, {}, R"(
      call void @llvm.amdgcn.{sched.barrier(i32 {0|1|2|4})|s.setprio(i16 {0..3})|s.sleep(i32 1)})"},
};
// clang-format on

} // namespace

Family laneConstructs() { return constructs; }

} // namespace wavecheck::programs
