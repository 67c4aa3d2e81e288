; about: A flat instruction reaches the stack while FLAT_SCRATCH is changed.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(5) %p) {
  %x = load i32, ptr addrspace(5) %p
  ret i32 %x
}
