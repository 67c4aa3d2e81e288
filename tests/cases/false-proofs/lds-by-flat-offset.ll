; about: A flat instruction reaches LDS only through its offset, in a function without flat pointers.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
define i32 @f(ptr addrspace(3) %p) {
  %x = load i32, ptr addrspace(3) %p
  ret i32 %x
}
