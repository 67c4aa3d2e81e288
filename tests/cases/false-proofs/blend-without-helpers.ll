; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100
; edit: s_wqm_b32 exec_lo, exec_lo => ; dropped
; about: the export takes values from both lanes of a pair

define amdgpu_ps void @f(float %x, float %y) {
  %a = fmul float %x, 3.0
  call void @llvm.amdgcn.exp.f32(i32 21, i32 15, float %a, float %a, float %a, float %a, i1 false, i1 true)
  call void @llvm.amdgcn.exp.f32(i32 22, i32 15, float %y, float %y, float %y, float %y, i1 true, i1 true)
  ret void
}
