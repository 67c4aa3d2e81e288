; about: A flat load is made by s_load.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr inreg %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
