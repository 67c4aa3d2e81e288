; wrong-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -global-isel -O2
; witness: a=0x00000000, b=0x7fff0000
; expected: 0x7fc00000
; actual: 0x7f7fffff
; cause: maximum loses its NaN test when only its first operand is known not to be NaN
; source: found by wavecheck fuzz
define float @f(float %a, float %b) {
  %v0 = call float @llvm.maxnum.f32(float %a, float 0x47EFFFFFE0000000)
  %v1 = call float @llvm.maximum.f32(float %v0, float %b)
  ret float %v1
}

declare float @llvm.maxnum.f32(float, float)

declare float @llvm.maximum.f32(float, float)
