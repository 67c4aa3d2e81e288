; about: A GFX12 function overwrites ttmp9, which holds the work-group id.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
define i32 @f(i32 %x, i32 inreg %k) {
  ret i32 %x
}
