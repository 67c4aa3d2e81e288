; about: The volatile load is made, but the result is what was stored.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p, i32 %x) {
  store volatile i32 %x, ptr addrspace(1) %p
  %v = load volatile i32, ptr addrspace(1) %p
  ret i32 %v
}
