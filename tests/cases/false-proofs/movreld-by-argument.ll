; about: An indexed move overwrites v40 for one value of %k.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
define i32 @f(i32 %x, i32 inreg %k) {
  ret i32 %x
}
