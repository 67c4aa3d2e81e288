; about: The register for an image load's status is not cleared first.
; unproved-asm-with: llc-22 -mtriple=amdgcn--amdpal -mcpu=gfx1030
define amdgpu_ps float @f(<8 x i32> inreg %r, i32 %s) {
  %v = call {float, i32} @llvm.amdgcn.image.load.1d.sl_f32i32s.i32(i32 1, i32 %s, <8 x i32> %r, i32 1, i32 0)
  %e = extractvalue {float, i32} %v, 1
  %b = bitcast i32 %e to float
  ret float %b
}
