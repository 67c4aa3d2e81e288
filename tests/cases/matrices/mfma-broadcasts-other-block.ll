; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; edit: abid:1 => abid:2

define <4 x i32> @f(i32 %a, i32 %b) {
  %d = call <4 x i32> @llvm.amdgcn.mfma.i32.4x4x4i8(i32 %a, i32 %b, <4 x i32> splat (i32 1), i32 2, i32 1, i32 3)
  ret <4 x i32> %d
}
