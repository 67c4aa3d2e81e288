; about: The bits of a NaN are seen twice, and must be those of one NaN.
; prove-with: llc-22 -mcpu=gfx900
; refute-edit-with: llc-22 -mcpu=gfx900
; edit: v_lshrrev_b32_e32 v1, 3 => v_lshrrev_b32_e32 v1, 4
target triple = "amdgcn-amd-amdhsa"

define i32 @f(float %x, float %y) {
  %product = fmul float %x, %y
  %negated = fneg float %product
  %bits = bitcast float %negated to i32
  %low = lshr i32 %bits, 3
  %r = add i32 %low, %bits
  ret i32 %r
}
