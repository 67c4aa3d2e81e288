; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx1200 -global-isel
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: v_cmp_ngt_f32 => v_cmp_le_f32
; fault: a NaN does not kill its lane

define amdgpu_ps float @f(float %a, float %b) {
  %c = fcmp olt float %a, 0.0
  call void @llvm.amdgcn.kill(i1 %c)
  ret float %b
}
