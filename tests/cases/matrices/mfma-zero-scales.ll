; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950

define <4 x float> @f(<8 x i32> %a, <8 x i32> %b, <4 x float> %c) {
  %d = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4(<8 x i32> %a, <8 x i32> %b, <4 x float> %c, i32 0, i32 4, i32 0, i32 0, i32 0, i32 0)
  ret <4 x float> %d
}
