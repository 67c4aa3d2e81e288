; about: A conversion runs in another rounding mode.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_ps float @f(i32 %x) {
  %m = sitofp i32 %x to float
  ret float %m
}
