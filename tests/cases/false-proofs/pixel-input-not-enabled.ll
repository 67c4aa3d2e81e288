; about: An input has a register, but is not given its value.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-mesa3d -mcpu=gfx900
define amdgpu_ps float @f(float %a, float %b) {
  %r = fadd float %a, %b
  ret float %r
}
