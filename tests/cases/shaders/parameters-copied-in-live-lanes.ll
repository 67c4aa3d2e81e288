; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx1100
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx1100
; edit: v_interp_p10_f32 (v[0-9]+), (v[0-9]+), (v[0-9]+), v[0-9]+ wait_exp:0 => s_waitcnt expcnt(0)\nv_mov_b32 v9, \2\nv_interp_p10_f32 \1, v9, \3, v9 wait_exp:7
; fault: the copy leaves out the inactive lanes of a quad, which hold parameters

define amdgpu_ps float @f(i32 inreg %m0, float %i, float %j) {
  %p = call float @llvm.amdgcn.lds.param.load(i32 1, i32 3, i32 %m0)
  %first = call float @llvm.amdgcn.interp.inreg.p10(float %p, float %i, float %p)
  %value = call float @llvm.amdgcn.interp.inreg.p2(float %p, float %j, float %first)
  ret float %value
}
