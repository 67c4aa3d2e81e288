; about: An image store lacks `unorm`.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_ps void @f(<8 x i32> inreg %r, <4 x float> %v, i32 %x) {
  call void @llvm.amdgcn.image.store.1d.v4f32.i32(<4 x float> %v, i32 15, i32 %x, <8 x i32> %r, i32 0, i32 0)
  ret void
}
