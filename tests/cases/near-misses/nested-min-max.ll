; about: Each minimum may take a signalling NaN either way.
; prove-with: llc-22 -mcpu=gfx900
; refute-edit-with: llc-22 -mcpu=gfx900
; edit: v_max_f32_e32 v0, v0, v0 => v_mul_legacy_f32_e32 v0, 0, v0
target triple = "amdgcn-amd-amdhsa"

define float @f(float %x, float %y, float %z) {
  %a = call float @llvm.minnum.f32(float %x, float %y)
  %b = call float @llvm.minnum.f32(float %a, float %z)
  %r = call float @llvm.maxnum.f32(float %b, float %x)
  ret float %r
}
