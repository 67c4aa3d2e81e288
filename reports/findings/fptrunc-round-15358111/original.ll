; wrong-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; witness: a=0xc0f00000
; expected: mode = 0x000003f0
; actual: mode = 0x000003f4
; cause: a function sets the rounding mode for llvm.fptrunc.round and returns without restoring it

define half @f(float %a) {
  %r = call half @llvm.fptrunc.round.f16.f32(float %a, metadata !"round.upward")
  ret half %r
}
