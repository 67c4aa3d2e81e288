; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
; edit: op_sel:\[1,0,0\] => op_sel:[0,0,0]

define <4 x float> @f(<4 x i32> %a, <6 x i32> %b, <4 x float> %c, i32 %x, i32 %y) {
  %d = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4(<4 x i32> %a, <6 x i32> %b, <4 x float> %c, i32 4, i32 2, i32 1, i32 %x, i32 2, i32 %y)
  ret <4 x float> %d
}
