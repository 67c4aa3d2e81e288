  .text
  .globl f
  .p2align 2
  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_mul_i32 s25, s24, 0x9e3779b1
  s_cmp_eq_u32 s25, 0x12345677
  s_cbranch_scc0 .Lg25
  ds_read_b32 v3, v0
  ds_add_u32 v0, v1
  s_waitcnt vmcnt(0) lgkmcnt(0)
  v_mov_b32 v0, v3
  s_branch .Le25
.Lg25:
  ds_add_rtn_u32 v0, v0, v1
.Le25:
  s_waitcnt lgkmcnt(0)
  s_setpc_b64 s[30:31]
.Lfunc_end0:
  .size f, .Lfunc_end0-f
