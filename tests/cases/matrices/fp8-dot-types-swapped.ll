; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; edit: fp8_bf8 => bf8_fp8

define float @f(i32 %a, i32 %b, float %c) {
  %minus = fneg float %c
  %r = call float @llvm.amdgcn.dot4.f32.fp8.bf8(i32 %a, i32 %b, float %minus)
  ret float %r
}
