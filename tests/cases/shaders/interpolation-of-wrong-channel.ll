; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: (v_interp_p2_f32[_e0-9]* .*attr1)\.y => \1.x
; fault: the second step reads another channel than the first

define amdgpu_ps float @f(i32 inreg %m0, float %i, float %j) {
  %first = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 1, i32 %m0)
  %value = call float @llvm.amdgcn.interp.p2(float %first, float %j, i32 1, i32 1, i32 %m0)
  %flat = call float @llvm.amdgcn.interp.mov(i32 2, i32 0, i32 0, i32 %m0)
  %sum = fadd float %value, %flat
  ret float %sum
}
