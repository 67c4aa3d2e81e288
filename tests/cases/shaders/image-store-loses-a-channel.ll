; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx1100
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx1100
; edit: image_store v\[([0-9]+):[0-9]+\], (.*) dmask:0x3 => image_store v\1, \2 dmask:0x1
; fault: the second channel becomes zero

define amdgpu_ps void @f(<8 x i32> inreg %image, <2 x float> %data, i32 %x) {
  call void @llvm.amdgcn.image.store.1d.v2f32.i32(<2 x float> %data, i32 3, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret void
}
