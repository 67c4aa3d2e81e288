; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (s_swappc_b64 [^v]*)v_add_u32_e32 v0, v0, v40 => v_mov_b32_e32 v2, v40\n\t\1v_add_u32_e32 v0, v0, v2
; fault: the callee may change v2

declare hidden i32 @g(i32, i8 signext)

define i32 @f(i32 %a, i8 %b) {
  %r = call i32 @g(i32 %a, i8 signext %b)
  %s = add i32 %r, %a
  ret i32 %s
}
