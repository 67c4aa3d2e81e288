  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_xor_b32 s0, s0, 0x1000
  buffer_store_dword v1, v0, s[0:3], 0 offen
  s_xor_b32 s0, s0, 0x1000
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_setpc_b64 s[30:31]
  .size f, .-f
