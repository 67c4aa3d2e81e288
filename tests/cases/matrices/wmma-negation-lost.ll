; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; edit: neg_hi:\[1,0,1\] => neg_hi:[0,0,1]

define <8 x float> @f(<8 x half> %a, <8 x half> %b, <8 x float> %c) {
  %minus = fneg <8 x half> %a
  %size = call <8 x float> @llvm.fabs(<8 x float> %c)
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<8 x half> %minus, <8 x half> %b, <8 x float> %size)
  ret <8 x float> %d
}
