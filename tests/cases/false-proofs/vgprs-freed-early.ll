; about: The VGPRs are given back before they are stored.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100
define amdgpu_cs void @f(ptr addrspace(1) %p, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  ret void
}
