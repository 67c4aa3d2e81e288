; about: The shader's epilog runs in another rounding mode.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
define amdgpu_ps float @f(float %a, float %b) {
  %r = fadd float %a, %b
  ret float %r
}
