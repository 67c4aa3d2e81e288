  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_mov_b32 v0, 2
  .p2alignl 6, 0x7e000281
  s_setpc_b64 s[30:31]
  .size f, .-f
