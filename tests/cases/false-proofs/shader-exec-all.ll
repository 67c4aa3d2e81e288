; about: A shader runs into its epilog with every lane on.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_vs float @f(float %x) {
  ret float %x
}
