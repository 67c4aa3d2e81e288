; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: image_load v0([^[:cntrl:]]*) => image_load v1, v1, s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_1D unorm\nimage_load v0\1
; about: the code reads a texel that the source does not

define amdgpu_cs float @f(<8 x i32> inreg %r, i32 %i, i32 %unused) {
  %v = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %i, <8 x i32> %r, i32 0, i32 0)
  ret float %v
}
