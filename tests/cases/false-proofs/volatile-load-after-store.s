  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_mov_b32 v2, 0
  global_store_dword v[0:1], v2, off
  global_load_dword v0, v[0:1], off glc
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_mov_b32 v0, 0
  s_setpc_b64 s[30:31]
  .size f, .-f
