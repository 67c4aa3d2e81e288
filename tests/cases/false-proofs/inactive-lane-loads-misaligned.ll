; about: A lane that was off loads too, from an address that was not computed for it and may be misaligned.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx803
define amdgpu_cs float @f(ptr addrspace(3) inreg %in, i32 %index) {
  %at = getelementptr inbounds float, ptr addrspace(3) %in, i32 %index
  %value = load float, ptr addrspace(3) %at, align 4
  ret float %value
}
