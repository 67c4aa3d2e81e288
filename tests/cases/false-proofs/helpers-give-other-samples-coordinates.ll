; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: s_and_b32 exec_lo => s_andn2_b32 exec_lo, exec_lo, s12\nv_swap_b32 v0, v1\ns_wqm_b32 exec_lo, s12\ns_and_b32 exec_lo
; about: each sample takes its gradients from the coordinates of the other

define amdgpu_ps float @f(<8 x i32> inreg %r, <4 x i32> inreg %s, float %x, float %y) {
  %a = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %r, <4 x i32> %s, i1 0, i32 0, i32 0)
  %b = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %y, <8 x i32> %r, <4 x i32> %s, i1 0, i32 0, i32 0)
  %c = fsub float %a, %b
  ret float %c
}
