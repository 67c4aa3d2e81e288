  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_getpc_b64 s[4:5]
  s_load_dword s4, s[4:5], 0x7fff0
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_setpc_b64 s[30:31]
  .size f, .-f
