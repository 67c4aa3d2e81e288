; about: The two FMAs become a dot product, which need not round between them. The source adds the high halves first.
; allowed-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906
define float @f(<2 x half> %a, <2 x half> %b, float %c) {
  %v0 = extractelement <2 x half> %a, i32 1
  %v1 = fpext half %v0 to float
  %v2 = extractelement <2 x half> %b, i32 1
  %v3 = fpext half %v2 to float
  %v4 = call contract float @llvm.fma.f32(float %v1, float %v3, float %c)
  %v5 = extractelement <2 x half> %a, i32 0
  %v6 = fpext half %v5 to float
  %v7 = extractelement <2 x half> %b, i32 0
  %v8 = fpext half %v7 to float
  %v9 = call contract float @llvm.fma.f32(float %v6, float %v8, float %v4)
  ret float %v9
}
