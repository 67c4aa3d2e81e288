; about: A second export ends the shader, with no lane on.
; unproved-asm-with: llc-22 -mtriple=amdgcn-- -mcpu=gfx900
define amdgpu_ps void @f(i32 inreg %k, float %a, float %b) {
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %a, float %b, float %a, float %b, i1 true, i1 true)
  ret void
}
