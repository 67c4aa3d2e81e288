; about: An alignment is filled with an instruction that changes the result.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f() {
  ret i32 2
}
