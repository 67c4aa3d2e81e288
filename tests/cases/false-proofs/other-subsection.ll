; about: The instruction that gives the right result is assembled into a later subsection.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f() {
  ret i32 2
}
