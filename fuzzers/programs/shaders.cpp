// What only shaders do.

#include "fuzzers/programs/construct.h"

namespace wavecheck::programs {
namespace {

// clang-format off
constexpr Construct constructs[] = {
    {"kill", 30, {InPixelShader | Settled}, R"(
      %keep = or i1 $condition(), $condition(); call void @llvm.amdgcn.kill(i1 %keep))"},
    {"export", 20, {InPixelShader | OutsideLoops}, R"(
      $F = float $any(float), float $any(float), float $variable(float), float $any(float)
      call void @llvm.amdgcn.exp(i32 {0..7}, i32 {1|3|15|15}, $F, i1 false, i1 false))"},
    {"image-load", 14, {InShader, {}, "gfx90a-insts"}, R"(
      $T = <4 x float>; $R = <8 x i32> {$uniform(<8 x i32>)|$variable(<8 x i32>)}
      %v = call $T @llvm.amdgcn.image.load.2d(i32 15, i32 $variable(i32), i32 $any(i32), $R, i32 0, i32 0)
      %e = extractelement $T %v, i32 {0..3}; %f = extractelement $T %v, i32 {0..3}; $keep(float, %e); $keep(float, %f))"},
    {"image-sample", 10, {InShader, {}, "gfx90a-insts"}, R"(
      $R = <8 x i32> $uniform(<8 x i32>), <4 x i32> $uniform(<4 x i32>); $C = float $variable(float), float $any(float)
      %v = call <2 x float> @llvm.amdgcn.image.sample.lz.2d(i32 {3|5|10|12}, $C, $R, i1 false, i32 0, i32 0)
      $keep(<2 x float>, %v))"},
};
// clang-format on

} // namespace

Family shaderConstructs() { return constructs; }

} // namespace wavecheck::programs
