; about: The runtime is told too small an alignment for dynamic LDS.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define amdgpu_kernel void @f(ptr addrspace(3) align 16 %p, <4 x i32> %x) {
  store <4 x i32> %x, ptr addrspace(3) %p, align 16
  ret void
}
