; about: A volatile typed load is made twice.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_vs float @f(<4 x i32> inreg %d, i32 %i) {
  %r = call float @llvm.amdgcn.struct.tbuffer.load.f32(<4 x i32> %d, i32 %i, i32 0, i32 0, i32 116, i32 -2147483647)
  ret float %r
}
