; about: The descriptor makes inexact arithmetic trap.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define amdgpu_kernel void @f(ptr addrspace(1) %p, float %x, float %y) {
  %r = fmul float %x, %y
  store float %r, ptr addrspace(1) %p
  ret void
}
