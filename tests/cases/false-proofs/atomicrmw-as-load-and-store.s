  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  global_load_dword v3, v[0:1], off glc
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_or_b32 v3, v3, v2
  global_store_dword v[0:1], v3, off
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_setpc_b64 s[30:31]
  .size f, .-f
