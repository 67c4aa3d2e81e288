; about: The caller extends an argument only in the active lanes.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(i8 zeroext %a) {
  ret i32 0
}
