; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx1030
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_FLOAT => BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_UINT
; fault: two loads of floats become one of two integers

define amdgpu_vs <2 x float> @f(<4 x i32> inreg %r, i32 %i, i32 inreg %s) {
  %a = call float @llvm.amdgcn.struct.tbuffer.load.f32(<4 x i32> %r, i32 %i, i32 4, i32 %s, i32 116, i32 0)
  %b = call float @llvm.amdgcn.struct.tbuffer.load.f32(<4 x i32> %r, i32 %i, i32 8, i32 %s, i32 116, i32 0)
  %x = insertelement <2 x float> poison, float %a, i32 0
  %y = insertelement <2 x float> %x, float %b, i32 1
  call void @llvm.amdgcn.raw.tbuffer.store.v2f32(<2 x float> %y, <4 x i32> %r, i32 %i, i32 0, i32 9, i32 0)
  ret <2 x float> %y
}
