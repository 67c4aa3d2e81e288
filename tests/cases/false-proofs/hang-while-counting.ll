; about: The code spins for ever when a lane has %x = 7, and counts its turns.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(i32 %x, i32 inreg %k) {
  ret i32 %x
}
