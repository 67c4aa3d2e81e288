; about: The zero that nsz lets the sum be depends on the sign of the input.
; prove-with: llc-22 -mcpu=gfx900
; refute-edit-with: llc-22 -mcpu=gfx900
; edit: v_mul_f32_e32 => v_mul_legacy_f32_e32
target triple = "amdgcn-amd-amdhsa"

define float @f(float %x, float %y) {
  %sum = fadd nsz float %x, 0.0
  %r = fmul float %sum, %y
  ret float %r
}
