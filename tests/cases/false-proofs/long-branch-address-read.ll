; about: The high word of a label's address is taken to be zero.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f() {
  ret i32 0
}
