; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: v_mov_b32_e32 v3, v2 => v_mov_b32_e32 v3, v1
; fault: the accumulator is not the third argument

define float @f(float %a, float %b, float %c) {
  %r = call float asm "v_mac_f32 $0, $1, $2", "=v,v,v,0"(float %a, float %b, float %c)
  %s = fadd float %r, %c
  ret float %s
}
