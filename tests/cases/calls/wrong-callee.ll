; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (s_swappc_b64 s.30:31., s.([0-9]+)) => s_add_u32 s\2, s\2, 4\n\t\1
; fault: the call lands four bytes into the callee

declare hidden i32 @g(i32, i8 signext)

define i32 @f(i32 %a, i8 %b) {
  %r = call i32 @g(i32 %a, i8 signext %b)
  %s = add i32 %r, %a
  ret i32 %s
}
