; about: A reduction is regrouped, and must keep to one order of integers.
; prove-with: llc-22 -mcpu=gfx900
; refute-edit-with: llc-22 -mcpu=gfx900
; edit: v_max3_i32 => v_max3_u32
target triple = "amdgcn-amd-amdhsa"

define i32 @f(<8 x i32> %v) {
  %r = call i32 @llvm.vector.reduce.smax.v8i32(<8 x i32> %v)
  ret i32 %r
}
