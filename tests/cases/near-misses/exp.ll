; about: The expansion of exp is within its tolerance, but not with a wrong low part of log2(e).
; prove-with: llc-22 -mcpu=gfx900
; unproved-edit-with: llc-22 -mcpu=gfx900
; edit: 0x32a5705f => 0x3325705f
target triple = "amdgcn-amd-amdhsa"

define float @f(float %x) {
  %r = call float @llvm.exp.f32(float %x)
  ret float %r
}
