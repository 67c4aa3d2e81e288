; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: v_cmp_eq_u64_e32 vcc, s.[0-9:]+., v.0:1. => s_mov_b64 vcc, exec
; fault: every lane calls the function of the first

define i32 @f(ptr %callee, i32 %a) {
  %r = call i32 %callee(i32 %a)
  ret i32 %r
}
