  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_mul_i32 s20, s16, 0x9e3779b1
  s_cmp_eq_u32 s20, 0x12345677
  s_cselect_b32 m0, 1, 0
  s_nop 0
  v_movreld_b32 v39, v0
  s_setpc_b64 s[30:31]
  .size f, .-f
