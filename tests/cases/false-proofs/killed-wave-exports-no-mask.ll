; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; edit: (exp null off, off, off, off done) vm => \1
; about: the pixels are never marked as killed

define amdgpu_ps void @f(float %x) {
  %lives = fcmp olt float %x, 1.0
  call void @llvm.amdgcn.kill(i1 %lives)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 true)
  ret void
}
