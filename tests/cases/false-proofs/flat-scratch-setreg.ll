; about: A function sets FLAT_SCRATCH through s_setreg.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
define i32 @f(i32 %x, i32 inreg %k) {
  ret i32 %x
}
