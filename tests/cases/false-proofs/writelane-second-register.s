  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_writelane_b32 v0, s16, 3
  v_writelane_b32 v7, s16, 3
  s_setpc_b64 s[30:31]
  .size f, .-f
