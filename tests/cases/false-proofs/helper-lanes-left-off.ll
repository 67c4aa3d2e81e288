; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: s_wqm_b32 exec_lo, exec_lo => s_nop 0
; about: the helper lanes do not compute the coordinate from which the gradient is taken

define amdgpu_ps float @f(<8 x i32> inreg %r, <4 x i32> inreg %m, float %x) {
  %s = fadd float %x, 1.0
  %v = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %s, <8 x i32> %r, <4 x i32> %m, i1 false, i32 0, i32 0)
  ret float %v
}
