; about: A scalar load reads a constant of the code's own that is not aligned.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f() {
  ret i32 77
}
