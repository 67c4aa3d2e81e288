; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1150
; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200

define amdgpu_ps <3 x float> @f(<8 x i32> inreg %img, i32 %s, i32 %t, i32 %first) {
  %a = call float @llvm.amdgcn.image.load.2dmsaa.f32.i32(i32 2, i32 %s, i32 %t, i32 5, <8 x i32> %img, i32 0, i32 0)
  %b = call float @llvm.amdgcn.image.load.2dmsaa.f32.i32(i32 2, i32 %s, i32 %t, i32 7, <8 x i32> %img, i32 0, i32 0)
  %four = call <4 x float> @llvm.amdgcn.image.msaa.load.2dmsaa(i32 4, i32 %s, i32 %t, i32 %first, <8 x i32> %img, i32 0, i32 0)
  %c = extractelement <4 x float> %four, i32 2
  %u = insertelement <3 x float> poison, float %a, i32 0
  %v = insertelement <3 x float> %u, float %b, i32 1
  %w = insertelement <3 x float> %v, float %c, i32 2
  ret <3 x float> %w
}
