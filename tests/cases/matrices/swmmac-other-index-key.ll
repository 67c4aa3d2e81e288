; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; edit: index_key:1 => index_key:0

define <8 x float> @f(<8 x half> %a, <16 x half> %b, <8 x float> %c, i32 %indices) {
  %high = lshr i32 %indices, 16
  %set = trunc i32 %high to i16
  %d = call <8 x float> @llvm.amdgcn.swmmac.f32.16x16x32.f16(<8 x half> %a, <16 x half> %b, <8 x float> %c, i16 %set)
  ret <8 x float> %d
}
