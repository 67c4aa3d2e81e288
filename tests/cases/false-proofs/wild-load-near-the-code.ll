; about: A function loads from an arbitrary place near its own code.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(i32 %x, i32 inreg %k) {
  ret i32 %x
}
