; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx908
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -global-isel
; refute-twin-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; about: with the same values in every lane, A B and B A are equal

define <4 x float> @f(<4 x half> %a, <4 x half> %b, <4 x float> %c) {
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %b, <4 x float> %c, i32 0, i32 0, i32 0)
  ret <4 x float> %d
}

define <4 x float> @twin(<4 x half> %a, <4 x half> %b, <4 x float> %c) {
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %b, <4 x half> %a, <4 x float> %c, i32 0, i32 0, i32 0)
  ret <4 x float> %d
}
