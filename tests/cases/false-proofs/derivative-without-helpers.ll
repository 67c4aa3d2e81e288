; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: s_wqm_b32 exec_lo, exec_lo => ; dropped
; about: a pixel reads a helper lane that is off

define amdgpu_ps float @f(i32 %x) {
  %a = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %x, i32 245, i32 15, i32 15, i1 true)
  %w = call i32 @llvm.amdgcn.wqm.i32(i32 %a)
  %z = bitcast i32 %w to float
  ret float %z
}
