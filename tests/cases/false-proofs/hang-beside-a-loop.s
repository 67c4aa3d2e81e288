  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_mov_b32 s4, 0
.Lloop:
  s_add_u32 s4, s4, 1
  s_cmp_lt_u32 s4, s16
  s_cbranch_scc1 .Lloop
  v_mov_b32 v0, s4
  s_mul_i32 s20, s17, 0x9e3779b1
  s_cmp_eq_u32 s20, 0x12345677
.La:
  s_cbranch_scc1 .La
  s_setpc_b64 s[30:31]
  .size f, .-f
