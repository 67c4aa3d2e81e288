; wrong-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; prove-with: llc-23 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; about: the caller puts the argument in s0, and a callee reads it from s16

declare hidden void @g(i32 inreg)

define void @f(i32 inreg %a) {
  tail call void @g(i32 inreg %a)
  ret void
}
