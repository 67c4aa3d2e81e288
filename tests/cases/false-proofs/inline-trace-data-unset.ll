; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_mov_b32 m0, s[0-9]+ => s_nop 0
; about: the inline assembly is not given its operand

define void @f(i32 inreg %x) {
  call void asm sideeffect "s_ttracedata", "{m0}"(i32 %x)
  ret void
}
