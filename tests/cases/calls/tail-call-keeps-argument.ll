; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: v_add_u32_e32 v0, 3, v0 => s_nop 0
; fault: the sum is never made

declare i32 @g(i32)

define i32 @f(i32 %a) {
  %b = add i32 %a, 3
  %r = tail call i32 @g(i32 %b)
  ret i32 %r
}
