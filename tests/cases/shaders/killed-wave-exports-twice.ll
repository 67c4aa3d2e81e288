; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: (exp null off, off, off, off done vm) => \1\n\1
; fault: a wave may make only one last export

define amdgpu_ps void @f(float %x) {
  %keep = fcmp ogt float %x, 0.0
  call void @llvm.amdgcn.kill(i1 %keep)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 true)
  ret void
}
