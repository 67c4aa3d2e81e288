; about: The kernel's header follows its code.
; prove-with: llc-22 -mtriple=amdgcn-amd-mesa3d -mcpu=gfx803
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-mesa3d -mcpu=gfx803
define amdgpu_kernel void @f(ptr addrspace(1) %p, float %x) {
  %r = fmul float %x, %x
  store float %r, ptr addrspace(1) %p
  ret void
}
