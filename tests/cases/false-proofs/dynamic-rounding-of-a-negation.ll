; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: v_sub_f32_e32 v0, v0, v1 => v_sub_f32_e32 v1, v1, v0\nv_xor_b32 v0, 0x80000000, v1\nv_add_f32 v0, 0, v0
; fault: -(b - a) + 0 is a - b only when rounding is symmetric

define float @f(float %a, float %b) strictfp {
  %difference = call float @llvm.experimental.constrained.fsub.f32(float %a, float %b, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret float %difference
}
