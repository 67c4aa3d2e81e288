; about: A flat load is made by global_load.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
define i32 @f(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
