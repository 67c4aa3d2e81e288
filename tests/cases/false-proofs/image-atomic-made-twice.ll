; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: v0, v2, v1 => v0, v1, v2
; about: two equal atomics return different values

define amdgpu_ps float @f(<8 x i32> inreg %r, i32 %s) {
  %a = call i32 @llvm.amdgcn.image.atomic.add.1d.i32.i32(i32 1, i32 %s, <8 x i32> %r, i32 0, i32 0)
  %b = call i32 @llvm.amdgcn.image.atomic.add.1d.i32.i32(i32 1, i32 %s, <8 x i32> %r, i32 0, i32 0)
  %d = sub i32 %b, %a
  %f = bitcast i32 %d to float
  ret float %f }
