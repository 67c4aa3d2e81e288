; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1150
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1150
; edit: s_setprio 2 => ; dropped
; about: this processor needs a wave that exports to start above the priority that it drops to

define amdgpu_ps void @f(float %x) {
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 true)
  ret void
}
