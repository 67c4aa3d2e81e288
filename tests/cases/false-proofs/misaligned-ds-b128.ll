; about: A store to LDS that is aligned to 8 is made by ds_write_b128 on GFX8.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
define void @f(ptr addrspace(3) %p, <4 x i32> %v) {
  store <4 x i32> %v, ptr addrspace(3) %p, align 8
  ret void
}
