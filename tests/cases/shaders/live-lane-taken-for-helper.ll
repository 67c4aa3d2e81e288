; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: v0, 1.0, v0, => v0, v0, 1.0,
; fault: the real pixels get the value of the helpers

define amdgpu_ps float @f(<8 x i32> inreg %r, <4 x i32> inreg %s, float %b) {
  %l = call i1 @llvm.amdgcn.ps.live()
  %x = select i1 %l, float %b, float 1.0
  %t = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %r, <4 x i32> %s, i1 false, i32 0, i32 0)
  ret float %t
}
