; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; edit: abid:3 => abid:2

define <4 x float> @f(<4 x half> %a, <8 x half> %b, <4 x float> %c, i32 %indices) {
  %d = call <4 x float> @llvm.amdgcn.smfmac.f32.16x16x32.f16(<4 x half> %a, <8 x half> %b, <4 x float> %c, i32 %indices, i32 0, i32 3)
  ret <4 x float> %d
}
