; about: The launch does not fill the registers that hold the pointer to the arguments.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_kernel void @f(ptr addrspace(1) %p, float %x) {
  %m = fptrunc float %x to half
  store half %m, ptr addrspace(1) %p
  ret void
}
