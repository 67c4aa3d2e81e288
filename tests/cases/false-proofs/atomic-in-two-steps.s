  .text
  .globl f
  .p2align 2
  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_mul_i32 s25, s24, 0x9e3779b1
  s_cmp_eq_u32 s25, 0x12345677
  s_cbranch_scc0 .Lg26
  v_add_u32 v1, -1, v1
  v_mov_b32 v2, 1
  ds_add_rtn_u32 v3, v0, v1
  ds_add_u32 v0, v2
  s_waitcnt vmcnt(0) lgkmcnt(0)
  v_mov_b32 v0, v3
  s_branch .Le26
.Lg26:
  ds_add_rtn_u32 v0, v0, v1
.Le26:
  s_waitcnt lgkmcnt(0)
  s_setpc_b64 s[30:31]
.Lfunc_end0:
  .size f, .Lfunc_end0-f
