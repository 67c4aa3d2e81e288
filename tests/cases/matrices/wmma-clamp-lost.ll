; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: \] clamp => ]

define <8 x i32> @f(<4 x i32> %a, <4 x i32> %b, <8 x i32> %c) {
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8(i1 false, <4 x i32> %a, i1 true, <4 x i32> %b, <8 x i32> %c, i1 true)
  ret <8 x i32> %d
}
