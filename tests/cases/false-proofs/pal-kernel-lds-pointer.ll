; about: Under PAL, a kernel with an alloca reads LDS at another address.
; unproved-asm-with: llc-22 -mtriple=amdgcn--amdpal -mcpu=gfx900
define amdgpu_kernel void @f(ptr addrspace(1) %o, ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %a = alloca i32, addrspace(5)
  store i32 1, ptr addrspace(5) %a
  %b = load i32, ptr addrspace(5) %a
  store i32 %b, ptr addrspace(3) %p
  %x = load i32, ptr addrspace(3) %q
  store i32 %x, ptr addrspace(1) %o
  ret void
}
