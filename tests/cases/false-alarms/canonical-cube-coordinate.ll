; allowed-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -global-isel
; about: no guide says whether v_cubetc_f32 quiets the NaN that it passes on, and LLVM takes it to

define float @f(float %a, float %b) {
  %t = call float @llvm.amdgcn.cubetc(float 0.0, float %a, float %b)
  %r = call float @llvm.canonicalize.f32(float %t)
  ret float %r
}
