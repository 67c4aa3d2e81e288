; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942

define float @f(float %a, float %b, <16 x float> %c) {
  %d = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x2f32(float %a, float %b, <16 x float> %c, i32 0, i32 0, i32 0)
  %e = extractelement <16 x float> %d, i32 0
  ret float %e
}
