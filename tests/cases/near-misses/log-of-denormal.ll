; about: The logarithm of a denormal is scaled, and must be put back by the right amount.
; prove-with: llc-22 -mcpu=gfx1100
; unproved-edit-with: llc-22 -mcpu=gfx1100
; edit: 0x41b17218 => 0x41b17228
target triple = "amdgcn-amd-amdhsa"

define float @f(float %x, float %y) {
  %l = call float @llvm.log.f32(float %x)
  %r = fmul float %l, %y
  ret float %r
}
