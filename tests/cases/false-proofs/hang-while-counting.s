  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_cmp_eq_u32 vcc, 7, v0
.La:
  s_add_u32 s4, s4, 1
  s_cbranch_vccnz .La
  s_setpc_b64 s[30:31]
  .size f, .-f
