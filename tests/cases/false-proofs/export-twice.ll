; about: An export is made twice.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_vs void @f(float %x) {
  call void @llvm.amdgcn.exp.f32(i32 12, i32 1, float %x, float %x, float %x, float %x, i1 true, i1 false)
  ret void
}
