; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit:  glc => 
; fault: the load may hit a stale line of the cache

define amdgpu_cs float @f(<4 x i32> inreg %buffer, i32 %offset) {
  %value = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0, i32 1)
  ret float %value
}
