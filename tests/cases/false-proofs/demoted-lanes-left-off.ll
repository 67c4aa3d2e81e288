; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: (s_mov_b32 s12, exec_lo)(.*)s_wqm_b32 s13, s12 => \1\ns_mov_b32 s15, exec_lo\2s_andn2_b32 s14, exec_lo, s15\ns_or_b32 s13, s12, s14
; about: a demoted lane does not compute the coordinate that its neighbours read

define amdgpu_ps void @f(<8 x i32> inreg %r, <4 x i32> inreg %s, float %x) {
  %c = fcmp olt float %x, 1.0
  call void @llvm.amdgcn.wqm.demote(i1 %c)
  %y = fmul float %x, 3.0
  %a = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %y, <8 x i32> %r, <4 x i32> %s, i1 0, i32 0, i32 0)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %a, float %a, float %a, float %a, i1 true, i1 true)
  ret void
}
