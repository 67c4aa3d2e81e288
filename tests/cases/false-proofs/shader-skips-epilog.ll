; about: A shader with a result ends the program.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_ps float @f(float %x) {
  ret float %x
}
