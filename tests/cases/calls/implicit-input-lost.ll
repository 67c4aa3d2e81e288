; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (s_swappc_b64) => s_mov_b32 s13, s12\n\t\1
; fault: the callee may read the work-group id in s13

declare hidden i32 @g(i32, i8 signext)

define i32 @f(i32 %a, i8 %b) {
  %r = call i32 @g(i32 %a, i8 signext %b)
  %s = add i32 %r, %a
  ret i32 %s
}
