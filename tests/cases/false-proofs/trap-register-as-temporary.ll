; about: Only the trap handler can write a TTMP.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
define i32 @f() {
  ret i32 0
}
