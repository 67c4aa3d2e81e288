; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx810
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx810
; edit: v_interp_p1_f32_e32 v2, v0, => v_mov_b32 v2, v0\nv_interp_p1_f32_e32 v2, v2,
; about: with 16 banks of LDS, the result must not be the weight's register

define amdgpu_ps void @f(i32 inreg %m, float %i, float %j) {
  %a = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 2, i32 %m)
  %b = call float @llvm.amdgcn.interp.p2(float %a, float %j, i32 1, i32 2, i32 %m)
  %c = call float @llvm.amdgcn.interp.mov(i32 2, i32 0, i32 0, i32 %m)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 3, float %b, float %c, float poison, float poison, i1 1, i1 1)
  ret void }
