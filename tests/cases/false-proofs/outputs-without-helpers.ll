; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: s_wqm_b32 exec_lo, exec_lo => ; dropped
; about: the next part of the shader needs the result in helper lanes

define amdgpu_ps float @f(float %x) "amdgpu-ps-wqm-outputs" {
  %y = fmul float %x, 3.0
  ret float %y
}
