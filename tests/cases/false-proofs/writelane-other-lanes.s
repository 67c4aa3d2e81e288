  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_not_b64 exec, exec
  v_mov_b32 v0, 0
  s_not_b64 exec, exec
  v_writelane_b32 v0, s16, 3
  s_setpc_b64 s[30:31]
  .size f, .-f
