; about: A scalar buffer load has a negative constant offset.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200
define amdgpu_ps i32 @f(<4 x i32> inreg %d, i32 inreg %k) {
  %a = add i32 %k, -4
  %v = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %d, i32 %a, i32 0)
  ret i32 %v
}
