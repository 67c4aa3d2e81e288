; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: s_cbranch_scc0 => s_cbranch_scc1
; fault: the wave ends while some lanes live

define amdgpu_ps float @f(float %a, float %b) {
  %c = fcmp olt float %a, 0.0
  call void @llvm.amdgcn.kill(i1 %c)
  ret float %b
}
