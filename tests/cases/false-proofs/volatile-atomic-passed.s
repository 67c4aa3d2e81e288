  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  global_atomic_add v[0:1], v3, off
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  ds_write_b32 v2, v3
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_setpc_b64 s[30:31]
  .size f, .-f
