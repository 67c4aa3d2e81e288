; about: The code enables float traps around an addition.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @f(float %a, float %b) {
  %r = fadd float %a, %b
  ret float %r
}
