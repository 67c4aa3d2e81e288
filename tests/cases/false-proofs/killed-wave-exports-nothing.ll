; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100
; edit: exp mrt0 off, off, off, off done => s_nop 0
; about: the hardware waits for a last export for ever

define amdgpu_ps void @f(float %x) {
  %lives = fcmp olt float %x, 1.0
  call void @llvm.amdgcn.kill(i1 %lives)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 true)
  ret void
}
