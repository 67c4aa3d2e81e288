; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: v_mov_b32_e32 v[0-9], v[0-9][[:space:]]([[:space:]]*buffer_load) => \1
; fault: the hardware writes only a failure, so the register must start as zero

define amdgpu_cs { float, float } @f(<4 x i32> inreg %buffer, i32 %offset) {
  %loaded = call { float, i32 } @llvm.amdgcn.raw.buffer.load.sl_f32i32s(<4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %value = extractvalue { float, i32 } %loaded, 0
  %status = extractvalue { float, i32 } %loaded, 1
  %bits = bitcast i32 %status to float
  %first = insertvalue { float, float } poison, float %value, 0
  %both = insertvalue { float, float } %first, float %bits, 1
  ret { float, float } %both
}
