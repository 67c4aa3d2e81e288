; about: A load far into the driver's table passes for that of the scratch descriptor.
; prove-with: llc-22 -mtriple=amdgcn-amd-mesa3d -mcpu=gfx900
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-mesa3d -mcpu=gfx900
define amdgpu_ps float @f(float %x, float %y) {
  %m = fmul float %x, %y
  ret float %m
}
