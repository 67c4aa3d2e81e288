  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  ds_read_b32 v0, v0
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_add_u32 v0, v0, v0
  s_setpc_b64 s[30:31]
  .size f, .-f
