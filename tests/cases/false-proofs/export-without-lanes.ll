; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: s_endpgm => s_waitcnt expcnt(0)\ns_mov_b32 exec_lo, 0\nexp mrt2 v0, v0, v0, v0\ns_endpgm
; about: an export follows the last one

define amdgpu_ps void @f(float %x) {
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 true)
  ret void
}
