; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_xor_b64 exec, exec, s.[0-9:]+. => s_nop 0
; fault: the lanes that have called are never turned off

define i32 @f(ptr %callee, i32 %a) {
  %r = call i32 %callee(i32 %a)
  ret i32 %r
}
