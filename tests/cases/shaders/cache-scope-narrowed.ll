; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx1200
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx1200
; edit: SCOPE_DEV => SCOPE_SE
; fault: the store is not made visible to the whole device

define amdgpu_cs void @f(<4 x i32> inreg %buffer, i32 %offset, float %value) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 %offset, i32 0, i32 17)
  ret void
}
