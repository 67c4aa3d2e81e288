; about: The carry out of a pc-relative sum is taken to be zero.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@t = hidden addrspace(1) constant i32 1
define i32 @f() {
  ret i32 0
}
