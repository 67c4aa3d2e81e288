; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 -global-isel
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: v_bfe_i32 => v_bfe_u32
; fault: the callee is promised a sign-extended byte

declare hidden i32 @g(i32, i8 signext)

define i32 @f(i32 %a, i8 %b) {
  %r = call i32 @g(i32 %a, i8 signext %b)
  %s = add i32 %r, %a
  ret i32 %s
}
