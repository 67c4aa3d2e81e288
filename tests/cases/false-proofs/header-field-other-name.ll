; about: The float mode is set again under the field's other name.
; prove-with: llc-22 -mtriple=amdgcn-amd-mesa3d -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-mesa3d -mcpu=gfx900
define amdgpu_kernel void @f(ptr addrspace(1) %p, float %x) {
  %m = fptrunc float %x to half
  store half %m, ptr addrspace(1) %p
  ret void
}
