; about: The shader runs into an encoded s_endpgm after its `.size`.
; prove-with: llc-22 -mtriple=amdgcn-amd-mesa3d -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-mesa3d -mcpu=gfx900
define amdgpu_ps float @f(float %x, float %y) {
  %m = fmul float %x, %y
  ret float %m
}
