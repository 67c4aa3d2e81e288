; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; edit: (image_store[^n]*norm)[[:space:]]*image_load v0([^n]*norm)([^)]*\)) => image_load v3\2\n\1\3\nv_mov_b32 v0, v3
; about: the two texels may be the same

define amdgpu_ps float @f(<8 x i32> inreg %r, float %x, i32 %i, i32 %j) {
  call void @llvm.amdgcn.image.store.1d.f32.i32(float %x, i32 1, i32 %i, <8 x i32> %r, i32 0, i32 0)
  %v = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %j, <8 x i32> %r, i32 0, i32 0)
  ret float %v
}
