; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: (image_load[^[:cntrl:]]*)[[:space:]]*(global_store[^[:cntrl:]]*) => \2\n\1
; about: the pointer may lead into the image

define amdgpu_cs float @f(<8 x i32> inreg %r, ptr addrspace(1) %p, i32 %i) {
  %v = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %i, <8 x i32> %r, i32 0, i32 0)
  store i32 %i, ptr addrspace(1) %p
  ret float %v
}
