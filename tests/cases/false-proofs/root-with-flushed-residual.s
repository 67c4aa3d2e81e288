  .text
  .globl f
  .p2align 2
  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_mul_lo_u32 v1, v1, v1
  s_mov_b32 s4, 0x12345671
  v_bfrev_b32_e32 v2, 4
  v_cmp_eq_u32_e32 vcc, s4, v1
  v_cndmask_b32_e64 v1, v2, 0, vcc
  v_or_b32_e32 v0, v0, v1
  s_mov_b32 s4, 0xf800000
  v_mul_f32_e32 v1, 0x4f800000, v0
  v_cmp_gt_f32_e32 vcc, s4, v0
  v_cndmask_b32_e32 v0, v0, v1, vcc
  v_rsq_f32_e32 v1, v0
  v_mul_f32_e32 v2, v0, v1
  v_mul_f32_e32 v1, 0.5, v1
  v_fma_f32 v3, -v1, v2, 0.5
  v_fma_f32 v2, v2, v3, v2
  v_fma_f32 v4, -v2, v2, v0
  v_fma_f32 v1, v1, v3, v1
  v_fma_f32 v1, v4, v1, v2
  v_mul_f32_e32 v2, 0x37800000, v1
  v_cndmask_b32_e32 v1, v1, v2, vcc
  v_mov_b32_e32 v2, 0x260
  v_cmp_class_f32_e32 vcc, v0, v2
  v_cndmask_b32_e32 v0, v1, v0, vcc
  s_setpc_b64 s[30:31]
.Lfunc_end0:
  .size f, .Lfunc_end0-f
