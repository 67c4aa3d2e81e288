  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_mov_b64 s[4:5], src_shared_base
  v_mov_b32 v1, s5
  global_load_dword v0, v[0:1], off
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_setpc_b64 s[30:31]
  .size f, .-f
