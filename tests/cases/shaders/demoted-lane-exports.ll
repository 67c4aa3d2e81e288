; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: (exp mrt0) => s_wqm_b64 exec, exec\n\t\1
; fault: whole quads stay on for the export

define amdgpu_ps void @f(<8 x i32> inreg %r, <4 x i32> inreg %s, float %a, float %b) {
  %c = fcmp olt float %a, 0.0
  call void @llvm.amdgcn.wqm.demote(i1 %c)
  %t = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %b, <8 x i32> %r, <4 x i32> %s, i1 false, i32 0, i32 0)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %t, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}
