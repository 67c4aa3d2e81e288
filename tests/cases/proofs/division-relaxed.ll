; about: A root and a quotient with OpenCL's tolerances, and a quotient under afn.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -denormal-fp-math-f32=preserve-sign

define float @f(float %a, float %b, float %c) {
  %root = call float @llvm.sqrt.f32(float %a), !fpmath !{float 3.0}
  %q = fdiv float %b, %root, !fpmath !{float 2.5}
  %r = fdiv afn float %q, %c
  ret float %r
}
