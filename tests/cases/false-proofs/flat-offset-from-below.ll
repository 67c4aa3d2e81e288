; about: The base of a flat load lies below the aperture that its offset leads into.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
