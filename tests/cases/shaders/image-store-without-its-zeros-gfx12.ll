; refute-asm-with: llc-22 -mtriple=amdgcn -mcpu=gfx1200
; about: a channel that a store leaves out becomes zero, but from GFX12 it becomes a copy of the first

define amdgpu_ps void @f(<8 x i32> inreg %image, float %red, i32 %x) {
  %data = insertelement <4 x float> zeroinitializer, float %red, i32 0
  call void @llvm.amdgcn.image.store.1d.v4f32.i32(<4 x float> %data, i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret void
}
