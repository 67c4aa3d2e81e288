; about: An instruction is given by a directive that is not read.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f() {
  ret i32 2
}
