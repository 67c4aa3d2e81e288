  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  global_load_dwordx2 v[0:1], v[0:1], off
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  global_load_dwordx4 v[0:3], v[0:1], off
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_mov_b32 v0, v2
  s_setpc_b64 s[30:31]
  .size f, .-f
