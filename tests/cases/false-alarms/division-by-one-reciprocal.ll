; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; about: arcp lets two divisions share a reciprocal, and afn lets a square root flush a denormal.

define { float, float, float } @f(float %x, float %y, float %d) {
  %a = fdiv arcp float %x, %d
  %b = fdiv arcp float %y, %d
  %c = call afn float @llvm.sqrt.f32(float %x)
  %one = insertvalue { float, float, float } poison, float %a, 0
  %two = insertvalue { float, float, float } %one, float %b, 1
  %all = insertvalue { float, float, float } %two, float %c, 2
  ret { float, float, float } %all
}
