  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_add_co_u32 v0, vcc, -16, v0
  v_addc_co_u32 v1, vcc, -1, v1, vcc
  flat_load_dword v0, v[0:1] offset:16
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_setpc_b64 s[30:31]
  .size f, .-f
