; wrong-with: llc-22 -mtriple=amdgcn -mcpu=tahiti
; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; about: GFX6 widens two channels and a status to three and a status, but reads the status where the third channel is.

define amdgpu_cs float @f(<4 x i32> inreg %buffer, i32 %index) {
  %loaded = call { <2 x float>, i32 } @llvm.amdgcn.struct.buffer.load.format.sl_v2f32i32s(<4 x i32> %buffer, i32 %index, i32 0, i32 0, i32 0)
  %status = extractvalue { <2 x float>, i32 } %loaded, 1
  %bits = bitcast i32 %status to float
  ret float %bits
}
