; about: The function clears a bit of MODE that its kernel has set.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
define i32 @f(i32 %x, i32 %y) {
  %r = add i32 %x, %y
  ret i32 %r
}
