  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_cmp_eq_u32 vcc, 0, v0
  v_mov_b32 v0, vcc_lo
  v_mov_b32 v1, vcc_hi
  s_setpc_b64 s[30:31]
  .size f, .-f
