; about: A byte-aligned private load is made by one instruction on GFX8.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
define i32 @f(ptr addrspace(5) %p) {
  %v = load i32, ptr addrspace(5) %p, align 1
  ret i32 %v
}
