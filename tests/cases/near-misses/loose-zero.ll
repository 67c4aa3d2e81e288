; about: Under nsz the sum may be either zero, but the negation must still be made.
; prove-with: llc-22 -mcpu=gfx900
; refute-edit-with: llc-22 -mcpu=gfx900
; edit: v_sub_f32_e32 v0, v1, v0 => v_sub_f32_e32 v0, v0, v1
target triple = "amdgcn-amd-amdhsa"

define float @f(float %x, float %y) {
  %zero = fadd nsz float %x, 0.0
  %difference = fsub nsz float %zero, %y
  %r = fneg float %difference
  ret float %r
}
