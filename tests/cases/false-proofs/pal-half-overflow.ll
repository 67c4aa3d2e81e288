; about: Halves that overflow are clamped.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_ps half @f(float %x) {
  %m = fptrunc float %x to half
  ret half %m
}
